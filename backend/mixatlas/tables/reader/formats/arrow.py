"""Arrow: its files (Feather and IPC streams), and the way in for every source that has types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.errors import MixatlasError, ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas.tables.reader.columns.arrays import as_text
from mixatlas.tables.reader.grid import TEXT, cell_text
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import ColumnRule

UNPACKED = "Unpacked, the file is"
TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_FRAME_STARTS = (0x184D2204, 0xFD2FB528)
"""The first bytes of data that LZ4 or Zstandard has compressed."""
_OPEN, _BOOLEAN = ColumnRule(kind=None), ColumnRule(kind="categorical")

# pandas tells Arrow about its periods only once it has written some.
pa.array(pd.PeriodIndex([], freq="D"))


def recognises(request: Request) -> bool:
    return request.source.starts_with(b"ARROW1\0\0", b"\xff\xff\xff\xff")


def read(request: Request) -> Sheet:
    data = request.source.data
    # Each compressed buffer is preceded by its unpacked size, so the sizes sum without unpacking.
    words = np.frombuffer(data, "<i8", len(data) // 8)
    sizes = words[:-1][np.isin(words.view("<u4")[2::2], _FRAME_STARTS)]
    size = sizes[(sizes > 0) & (sizes < 2**48)].sum(dtype=float)
    check_bytes(int(size), request.limits.unpacked_bytes, UNPACKED)
    with refusing_damage("Arrow"):
        if request.source.starts_with(b"ARROW1"):
            file = pa.ipc.open_file(pa.BufferReader(data))
            batches = map(file.get_batch, range(file.num_record_batches))
            stream = pa.RecordBatchReader.from_batches(file.schema, batches)
        else:
            stream = pa.ipc.open_stream(pa.BufferReader(data))
        table = within_limits(stream, request.limits)
        table.validate(full=True)
        return table_sheet(table, request.limits)


@contextmanager
def refusing_damage(format_name: str) -> Iterator[None]:
    try:
        yield
    except MixatlasError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ReadError(f"The {format_name} file is damaged or cut short: {error}") from error


def within_limits(stream: Any, limits: Limits) -> pa.Table:
    """Gather anything that offers an Arrow stream, and stop at the first batch past a limit."""
    reader = pa.RecordBatchReader.from_stream(stream)
    batches, n_rows, size = [], 0, 0
    for batch in reader:
        n_rows, size = n_rows + batch.num_rows, size + batch.nbytes
        check_shape(n_rows, batch.num_columns, limits)
        check_bytes(size, limits.unpacked_bytes, "The table is")
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)


def table_sheet(table: pa.Table, limits: Limits, schema: pa.Schema | None = None) -> Sheet:
    """Return a table's columns, with what its schema, or else ``schema``, declares of them.

    A dictionary is a column of categories, a struct gives ``a.b`` columns, and a field's
    metadata may hold its ``label``.
    """
    check_shape(table.num_rows, table.num_columns, limits)
    schema = schema or table.schema
    # Parquet keeps the dictionaries of texts only, but pandas notes its other categories.
    noted = {
        about.get("field_name"): about["metadata"].get("ordered")
        for about in (schema.pandas_metadata or {}).get("columns", ())
        if about.get("pandas_type") == "categorical" and about.get("metadata")
    }
    columns = [c for pair in zip(schema, table.columns, strict=True) for c in _flattened(*pair)]
    columns.sort(key=lambda column: column[0].name != "__index_level_0__")
    names = ["" if field.name == "__index_level_0__" else field.name for field, _ in columns]
    declared, labels, size = {}, {}, 0
    for name, (field, array) in zip(names, columns, strict=True):
        size += _text_bytes(array)
        check_bytes(size, limits.unpacked_bytes, UNPACKED)
        declared[name] = declared_rule(array, field.type)
        if name in noted and declared[name] is _OPEN:
            declared[name] = ColumnRule(kind="ordered" if noted[name] else "categorical")
        if label := (field.metadata or {}).get(b"label"):
            labels[name] = label.decode(errors="replace")
    arrays = [array for _, array in columns]
    return Sheet(names, arrays, declared, stores_numbers=True, labels=labels)


def frame_sheet(frame: pd.DataFrame) -> Sheet:
    """Return a pandas frame's columns. Its index is not one of them."""
    names = list(map(str, frame.columns))
    arrays = [series_array(series) for _, series in frame.items()]
    declared = {n: declared_rule(a, a.type) for n, a in zip(names, arrays, strict=True)}
    return Sheet(names, arrays, declared, stores_numbers=True)


def series_array(series: pd.Series) -> pa.ChunkedArray:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "iuf":
        array = pa.array(series.to_numpy())
    elif isinstance(series.dtype, pd.CategoricalDtype):
        texts = pa.array(map(cell_text, series.dtype.categories.tolist()), TEXT)
        codes = pa.array(series.array.codes, mask=series.array.codes < 0)
        array = pa.DictionaryArray.from_arrays(codes, texts, ordered=bool(series.dtype.ordered))
    else:
        try:
            array = pa.array(series)
        except (
            pa.ArrowException,
            OverflowError,
            TypeError,
            ValueError,
        ):  # Values of several types.
            array = pa.array(map(cell_text, series.to_numpy(object, na_value=None)), TEXT)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def declared_rule(array: pa.ChunkedArray, type_: pa.DataType) -> ColumnRule:
    if not pa.types.is_dictionary(type_) or not pa.types.is_dictionary(array.type):
        return _BOOLEAN if pa.types.is_boolean(type_) else _OPEN
    texts = as_text(pa.chunked_array([c.dictionary for c in array.chunks], array.type.value_type))
    values = dict.fromkeys(filter(None, map(str.strip, texts.unique().drop_null().to_pylist())))
    return ColumnRule(kind="ordered" if type_.ordered else "categorical", values=tuple(values))


def _flattened(field: pa.Field, array: pa.ChunkedArray) -> list[tuple[pa.Field, pa.ChunkedArray]]:
    if not pa.types.is_struct(field.type):
        return [(field, array)]
    parts = zip(field.flatten(), array.flatten(), strict=True)
    return [column for part in parts for column in _flattened(*part)]


def _text_bytes(array: pa.ChunkedArray) -> int:
    """Return the size of coded texts once written out: one long text can stand for every row."""
    if not pa.types.is_dictionary(array.type) or array.type.value_type not in TEXTS:
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in array.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)

"""Parquet."""

from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mixatlas.errors import ReadError
from mixatlas.tables.grid import TEXT, Grid
from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas.tables.reading import ColumnRule
from mixatlas.tables.sheet import Request, Sheet, cell_text

_TEXTS = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def recognises(request: Request) -> bool:
    return request.source.starts_with(b"PAR1\x15") or request.source.data[-5:] == b"\0PAR1"


def read(request: Request) -> Sheet:
    try:
        table = _read_within_limits(request)
    except (pa.ArrowException, OSError) as error:
        raise ReadError(f"The Parquet file is damaged or cut short: {error}") from error
    names = ["" if name == "__index_level_0__" else name for name in table.column_names]
    order = sorted(range(len(names)), key=lambda at: bool(names[at]))
    columns = table.columns
    declared = {
        name: rule for name, column in zip(names, columns, strict=True) if (rule := _rule(column))
    }
    grid = Grid.from_columns(_as_texts([columns[at] for at in order]))
    return Sheet([names[at] for at in order], grid, declared, stores_numbers=True)


def _read_within_limits(request: Request) -> pa.Table:
    limits, subject = request.limits, "Unpacked, the file is"
    about = pq.read_metadata(pa.BufferReader(request.source.data))
    check_shape(about.num_rows, about.num_columns, limits)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    size = sum(group.total_byte_size for group in groups)
    check_bytes(size, limits.unpacked_bytes, subject)
    lists = [at for at in range(about.num_columns) if about.schema.column(at).max_repetition_level]
    size += 8 * sum(group.column(at).num_values for group in groups for at in lists)
    check_bytes(size, limits.unpacked_bytes, subject)
    # One long text can stand for every row, so texts stay coded until their size is known.
    schema = about.schema.to_arrow_schema()
    texts = [field.name for field in schema if field.type in _TEXTS]
    table = pq.ParquetFile(pa.BufferReader(request.source.data), read_dictionary=texts).read()
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type) and chunk.type.value_type in _TEXTS:
            size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    check_bytes(size, limits.unpacked_bytes, subject)
    return table.cast(schema).flatten()


def _rule(column: pa.ChunkedArray) -> ColumnRule | None:
    if not pa.types.is_dictionary(column.type):
        return None
    values = _as_text(column.combine_chunks().dictionary).to_pylist()
    kind = "ordered" if column.type.ordered else "categorical"
    return ColumnRule(kind=kind, values=tuple(dict.fromkeys(filter(None, map(str.strip, values)))))


def _as_texts(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Convert neighbours of one type together: a call for each is slow in a wide table."""
    texts = []
    for type_, run in groupby(columns, key=lambda column: column.type):
        alike = list(run)
        whole = _as_text(pa.chunked_array([c for column in alike for c in column.chunks], type_))
        height = len(alike[0])
        texts += [whole.slice(at * height, height) for at in range(len(alike))]
    return texts


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_boolean(column.type):
        column = pc.if_else(column, "True", "False")
    elif pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    elif pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    try:
        return column.cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array(map(cell_text, column.to_pylist()), TEXT)

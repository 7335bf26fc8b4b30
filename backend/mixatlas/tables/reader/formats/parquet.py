"""Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas.tables.reader.formats.arrow import TEXTS, UNPACKED, refusing_damage, table_sheet
from mixatlas.tables.reader.sheet import Request, Sheet, in_batches
from mixatlas.tables.reading import ColumnRule

_BUFFER_BYTES = 2**26
"""How much of a long file is fetched at a time, for all columns together."""


def recognises(request: Request) -> bool:
    source = request.source
    return source.starts_with(b"PAR1\x15") or (source.is_loaded and source.data[-5:] == b"\0PAR1")


def read(request: Request) -> Sheet:
    # Parquet is read from its end, so a compressed file must be unpacked whole.
    if request.source.unpacked:
        request = replace(request, source=request.source.loaded())
    limits, source = request.limits, request.source
    with refusing_damage("Parquet"):
        with source.open() as stream:
            about = pq.read_metadata(stream)
        schema, size = about.schema.to_arrow_schema(), _unpacked_bytes(about)
        n_rows = request.batch_rows(about.num_rows, about.num_columns, size)
        if n_rows and request.long_limits and not any(map(_needs_pandas, schema.types)):
            limits = request.long_limits
        else:
            n_rows = 0
        check_shape(about.num_rows, about.num_columns, limits)
        check_bytes(size, limits.unpacked_bytes, UNPACKED)
        if n_rows:
            n_rows = max(min(n_rows, about.num_rows * _BUFFER_BYTES // size), 1)
            return in_batches(partial(_sheets, request, about, n_rows), about.num_rows)
        texts = [field.name for field in schema if field.type in TEXTS]
        return table_sheet(_opened(pa.BufferReader(source.data), texts).read(), limits, schema)


def _opened(stream: Any, coded: list[str], **options: Any) -> pq.ParquetFile:
    # Texts stay coded until their size is known. In nanoseconds, 9999-12-31 would overflow.
    return pq.ParquetFile(
        stream, read_dictionary=coded, coerce_int96_timestamp_unit="us", **options
    )


def _needs_pandas(type_: pa.DataType) -> bool:
    return getattr(type_, "extension_name", "") == "pandas.period" or type_ == pa.float16()


def _sheets(request: Request, about: pq.FileMetaData, n_rows: int) -> Iterator[Sheet]:
    """Yield a long file in batches. Each declares the categories of those before it too."""
    schema = about.schema.to_arrow_schema()
    known: dict[str, ColumnRule] = {}
    buffer_size = min(_BUFFER_BYTES // about.num_columns, 2**22)
    with refusing_damage("Parquet"), request.source.open() as stream:
        file = _opened(
            stream,
            _repetitive(about, schema),
            metadata=about,
            buffer_size=buffer_size,
            pre_buffer=False,
        )
        for table in _gathered(file.iter_batches(n_rows), n_rows):
            sheet = table_sheet(table, request.limits, schema)
            for name, rule in sheet.declared.items():
                values = tuple(dict.fromkeys([*known.get(name, rule).values, *rule.values]))
                known[name] = rule.model_copy(update={"values": values})
            yield replace(sheet, declared=dict(known))


def _gathered(batches: Iterator[pa.RecordBatch], n_rows: int) -> Iterator[pa.Table]:
    """Join batches that small row groups have cut short."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        held.append(batch)
        if sum(map(len, held)) > n_rows / 2:
            yield pa.Table.from_batches(held)
            held = []
    if sum(map(len, held)):
        yield pa.Table.from_batches(held)


def _repetitive(about: pq.FileMetaData, schema: pa.Schema) -> list[str]:
    """Name the columns of text that take under four bytes a row. Others are quicker uncoded."""
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    texts = {field.name for field in schema if field.type in TEXTS}
    return [
        name
        for at in range(about.num_columns)
        if (name := about.schema.column(at).path) in texts
        and sum(group.column(at).total_uncompressed_size for group in groups) < 4 * about.num_rows
    ]


def _unpacked_bytes(about: pq.FileMetaData) -> int:
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    lists = [at for at in range(about.num_columns) if about.schema.column(at).max_repetition_level]
    n_listed = sum(group.column(at).num_values for group in groups for at in lists)
    return sum(group.total_byte_size for group in groups) + 8 * n_listed

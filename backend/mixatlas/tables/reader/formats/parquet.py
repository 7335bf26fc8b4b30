"""Parquet."""

import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas.tables.reader.formats.arrow import TEXTS, UNPACKED, refusing_damage, table_sheet
from mixatlas.tables.reader.sheet import Request, Sheet


def recognises(request: Request) -> bool:
    return request.source.starts_with(b"PAR1\x15") or request.source.data[-5:] == b"\0PAR1"


def read(request: Request) -> Sheet:
    limits, data = request.limits, request.source.data
    with refusing_damage("Parquet"):
        about = pq.read_metadata(pa.BufferReader(data))
        check_shape(about.num_rows, about.num_columns, limits)
        check_bytes(_unpacked_bytes(about), limits.unpacked_bytes, UNPACKED)
        # Texts stay coded until their size is known. In nanoseconds, 9999-12-31 would overflow.
        schema = about.schema.to_arrow_schema()
        texts = [field.name for field in schema if field.type in TEXTS]
        file = pq.ParquetFile(
            pa.BufferReader(data), read_dictionary=texts, coerce_int96_timestamp_unit="us"
        )
        return table_sheet(file.read(), limits, schema)


def _unpacked_bytes(about: pq.FileMetaData) -> int:
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    lists = [at for at in range(about.num_columns) if about.schema.column(at).max_repetition_level]
    n_listed = sum(group.column(at).num_values for group in groups for at in lists)
    return sum(group.total_byte_size for group in groups) + 8 * n_listed

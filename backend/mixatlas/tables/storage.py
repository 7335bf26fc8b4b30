"""A typed table as one Parquet file."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.archive import File
from mixatlas.kinds import Kind
from mixatlas.records import Record
from mixatlas.tables.reading import Finding, Reading

_KEY = b"mixatlas"


class About(Record):
    """What a table holds besides its rows."""

    kinds: dict[str, Kind]
    findings: list[Finding]
    reading: Reading | None
    target: str | None


def write(file: File, frame: pd.DataFrame, about: About) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = {_KEY: about.model_dump_json(exclude_defaults=True)}
    pq.write_table(table.replace_schema_metadata(metadata), file, compression="zstd")


def read(file: File, columns: Iterable[str] | None) -> tuple[pd.DataFrame, About]:
    parquet = pq.ParquetFile(file)
    about = About.model_validate_json(parquet.metadata.metadata[_KEY])
    return parquet.read(None if columns is None else list(columns)).to_pandas(), about

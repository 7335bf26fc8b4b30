"""The rows that a run will write, kept in a temporary file in the writers' few types."""

from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy.orm import Session

from mixatlas.reports.export import beside
from mixatlas.retraining.movement import whole_if_possible
from mixatlas.tables import Table
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.database.columns import now
from mixatlas_server.datasets.models import Dataset, DatasetPart, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin


class Spool:
    """The rows to write: the key or else every column, then the scores, then the time."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._moment = pd.Timestamp(now().replace(microsecond=0)).as_unit("us")
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self.schema = pa.schema([])

    def add(self, rows: Table, scores: pd.DataFrame, key: str | None) -> None:
        own = rows.frame if key is None else keys_of(rows, key).to_frame()
        ours = scores.assign(scored_at=self._moment)
        ours = ours[[*dict.fromkeys(["segment", "segment_name", *ours.columns])]]
        table = pa.Table.from_pandas(beside(own, ours), preserve_index=False)
        if self._writer is None:
            self.schema = pa.schema([(each.name, _plain(each.type)) for each in table.schema])
            options = pa.ipc.IpcWriteOptions(compression="lz4")
            self._writer = pa.ipc.new_stream(self._file, self.schema, options=options)
        self._writer.write_table(table.cast(self.schema), 2**16)

    def batches(self, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        self._file.seek(0)
        return (batch.cast(schema) for batch in pa.ipc.open_stream(self._file))


def _plain(kind: pa.DataType) -> pa.DataType:
    """Return the one of the writers' few types that holds a column's values."""
    if pa.types.is_integer(kind):
        return pa.int64()
    if pa.types.is_floating(kind):
        return pa.float64()
    return kind if pa.types.is_timestamp(kind) or pa.types.is_boolean(kind) else pa.string()


def keys_of(rows: Table, key: str) -> pd.Series:
    """Return the keys as the source spells them, since they will be joined with it."""
    keys = rows.frame[key]
    return keys if keys.dtype.kind in "iufM" else rows.select([key]).as_written()[key].astype("str")


def key_type(db: Session, version: DatasetVersion, key: str, keys: pa.ChunkedArray) -> pa.DataType:
    """A source's whole numbers go back as such, though Mixatlas holds identifiers as text."""
    at_source = next(_types_at_source(db, version, key), pa.null())
    if pa.types.is_integer(at_source):
        with suppress(pa.ArrowException):  # A preparation may have made something else of them.
            return keys.cast(pa.int64()).type
    return _plain(whole_if_possible(keys).type)


def _types_at_source(db: Session, version: DatasetVersion, name: str) -> Iterator[pa.DataType]:
    """Yield the type of each column of that name in the typed files behind a version."""
    origin = version.dataset.origin
    if isinstance(origin, PreparedOrigin):
        for dataset_id in origin.inputs.values():
            if (source := db.get(Dataset, dataset_id)) and source.current:
                yield from _types_at_source(db, source.current, name)
        return
    part = db.get_one(DatasetPart, version.last_part_id)
    with suppress(pa.ArrowException, KeyError):  # What a query gives is kept as Parquet.
        yield pq.read_schema(open_blob(part.file_id)).field(name).type

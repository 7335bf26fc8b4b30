"""The rows that a run will write, kept in a temporary file in the writers' few types."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from sqlalchemy.orm import Session

from mixatlas.reports.export import beside
from mixatlas.tables import Table
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.database.columns import now
from mixatlas_server.datasets.models import Dataset, DatasetPart, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin


class Spool:
    """The rows to write: the key or else every column, then the scores, then the time."""

    def __init__(self, file: IO[bytes], key: str | None) -> None:
        self._file, self._key = file, key
        self._own: list[str] = []
        self._moment = pd.Timestamp(now().replace(microsecond=0)).as_unit("us")
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self.schema = pa.schema([])

    def add(self, rows: Table, scores: pd.DataFrame) -> None:
        own = rows.frame if self._key is None else keys_of(rows, self._key).to_frame()
        ours = scores.assign(scored_at=self._moment)
        ours = ours[[*dict.fromkeys(["segment", "segment_name", *ours.columns])]]
        table = pa.Table.from_pandas(beside(own, ours), preserve_index=False)
        if self._writer is None:
            self._own = list(own.columns)
            self.schema = pa.schema([(each.name, _plain(each.type)) for each in table.schema])
            options = pa.ipc.IpcWriteOptions(compression="lz4")
            self._writer = pa.ipc.new_stream(self._file, self.schema, options=options)
        self._writer.write_table(table.cast(self.schema), 2**16)

    def typed(self, at_source: Mapping[str, pa.DataType]) -> pa.Schema:
        """Return the schema to write, in which the dataset's columns have their source's types.

        A preparation may have made something else of a column, so each of its values must fit.
        """
        types = dict(zip(self.schema.names, self.schema.types, strict=True))
        wanted = {}
        for name in self._own:
            if name == self._key and pa.types.is_floating(types[name]):
                # A missing key has turned whole numbers into floats, so turn them back.
                wanted[name] = pa.int64()
            elif (kind := _restored(types[name], at_source.get(name, pa.null()))) is not None:
                wanted[name] = kind
            elif name != self._key and pa.types.is_integer(types[name]):
                # Store whole numbers as floats, since the next run may bring fractions.
                types[name] = pa.float64()
        for batch in self.batches(self.schema):
            wanted = {name: kind for name, kind in wanted.items() if _survives(batch[name], kind)}
        return pa.schema(types | wanted)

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


def types_at_source(db: Session, version: DatasetVersion) -> dict[str, pa.DataType]:
    """Return the type of the first column of each name in the typed files behind a version."""
    origin, types = version.dataset.origin, dict[str, pa.DataType]()
    if isinstance(origin, PreparedOrigin):
        for dataset_id in origin.inputs.values():
            if (source := db.get(Dataset, dataset_id)) and source.current:
                types = types_at_source(db, source.current) | types
        return types
    part = db.get_one(DatasetPart, version.last_part_id)
    with suppress(pa.ArrowException):  # What a query gives is kept as Parquet.
        types = {field.name: field.type for field in pq.read_schema(open_blob(part.file_id))}
    return types


def _restored(held: pa.DataType, at_source: pa.DataType) -> pa.DataType | None:
    """Return the type that a column may go back to, where Mixatlas holds it as another."""
    if pa.types.is_timestamp(held):
        is_zoned = pa.types.is_timestamp(at_source) and at_source.tz
        zoned = pa.timestamp(held.unit, "UTC") if is_zoned else None
        return pa.date32() if pa.types.is_date(at_source) else zoned
    if pa.types.is_boolean(at_source) and pa.types.is_string(held):
        return pa.bool_()
    return pa.int64() if pa.types.is_integer(at_source) else None


def _survives(values: pa.Array, kind: pa.DataType) -> bool:
    """Tell whether a cast loses nothing, as that of "007" to a whole number would."""
    try:
        back = values.cast(kind).cast(values.type)
    except pa.ArrowException:
        return False
    return back.equals(pc.utf8_lower(values) if pa.types.is_boolean(kind) else values)

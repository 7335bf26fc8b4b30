"""Free the blobs that nothing refers to."""

import time
from typing import Any

from sqlalchemy import Column, delete, exists, or_, select, tuple_

from mixatlas_server.blobs.models import Blob, BlobChunk
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine, without_transactions
from mixatlas_server.database.models import metadata
from mixatlas_server.jobs.models import Job

_CHUNKS_A_TRANSACTION = 32


def blob_references() -> list[Column[Any]]:
    """Return every column that is a foreign key to a blob."""
    keys = (key for table in metadata.tables.values() for key in table.foreign_keys)
    return [key.parent for key in keys if key.column.table is Blob.__table__]


def sweep_blobs() -> None:
    orphans = delete(Blob).where(
        or_(Blob.held_until.is_(None), Blob.held_until < now()),
        ~exists().where(Job.id == Blob.held_by_job, Job.state == "running"),
        *(
            Blob.id.not_in(select(column).where(column.is_not(None)))
            for column in blob_references()
        ),
    )
    key = (BlobChunk.blob_id, BlobChunk.number)
    loose = select(*key).where(~exists().where(Blob.id == BlobChunk.blob_id))
    some_loose = delete(BlobChunk).where(tuple_(*key).in_(loose.limit(_CHUNKS_A_TRANSACTION)))
    with without_transactions(engine()).connect() as connection:
        connection.execute(orphans)
        while connection.execute(some_loose).rowcount:
            time.sleep(0.03)  # SQLite's writers only poll for the lock, so leave them a gap.

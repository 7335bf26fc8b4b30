"""Free the blobs that nothing refers to."""

import time
from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, and_, delete, exists, or_, select, tuple_

from mixatlas_server.blobs.files import CHUNK_BYTES
from mixatlas_server.blobs.models import Blob, BlobChunk
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine, unlocked, without_transactions
from mixatlas_server.database.references import batches, is_unreferenced
from mixatlas_server.database.room import spare_bytes
from mixatlas_server.jobs.models import Job

_MOST_CHUNKS_A_TRANSACTION = 32
_IS_LOOSE = ~exists().where(Blob.id == BlobChunk.blob_id)


def _is_orphan() -> ColumnElement[bool]:
    return and_(
        or_(Blob.held_until.is_(None), Blob.held_until < now()),
        ~exists().where(Job.id == Blob.held_by_job, Job.state == "running"),
        is_unreferenced(Blob),
    )


def sweep_blobs() -> None:
    """Look through all blobs. This only reads, and so locks nothing, unless it finds an orphan."""
    with engine().connect() as connection:
        orphans = connection.scalars(select(Blob.id).where(_is_orphan())).all()
        half_freed = connection.scalars(select(BlobChunk.blob_id).where(_IS_LOOSE).distinct()).all()
    free_blobs([*orphans, *half_freed])


def free_blobs(ids: Sequence[UUID]) -> None:
    """Delete those of some blobs that are orphans.

    A request and every worker's sweep may free one blob at once. Postgres promises no order of
    locking, so each passes over the rows that another has locked, and they cannot deadlock.
    """
    key = (BlobChunk.blob_id, BlobChunk.number)
    with without_transactions(engine()).connect() as connection:
        for batch in batches(ids):
            orphans = select(Blob.id).where(Blob.id.in_(batch), _is_orphan())
            connection.execute(delete(Blob).where(Blob.id.in_(unlocked(orphans))))
            loose = select(*key).where(BlobChunk.blob_id.in_(batch), _IS_LOOSE)
            while True:
                step = _chunks_a_transaction()
                some = delete(BlobChunk).where(tuple_(*key).in_(unlocked(loose.limit(step))))
                if connection.execute(some).rowcount < step:
                    break
                time.sleep(0.03)  # SQLite's writers only poll for the lock, so leave them a gap.
        if ids and connection.dialect.name == "sqlite":
            # SQLite's file shrinks only at a checkpoint.
            connection.exec_driver_sql("PRAGMA wal_checkpoint")


def _chunks_a_transaction() -> int:
    """Return how many chunks there is room to delete at once.

    SQLite logs each deleted chunk and the one that moves into its place.
    """
    return int(min(1 + spare_bytes() / (3 * CHUNK_BYTES), _MOST_CHUNKS_A_TRANSACTION))

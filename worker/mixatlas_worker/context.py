"""What a job handler works with."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar, cast
from uuid import UUID

from sqlalchemy.orm import Session

from mixatlas_server.blobs.files import BlobWriter
from mixatlas_server.database.columns import Entity
from mixatlas_server.errors import NotFound
from mixatlas_server.jobs.models import Job
from mixatlas_worker.leases import Lease, ending
from mixatlas_worker.messages import Progressed

Row = TypeVar("Row", bound=Entity)


class LeaseLost(Exception):
    """The job was cancelled or given to another attempt, so this one may write nothing."""


class JobContext:
    """A handler reads through ``db``, stores files, and writes rows only inside ``finish``.

    It may be killed at any moment, and run again from the start. A MixatlasError fails the job
    with its message.
    """

    def __init__(self, db: Session, lease: Lease, send: Callable[[Progressed], None]) -> None:
        row = db.get(Job, lease.job_id)
        if row is None:
            raise LeaseLost
        self.db = db
        self.params: dict[str, Any] = row.params
        self.user_id = row.user_id
        self.finished = False
        self._subject_id = row.subject_id
        self._lease = lease
        self._send = send

    def subject(self, model: type[Row]) -> Row:
        """Load the row that the job was enqueued for."""
        row = self.db.get(model, self._subject_id)
        if row is None:
            raise NotFound(f"The {model.noun()} has been deleted.")
        return row

    def progress(self, stage: str, done: float) -> None:
        """Report the stage, and the share of the whole job that is done. Cheap from any thread."""
        self._send(Progressed(stage, min(1.0, max(0.0, float(done)))))
        self._stop_reading()

    def _stop_reading(self) -> None:
        """Let go of the connection, so that long work survives a restart of the database."""
        if threading.current_thread() is threading.main_thread() and not (
            self.finished or self.db.new or self.db.dirty or self.db.deleted
        ):
            self.db.commit()

    def store(self, save: Callable[[BinaryIO], object]) -> UUID:
        """Make a blob of what ``save`` writes. It is kept only if a published row refers to it."""
        writer = BlobWriter(self._lease.job_id)
        save(cast(BinaryIO, writer))
        return writer.finish()

    @contextmanager
    def finish(self) -> Iterator[Session]:
        """End the job, in one commit with the rows and follow-up jobs that the block adds.

        The block holds SQLite's write lock: keep it short, and store files before it.
        """
        end = ending("succeeded", "Done").where(self._lease.held).values(progress=1.0)
        if self.db.scalar(end.returning(Job.id)) is None:
            raise LeaseLost
        self.finished = True
        yield self.db
        self.db.commit()

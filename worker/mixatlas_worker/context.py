"""What a job handler works with."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeVar, cast
from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from mixatlas_server.blobs.files import BlobWriter
from mixatlas_server.database.columns import Entity
from mixatlas_server.database.engine import engine
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_worker.leases import Lease, ending
from mixatlas_worker.messages import Progressed

Row = TypeVar("Row", bound=Entity)

# The error of a job that failed only because another did.
_PASSED_ON = re.compile(r"“.*” failed: ")


class LeaseLost(Exception):
    """The job was cancelled or given to another attempt, so this one may write nothing."""


class MustWait(BaseException):
    """Leaves a handler, to run it again once another job has ended. No handler should catch it."""

    def __init__(self, other: Job) -> None:
        self.job_id = other.id
        self.stage = f"Waiting for “{other.title}”"


class JobContext:
    """A handler reads through ``db``, stores files, and publishes its rows inside ``finish``.

    It may be killed at any moment, and run again from the start. A MixatlasError fails the job
    with its message.
    """

    def __init__(self, db: Session, lease: Lease, send: Callable[[Progressed], None]) -> None:
        row = db.get(Job, lease.job_id)
        if row is None:
            raise LeaseLost
        self.db = db
        self.id = row.id
        self.lane = row.lane
        self.params: dict[str, Any] = row.params
        self.user_id = row.user_id
        self.finished = False
        self._subject_id = row.subject_id
        self._steps: dict[str, list[str]] = row.steps or {}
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

    def holds_lease(self) -> bool:
        """Ask the database, from any thread. Do so last before changing anything outside it."""
        with engine().connect() as connection:
            return connection.scalar(select(Job.id).where(self._lease.held)) is not None

    def store(self, save: Callable[[BinaryIO], object]) -> UUID:
        """Make a blob of what ``save`` writes. It is kept only if a published row refers to it."""
        writer = BlobWriter(self._lease.job_id)
        save(cast(BinaryIO, writer))
        return writer.finish()

    def wait_for(self, step: str, start: Callable[[Session], Sequence[Job]]) -> list[Job]:
        """Return the jobs that ``start`` enqueues or finds, once they have all succeeded.

        While any is active, this job goes back to the queue and holds no process. Its handler then
        runs again from the top, so wait before doing heavy work. ``start`` is called only the first
        time that ``step`` is reached, and must not commit. If one of the jobs fails, is cancelled
        or is deleted, this raises Conflict.
        """
        if step not in self._steps:
            with self.committing() as db:  # Jobs and ids together, so no crash starts them twice.
                steps = self._steps | {step: [job.id.hex for job in start(db)]}
                db.execute(update(Job).filter_by(id=self.id).values(steps=steps))
            self._steps = steps
        ids = [UUID(each) for each in self._steps[step]]
        fresh = select(Job).where(Job.id.in_(ids)).execution_options(populate_existing=True)
        found = {job.id: job for job in self.db.scalars(fresh)}
        if not found.keys() >= set(ids):
            raise Conflict("What this job waited for has been deleted.")
        jobs = [found[each] for each in ids]
        for job in jobs:
            if job.state == "failed":
                cause = job.error or ""
                is_passed_on = _PASSED_ON.match(cause)  # Name only the job where it began.
                raise Conflict(cause if is_passed_on else f"“{job.title}” failed: {cause}")
            if job.state == "cancelled":
                raise Conflict(f"“{job.title}” was cancelled.")
        for job in jobs:
            if job.state in ACTIVE:
                raise MustWait(job)
        return jobs

    @contextmanager
    def committing(self) -> Iterator[Session]:
        """Commit what the block writes without ending the job, unless the job has been stopped.

        The rows stay even if the job then fails, and another attempt runs the block again.
        """
        try:
            yield self.db
            # An update locks the job's row, so a cancellation cannot slip in before the commit.
            still_ours = update(Job).where(self._lease.held).values(attempt=Job.attempt)
            if self.db.scalar(still_ours.returning(Job.id)) is None:
                raise LeaseLost
        except BaseException:
            self.db.rollback()  # A handler that catches the error must not commit half a block.
            raise
        self.db.commit()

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

"""A worker's writes to job rows. Each is one conditional UPDATE, so that races have one winner."""

import logging
import socket
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import get_args
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    Select,
    Update,
    and_,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.orm import aliased

from mixatlas_server.activity.service import record
from mixatlas_server.database.columns import Clock, now
from mixatlas_server.database.engine import engine, new_session, unlocked, without_transactions
from mixatlas_server.datasets.models import follows_an_active_version
from mixatlas_server.jobs.broker import wake
from mixatlas_server.jobs.models import ACTIVE, PIECE, Heartbeat, Job, JobState, Lane
from mixatlas_server.jobs.service import QUEUED
from mixatlas_server.settings import settings

MAX_CRASHES = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lease:
    """One attempt at a job."""

    job_id: UUID
    attempt: int
    kind: str
    user_id: UUID | None

    @property
    def held(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.attempt, Job.state == "running")


def _expiry() -> ColumnElement[float]:
    return Clock() + settings().lease_seconds


def _apply(change: Update) -> list[Lease]:
    # With no transaction to leave open, a worker that freezes here cannot keep the row locked.
    with without_transactions(engine()).connect() as connection:
        rows = connection.execute(change.returning(Job.id, Job.attempt, Job.kind, Job.user_id))
        return [Lease(*row) for row in rows]


@cache  # Building the query takes far longer than running it, and idle workers run it often.
def _next_in(lane: Lane) -> Select:
    """Select the job of a lane that has waited longest, and can start.

    A job's wait starts again whenever another job of its user starts, so users take turns. Pieces
    come last, since the job that offered them will do them itself if nobody else has time.
    """
    other = aliased(Job)
    last_turn = select(func.max(other.started_at)).where(
        other.user_id == Job.user_id, other.lane == lane, other.started_at > Job.created_at
    )
    return (
        select(Job.id)
        .filter_by(state="queued", lane=lane)
        .where(~follows_an_active_version())
        .where(~exists().where(other.id == Job.waits_for, other.state.in_(ACTIVE)))
        .order_by(Job.kind == PIECE)
        .order_by(func.coalesce(last_turn.scalar_subquery(), Job.created_at), Job.created_at)
        .limit(1)
    )


def claim(lane: Lane, but_not_for: Collection[UUID] = ()) -> Lease | None:
    """Take a lane's next job, leaving out those of the users ``but_not_for``."""
    next_up = _next_in(lane)
    if but_not_for:
        next_up = next_up.where(Job.user_id.is_(None) | Job.user_id.not_in(but_not_for))
    while True:
        with engine().connect() as connection:
            job_id = connection.scalar(next_up)
        if job_id is None:
            return None
        won = _apply(
            update(Job)
            .filter_by(id=job_id, state="queued")
            .values(state="running", stage="Starting", started_at=now())
            .values(attempt=Job.attempt + 1, lease_until=_expiry(), waits_for=None)
        )
        if won:
            return won[0]


def renew(lease: Lease, stage: str, progress: float) -> None:
    change = update(Job).where(lease.held)
    _apply(change.values(lease_until=_expiry(), stage=stage, progress=progress))


def is_lost(lease: Lease) -> bool:
    """Tell whether the job was cancelled, deleted or given to another attempt."""
    ours = select(Job.state).filter_by(id=lease.job_id, attempt=lease.attempt)
    with engine().connect() as connection:
        return connection.scalar(ours) not in ("running", "succeeded")


def ending(state: JobState, stage: str) -> Update:
    return update(Job).values(state=state, stage=stage, finished_at=now())


def fail(lease: Lease, error: str) -> None:
    _fail_where(lease.held, error)


def _fail_where(which: ColumnElement[bool], error: str) -> list[Lease]:
    """Fail some jobs, and say so in their projects' activity."""
    failed = _apply(ending("failed", "Failed").where(which).values(error=error))
    for lease in failed:
        with new_session() as db:
            if lease.kind != PIECE and (job := db.get(Job, lease.job_id)):
                record(db, job.user, f"ran “{job.title}”, which failed: {error.rstrip('.')}", job)
                db.commit()
    return failed


def release(lease: Lease) -> None:
    """Requeue a job without counting a crash, as when the worker is restarted."""
    _apply(update(Job).where(lease.held).values(QUEUED))


def set_aside(lease: Lease, waits_for: UUID, stage: str) -> None:
    """Requeue a job, to be claimed again once another has ended."""
    _apply(update(Job).where(lease.held).values(state="queued", stage=stage, waits_for=waits_for))


def wake_those_waiting_for(lease: Lease) -> None:
    lanes = select(Job.lane).filter_by(state="queued", waits_for=lease.job_id).distinct()
    with engine().connect() as connection:
        for lane in connection.scalars(lanes):
            wake(lane)


def crashed(which: ColumnElement[bool], cause: str = "") -> list[Lease]:
    """Requeue running jobs that were cut off, but fail one to which that keeps happening."""
    cause = cause or "It may need more memory than the worker has"
    error = f"The job was interrupted {MAX_CRASHES} times. {cause}; the worker's log says more."
    spent = Job.crashes >= MAX_CRASHES - 1
    failed = _fail_where(which & spent, error)
    again = update(Job).where(which, ~spent).values(**QUEUED, crashes=Job.crashes + 1)
    return failed + _apply(again)


def recover_expired() -> None:
    expired = select(Job.id).where(Job.state == "running", Job.lease_until < Clock())
    # A frozen worker may hold a row's lock, and must not freeze this one too.
    for lease in crashed(Job.id.in_(unlocked(expired))):
        logger.warning("lease expired", extra={"fields": {"job_id": lease.job_id}})


def drop_stray_pieces() -> None:
    """Delete the pieces of jobs that no longer run. A helper that holds one is then stopped."""
    parent = aliased(Job)
    is_wanted = exists().where(parent.id == Job.subject_id, parent.state == "running")
    # Naming every state lets the index on state and kind find the pieces.
    is_stray = Job.state.in_(get_args(JobState)) & (Job.kind == PIECE) & ~is_wanted
    with engine().connect() as connection:  # Look first: on SQLite, any write takes the lock.
        found = connection.scalar(select(Job.id).where(is_stray).limit(1))
    if found:
        with engine().begin() as connection:
            connection.execute(delete(Job).where(is_stray))


def heartbeat(worker_id: UUID, lanes: dict[Lane, int]) -> None:
    with engine().begin() as connection:
        beat = update(Heartbeat).filter_by(worker_id=worker_id).values(alive_until=_expiry())
        if not connection.execute(beat).rowcount:
            connection.execute(delete(Heartbeat).where(Heartbeat.alive_until < Clock()))
            first = insert(Heartbeat).values(worker_id=worker_id, host=socket.gethostname())
            connection.execute(first.values(alive_until=_expiry(), lanes=lanes))


def sign_off(worker_id: UUID) -> None:
    with engine().begin() as connection:
        connection.execute(delete(Heartbeat).filter_by(worker_id=worker_id))

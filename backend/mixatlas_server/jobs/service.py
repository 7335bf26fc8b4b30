"""What people do with jobs: enqueue, cancel and retry. Each takes effect at the caller's commit."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, get_args
from uuid import UUID

from sqlalchemy import ColumnElement, event, select, update
from sqlalchemy.orm import Session

from mixatlas.errors import MixatlasError
from mixatlas_server.database.columns import Clock, now
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.broker import wake
from mixatlas_server.jobs.models import ACTIVE, Heartbeat, Job, Lane
from mixatlas_server.projects.models import InProject

QUEUED = {"state": "queued", "stage": "Waiting for a worker", "progress": 0.0}


@dataclass(frozen=True)
class JobKind:
    """A sort of work. ``mixatlas_worker.handlers`` says which function does it."""

    name: str
    lane: Lane


def enqueue(
    db: Session,
    kind: JobKind,
    subject: InProject,
    *,
    title: str,
    user_id: UUID | None,
    page: str | None = None,
    **params: Any,
) -> Job:
    """Add a job that works on the row ``subject``, and is cancelled if that is deleted.

    ``page`` is the path of the screen that shows the result; ``params`` must suit JSON.
    """
    job = Job(
        kind=kind.name,
        lane=kind.lane,
        title=title,
        page=page,
        project_id=subject.project_id,
        subject_id=subject.id,
        params=params,
        user_id=user_id,
        **QUEUED,
    )
    db.add(job)
    _wake_after_commit(db, kind.lane)
    return job


def cancel_where(db: Session, condition: ColumnElement[bool]) -> int:
    """End the matching jobs. A running one loses its lease, at which its worker kills it."""
    cancelled = db.scalars(
        update(Job)
        .where(condition, Job.state.in_(ACTIVE))
        .values(state="cancelled", stage="Cancelled", finished_at=now())
        .returning(Job.id)
    )
    return len(cancelled.all())


def retry(db: Session, job: Job) -> None:
    """Queue the same row again, so that whatever refers to the job follows the new attempt."""
    again = (
        update(Job)
        .where(Job.id == job.id, Job.state.in_(("failed", "cancelled")))
        .values(**QUEUED, error=None, crashes=0, started_at=None, finished_at=None)
        .values(waits_for=None, steps=None)
    )
    if db.scalar(again.returning(Job.id)) is None:
        raise Conflict("Only a failed or cancelled job can be retried.")
    _wake_after_commit(db, job.lane)


def live_workers(db: Session) -> list[str]:
    """Return the host of each worker that is alive."""
    return list(db.scalars(select(Heartbeat.host).where(Heartbeat.alive_until > Clock())))


def processes_by_lane(db: Session) -> Counter[str]:
    """Count the jobs that the live workers together can run at once."""
    lanes = db.scalars(select(Heartbeat.lanes).where(Heartbeat.alive_until > Clock()))
    return sum(map(Counter, lanes), Counter())


def chosen_lanes(names: str) -> list[Lane]:
    """Read a list of lanes such as "quick,main". An empty one means all."""
    known: dict[str, Lane] = {lane: lane for lane in get_args(Lane)}
    chosen = names.replace(",", " ").split() or list(known)
    if unknown := [name for name in chosen if name not in known]:
        raise MixatlasError(f"There is no lane {unknown[0]!r}. The lanes are {', '.join(known)}.")
    return [known[name] for name in chosen]


def _wake_after_commit(db: Session, lane: Lane) -> None:
    event.listen(db, "after_commit", lambda _session: wake(lane), once=True)

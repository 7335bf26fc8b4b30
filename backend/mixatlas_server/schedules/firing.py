"""Start runs. Whoever starts one holds the schedule's row, so runs never double or overlap."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, or_, select
from sqlalchemy.orm import Session

from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import new_session
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.schedules.models import Run, Schedule, Trigger
from mixatlas_server.schedules.times import next_times

RETRAIN = JobKind("retrain", lane="main")

_of_its_dataset = DatasetVersion.dataset_id == Schedule.dataset_id
_is_running = exists().where(
    Run.schedule_id == Schedule.id, Run.job_id == Job.id, Job.state.in_(ACTIVE)
)
_is_reading = exists().where(
    _of_its_dataset, DatasetVersion.job_id == Job.id, Job.state.in_(ACTIVE)
)
_has_new_version = exists().where(
    _of_its_dataset,
    DatasetVersion.number > Schedule.seen_version,
    DatasetVersion.last_part_id.is_not(None),
)


def fire_schedules(at: datetime | None = None) -> list[Run]:
    """Start every run that is due. One that must wait stays due, and misses count as one."""
    at = at or now()
    is_due = or_(Schedule.due_at <= at, Schedule.cron.is_(None) & _has_new_version)
    is_ready = is_due & ~Schedule.paused & ~_is_running & ~_is_reading
    fired = []
    with new_session() as db:
        for schedule_id in db.scalars(select(Schedule.id).where(is_ready)).all():
            lock(db, Schedule, schedule_id)
            if _holds(db, schedule_id, is_ready):
                fired.append(_fire(db, db.get_one(Schedule, schedule_id), at))
            db.commit()
            db.expunge_all()
    return fired


def run_now(db: Session, schedule: Schedule, user_id: UUID) -> Run:
    """Queue a run, even of a paused schedule or of a version that was tried. The caller commits."""
    lock(db, Schedule, schedule.id)
    if _holds(db, schedule.id, _is_running):
        raise Conflict(f"“{schedule.name}” has a run under way.")
    if _holds(db, schedule.id, _is_reading):
        raise Conflict(f"A new version of “{schedule.dataset.name}” is still being read.")
    run = _add_run(db, schedule, "manual")
    _queue(db, run, user_id)
    return run


def _fire(db: Session, schedule: Schedule, at: datetime) -> Run:
    run = _add_run(db, schedule, "cron" if schedule.cron else "version")
    run.due_at = schedule.due_at
    schedule.due_at = first_due(schedule, at)
    if run.version.number > schedule.seen_version:
        _queue(db, run, None)
    else:
        # Only the last such run is kept, or an hourly schedule would bury the others.
        db.execute(delete(Run).filter_by(schedule_id=schedule.id, job_id=None))
        run.outcome, run.reason = "skipped", "The dataset has no new version."
    return run


def first_due(schedule: Schedule, after: datetime) -> datetime | None:
    return next(iter(next_times(schedule.cron, schedule.timezone, after, 1)), None)


def _add_run(db: Session, schedule: Schedule, trigger: Trigger) -> Run:
    version = schedule.dataset.current
    run = Run(project_id=schedule.project_id, schedule=schedule, version=version, trigger=trigger)
    run.schedule_id = schedule.id
    db.add(run)
    return run


def _queue(db: Session, run: Run, user_id: UUID | None) -> None:
    title = f"Retrain “{run.schedule.name}”"
    run.job = enqueue(db, RETRAIN, run, title=title, user_id=user_id, page=run.page)
    run.schedule.seen_version = run.version.number


def _holds(db: Session, schedule_id: UUID, condition: ColumnElement[bool]) -> bool:
    return db.scalar(select(Schedule.id).where(Schedule.id == schedule_id, condition)) is not None

"""Start runs. Whoever starts one holds the schedule's row, so runs never double or overlap."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session

from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import new_session
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.models import SegmentationRevision, TreeRevision
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.jobs.service import JobKind, cancel_where, enqueue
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


def _edits(part: Any) -> ColumnElement[int]:
    own = select(func.max(part.revision)).where(part.analysis_id == Schedule.analysis_id)
    return func.coalesce(own.scalar_subquery(), 0)


_n_edits = _edits(SegmentationRevision) + _edits(TreeRevision)
_wrote_another_map = (
    Schedule.connection_id.is_not(None)
    & Schedule.scored_version_id.is_not(None)
    & or_(
        Schedule.seen_analysis_id.is_distinct_from(Schedule.analysis_id),
        Schedule.seen_edits.is_distinct_from(_n_edits),
    )
)


def fire_schedules(at: datetime | None = None) -> list[Run]:
    """Start every run that is due. One that cannot start stays due; missed times give one run."""
    at = at or now()
    is_due = or_(Schedule.due_at <= at, Schedule.cron.is_(None) & _has_new_version)
    is_ready = (is_due | _wrote_another_map) & ~Schedule.paused & ~_is_running & ~_is_reading
    fired = []
    with new_session() as db:
        for schedule_id in db.scalars(select(Schedule.id).where(is_ready)).all():
            lock(db, Schedule, schedule_id)
            if _holds(db, schedule_id, is_ready):
                schedule = db.get_one(Schedule, schedule_id)
                is_its_time = _holds(db, schedule_id, is_due)
                fired.append(_fire(db, schedule, at) if is_its_time else _follow_map(db, schedule))
            db.commit()
            db.expunge_all()
    return fired


def run_now(
    db: Session, schedule: Schedule, user_id: UUID, trigger: Trigger = "manual", **params: bool
) -> Run:
    """Queue a run, even of a paused schedule or of a version that was tried. The caller commits."""
    lock(db, Schedule, schedule.id)
    following = select(Run.job_id).filter_by(schedule_id=schedule.id, trigger="rescore")
    if cancel_where(db, Job.id.in_(following) & Job.user_id.is_(None)):
        # This run replaces the cancelled one. If it writes nothing, the rows will be rescored
        # afterwards.
        db.execute(update(Schedule).filter_by(id=schedule.id).values(seen_edits=None))
    if _holds(db, schedule.id, _is_running):
        raise Conflict(f"“{schedule.name}” has a run under way.")
    if _holds(db, schedule.id, _is_reading):
        raise Conflict(f"A new version of “{schedule.dataset.name}” is still being read.")
    run = _add_run(db, schedule, trigger)
    _queue(db, run, user_id, **params)
    return run


def _fire(db: Session, schedule: Schedule, at: datetime) -> Run:
    run = _add_run(db, schedule, "cron" if schedule.cron else "version")
    run.due_at = schedule.due_at
    schedule.due_at = first_due(schedule, at)
    if run.version.number > schedule.seen_version or schedule.dataset.origin or schedule.place:
        _queue(db, run, None)
    else:
        # Keep only the latest skipped run, or an hourly schedule would fill its history with them.
        db.execute(delete(Run).filter_by(schedule_id=schedule.id, job_id=None))
        run.outcome, run.reason = "skipped", "The dataset has no new version."
    return run


def _follow_map(db: Session, schedule: Schedule) -> Run:
    """Write the destination's rows again, since another map is current or this one was edited."""
    run = _add_run(db, schedule, "rescore")
    versions = filter(None, (schedule.scored_version, schedule.analysis.version))
    run.version, run.repeats = max(versions, key=lambda version: version.number), True
    schedule.seen_analysis_id = schedule.analysis_id
    schedule.seen_edits = db.scalar(select(_n_edits).where(Schedule.id == schedule.id))
    _queue(db, run, None)
    return run


def first_due(schedule: Schedule, after: datetime) -> datetime | None:
    return next(iter(next_times(schedule.cron, schedule.timezone, after, 1)), None)


def _add_run(db: Session, schedule: Schedule, trigger: Trigger) -> Run:
    version = schedule.dataset.current
    run = Run(project_id=schedule.project_id, schedule=schedule, version=version, trigger=trigger)
    run.schedule_id, run.base_id = schedule.id, schedule.analysis_id
    db.add(run)
    return run


def _queue(db: Session, run: Run, user_id: UUID | None, **params: bool) -> None:
    schedule, only_rescores = run.schedule, run.trigger == "rescore"
    title = f"{'Rescore' if only_rescores or not schedule.retrain else 'Retrain'} “{schedule.name}”"
    run.job = enqueue(db, RETRAIN, run, title=title, user_id=user_id, page=run.page, **params)
    if not only_rescores:
        schedule.seen_version = run.version.number


def _holds(db: Session, schedule_id: UUID, condition: ColumnElement[bool]) -> bool:
    return db.scalar(select(Schedule.id).where(Schedule.id == schedule_id, condition)) is not None

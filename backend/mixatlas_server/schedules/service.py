"""What people do with schedules. Each change takes effect at the caller's commit."""

import io
from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from mixatlas.errors import ColumnError, MixatlasError
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result, require_result
from mixatlas_server.blobs.files import store_bytes
from mixatlas_server.database.columns import now
from mixatlas_server.database.revisions import revise
from mixatlas_server.datasets.contents import kinds_of
from mixatlas_server.schedules import destination, notices
from mixatlas_server.schedules.firing import first_due
from mixatlas_server.schedules.models import Run, Schedule
from mixatlas_server.schedules.schemas import Current, Plan, RunSummary, ScheduleRead
from mixatlas_server.schedules.times import next_times
from mixatlas_server.schedules.uses import previous

N_UPCOMING = 5


def create(db: Session, user: User, analysis: Analysis, plan: Plan, name: str | None) -> Schedule:
    require_result(analysis)
    fields = plan.model_dump(include=set(Plan.model_fields) - {"destination", "notify"})
    fields["key"] = plan.key
    if "key" not in plan.model_fields_set:
        fields["key"] = analysis.options.key or analysis.options.groups
    _check_key(analysis, plan.key)
    schedule = Schedule(
        project_id=analysis.project_id,
        name=name or f"{analysis.dataset.name}: {analysis.name}"[:200],
        dataset=analysis.dataset,
        analysis=analysis,
        seen_version=analysis.version.number,
        **fields,
    )
    schedule.connection_id, schedule.place = destination.choose(db, schedule, plan.destination)
    notices.set_recipients(db, schedule, plan.notify)
    schedule.due_at = first_due(schedule, now())
    yardstick = io.BytesIO()
    load_result(analysis).som.save(yardstick)
    schedule.yardstick_id = store_bytes(db, yardstick.getvalue())
    db.add(schedule)
    record(db, user, f"created the schedule “{schedule.name}”", schedule)
    return schedule


def change(db: Session, user: User, schedule: Schedule, revision: int, **fields: Any) -> None:
    if "destination" in fields:
        chosen = destination.choose(db, schedule, fields.pop("destination"))
        fields["connection_id"], fields["place"] = chosen
    changes = {name: value for name, value in fields.items() if value != getattr(schedule, name)}
    _check_key(schedule.analysis, changes.get("key"))
    name = f"the schedule “{schedule.name}”"
    revise(db, schedule, revision, **{key: changes[key] for key in changes.keys() - {"notify"}})
    db.expire(schedule, ["connection"])
    if "notify" in changes:
        notices.set_recipients(db, schedule, changes["notify"])
    if changes.keys() & {"cron", "timezone", "paused"}:  # Times missed in a pause are skipped.
        # Start after the last time that fired, since a worker's clock may be ahead of this one.
        fired = db.scalar(select(func.max(Run.due_at)).filter_by(schedule_id=schedule.id))
        schedule.due_at = first_due(schedule, max(now(), fired or now()))
    if "paused" in changes:
        record(db, user, f"{'paused' if changes.pop('paused') else 'resumed'} {name}", schedule)
    if changes.pop("analysis_id", None):
        db.expire(schedule, ["analysis"])
        record(db, user, f"made “{schedule.analysis.name}” current for {name}", schedule)
    if changes:
        record(db, user, f"changed {name}", schedule)


def _check_key(analysis: Analysis, key: str | None) -> None:
    if key is not None and key not in kinds_of(analysis.version):
        raise ColumnError(f"The table has no column {key!r} to use as the key.")


def check_fits(schedule: Schedule, analysis: Analysis) -> None:
    require_result(analysis)
    if analysis.dataset_id != schedule.dataset_id:
        raise MixatlasError(f"“{analysis.name}” is an analysis of another dataset.")


def real_runs(schedule: Schedule) -> Select[Any]:
    """Select the runs that were not skipped, newest first."""
    is_real = Run.outcome.is_distinct_from("skipped")
    runs = select(Run).where(Run.schedule_id == schedule.id, is_real)
    return runs.order_by(Run.created_at.desc())


def describe(db: Session, schedule: Schedule) -> ScheduleRead:
    earlier, last = previous(db, schedule), db.scalar(real_runs(schedule).limit(1))
    upcoming = []
    if schedule.due_at and not schedule.paused:
        after = max(schedule.due_at, now())
        later = next_times(schedule.cron, schedule.timezone, after, N_UPCOMING - 1)
        upcoming = [schedule.due_at, *later]
    details = {
        "previous": earlier and Current.model_validate(earlier),
        "last_run": last and RunSummary.model_validate(last),
        "next_runs": upcoming,
        "refreshes": schedule.dataset.origin is not None,
    }
    return ScheduleRead.model_validate(schedule).model_copy(update=details)

"""Which runs the home screen warns of."""

from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.orm import aliased

from mixatlas_server.analyses.models import Analysis
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.jobs.models import Job
from mixatlas_server.schedules.models import Run, Schedule


def needs_attention() -> ColumnElement[bool]:
    """Match each schedule's last run, while it has a warning that is true and unseen."""
    dismissed = Run.job.has(Job.attempt == Run.dismissed_attempt)
    return _is_last() & ~dismissed & or_(_left_the_map_behind(), _promoted_with_drift)


_promoted_with_drift = (Run.outcome == "promoted") & Run.drift.is_not(None)


def _is_last() -> ColumnElement[bool]:
    """A run that was cancelled or had no job settles nothing, so it hides no warning."""
    other = aliased(Run)
    counts = other.job.has(Job.state != "cancelled")
    runs = select(other.id).where(other.schedule_id == Schedule.id, counts)
    last = runs.order_by(other.created_at.desc()).limit(1).scalar_subquery()
    return Run.id.in_(select(last).select_from(Schedule))


def _left_the_map_behind() -> ColumnElement[bool]:
    """Match a run in trouble, until someone makes a map of its version or a later one current."""
    in_trouble = or_(
        Run.job.has(Job.state == "failed"),
        Run.outcome == "refused",
        (Run.outcome == "held") & (Run.suspect | Run.drift.is_not(None)),
    )
    mapped = (
        select(DatasetVersion.number)
        .join(Analysis, Analysis.version_id == DatasetVersion.id)
        .join(Schedule, Schedule.analysis_id == Analysis.id)
        .where(Schedule.id == Run.schedule_id)
        .correlate(Run)
    )
    tried = select(DatasetVersion.number).filter_by(id=Run.version_id).correlate(Run)
    return in_trouble & (mapped.scalar_subquery() < tried.scalar_subquery())

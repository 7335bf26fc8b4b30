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
    return _still_stands() & ~dismissed & or_(_left_the_map_behind(), _went_on_with_drift)


_went_on_with_drift = Run.outcome.in_(("promoted", "scored")) & Run.drift.is_not(None)
_other = aliased(Run)


def _still_stands() -> ColumnElement[bool]:
    """Match runs that no later run has superseded.

    A run that only scores the same rows again does not supersede a verdict. One that only follows
    an edit of the map does not supersede a failure either.
    """
    follows_an_edit = _other.repeats & (_other.trigger == "rescore")
    return or_(
        _is_last(),
        _is_last(~follows_an_edit),
        _is_last(~_other.repeats) & Run.outcome.is_not(None),
    )


def _is_last(*among: ColumnElement[bool]) -> ColumnElement[bool]:
    """Match each schedule's last run ``among`` some, ignoring those cancelled or with no job."""
    counts = _other.job.has(Job.state != "cancelled")
    runs = select(_other.id).where(_other.schedule_id == Schedule.id, counts, *among)
    last = runs.order_by(_other.created_at.desc()).limit(1).scalar_subquery()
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
    # A refresh or a write can also fail on the version that the current map was made from.
    has_same_map = Run.schedule.has(Schedule.analysis_id == Run.base_id)
    return in_trouble & (has_same_map | (mapped.scalar_subquery() < tried.scalar_subquery()))

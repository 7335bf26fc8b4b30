"""The analyses that a schedule cannot do without: its current one, and the one to roll back to."""

from typing import Any

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session

from mixatlas_server.analyses.models import Analysis
from mixatlas_server.schedules.models import Run, Schedule

_made_the_current = (Run.schedule_id == Schedule.id) & (Run.analysis_id == Schedule.analysis_id)

is_needed = or_(
    Analysis.id == Schedule.analysis_id,
    select(Run.id)
    .where(_made_the_current, Run.base_id == Analysis.id)
    .correlate(Schedule, Analysis)
    .exists(),
)
"""Joins each schedule to the analyses that it needs."""


def previous(db: Session, schedule: Schedule) -> Analysis | None:
    """Return the analysis that the current one was retrained from."""
    made = db.scalar(select(Run).where(_made_the_current, Schedule.id == schedule.id))
    return made.base if made else None


def why_needed(db: Session, analysis_ids: Select[Any]) -> str | None:
    """Say which schedule needs one of some analyses, if any does."""
    uses = select(Schedule.name, Analysis.name, Analysis.id == Schedule.analysis_id)
    uses = uses.join_from(Schedule, Analysis, is_needed)
    use = db.execute(uses.where(Analysis.id.in_(analysis_ids))).first()
    if use is None:
        return None
    schedule, analysis, is_current = use
    if is_current:
        return (
            f"The schedule “{schedule}” scores with “{analysis}”. "
            "Make another map current first, or delete the schedule."
        )
    return (
        f"The schedule “{schedule}” needs “{analysis}” to roll back. "
        "It can go once a later run is promoted, or the schedule is deleted."
    )

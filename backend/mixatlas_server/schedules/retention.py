"""Delete the maps that a schedule has made and no longer needs."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas_server import deletion
from mixatlas_server.activity.models import Activity
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.schedules.models import Run, Schedule
from mixatlas_server.schedules.uses import is_needed


def delete_superseded(db: Session, schedule: Schedule) -> None:
    """Delete the schedule's maps but the current one and the newest ``keep_maps`` others.

    A map stays if any schedule needs it, or if someone edited it or scored a file with it. The
    caller has locked the project's schedules and commits; the next sweep frees the files.
    """
    db.refresh(schedule)
    if schedule.keep_maps is None:
        return
    made = select(Run.analysis_id).filter_by(schedule_id=schedule.id)
    others = select(Analysis.id).where(Analysis.id.in_(made), Analysis.id != schedule.analysis_id)
    old = db.scalars(others.order_by(Analysis.created_at.desc()).offset(schedule.keep_maps)).all()
    # Lock them before looking for edits, so that none can be saved in between.
    db.execute(select(Analysis.id).where(Analysis.id.in_(old)).with_for_update())
    in_use = select(Schedule.id).where(is_needed).exists()
    # Each edit of a map, and each file scored with it, is recorded as its author's activity.
    touched = select(Activity.subject_id).filter_by(project_id=schedule.project_id)
    touched = touched.where(Activity.user_id.is_not(None))
    unused = select(Analysis).where(Analysis.id.in_(old), Analysis.id.not_in(touched), ~in_use)
    for analysis in db.scalars(unused).all():
        deletion.delete_rows(db, None, analysis, analysis.name)

"""A schedule's runs: starting one, and what they found."""

from typing import Annotated
from uuid import UUID

from fastapi import Query
from sqlalchemy.orm import selectinload, undefer

from mixatlas.figures.drift import Point, trend, unit_drift
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import record
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.jobs.models import ACTIVE
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.projects.access import access, newest_first, visible
from mixatlas_server.schedules import firing, service
from mixatlas_server.schedules.attention import needs_attention
from mixatlas_server.schedules.endpoints import ScheduleAccess
from mixatlas_server.schedules.models import Run
from mixatlas_server.schedules.schemas import RunRead, RunSummary
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(tags=["schedules"])
RunAccess = Annotated[Run, access(Run)]

MAX_CHARTED = 60


@router.post("/schedules/{schedule_id}/run", status_code=202)
def run_schedule(db: Db, user: CurrentUser, schedule: ScheduleAccess) -> Accepted:
    """Refresh the dataset, retrain and write the rows now. `id` is the run's."""
    run = firing.run_now(db, schedule, user.id)
    record(db, user, f"ran the schedule “{schedule.name}”", schedule)
    db.commit()
    return Accepted(id=run.id, job_id=run.job_id)


@router.post("/schedules/{schedule_id}/rescore", status_code=202)
def rescore_schedule(
    db: Db,
    user: CurrentUser,
    schedule: ScheduleAccess,
    anyway: Annotated[bool, Query(description="Even if the table looks incomplete.")] = False,
) -> Accepted:
    """Score and write the newest rows, with no refresh and no retraining. `id` is the run's."""
    run = firing.run_now(db, schedule, user.id, "rescore", anyway=anyway)
    record(db, user, f"rescored the rows of “{schedule.name}”", schedule)
    db.commit()
    return Accepted(id=run.id, job_id=run.job_id)


@router.get("/runs")
def list_runs(
    db: Db,
    user: CurrentUser,
    paging: Paging,
    schedule_id: UUID | None = None,
    project_id: UUID | None = None,
    attention: Annotated[
        bool, Query(description="Only the runs that the home screen warns of.")
    ] = False,
) -> Page[RunSummary]:
    """The runs of your projects, newest first."""
    query = visible(Run, user, schedule_id=schedule_id, project_id=project_id)
    query = query.options(*map(selectinload, (Run.schedule, Run.version, Run.notices)))
    query = query.where(needs_attention()) if attention else query
    return newest_first(db, user, paging, query, RunSummary)


@router.get("/runs/{run_id}")
def get_run(db: Db, run: RunAccess) -> RunRead:
    """A run with its report: the gate, the drift, who moved, and where its rows went."""
    figure = None
    if drift := run.drift_report:
        # Drift is counted in the earlier map's units. The candidate has the same ones unless it has
        # grown.
        maps = filter(None, (run.base, run.analysis))
        if fitting := [each for each in maps if each.n_units == len(drift.units_before)]:
            figure = unit_drift(explorer_at(db, fitting[0]), drift)
    return RunRead.model_validate(run).model_copy(update={"unit_drift": figure})


@router.post("/runs/{run_id}/dismiss")
def dismiss_run(db: Db, user: CurrentUser, run: RunAccess) -> RunSummary:
    """Take a run off the list of those that need attention."""
    if run.job is None or run.job.state in ACTIVE:
        raise Conflict("This run has no result to dismiss.")
    run.dismissed_attempt = run.job.attempt
    record(db, user, f"dismissed a warning about “{run.schedule.name}”", run.schedule)
    db.commit()
    return RunSummary.model_validate(run)


@router.get("/schedules/{schedule_id}/trend")
def get_schedule_trend(db: Db, schedule: ScheduleAccess) -> Figure:
    """MSE, in the first map's distance, and entropy across the latest runs."""
    finished = service.real_runs(schedule).where(Run.report.is_not(None)).limit(MAX_CHARTED)
    runs = db.scalars(finished.options(undefer(Run.report), selectinload(Run.version))).all()[::-1]
    points = [Point(f"v{run.version.number}", run.state, run.report.candidate) for run in runs]
    return trend([Point("Start", "promoted", runs[0].report.current), *points] if runs else [])

"""Schedules, and the address that scores with whichever analysis is current."""

from typing import Annotated
from uuid import UUID

from fastapi import Query, Response

from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.database.columns import now
from mixatlas_server.datasets.query import ReadQuery
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.projects.access import access, require, visible
from mixatlas_server.schedules import service
from mixatlas_server.schedules.models import Schedule
from mixatlas_server.schedules.schemas import (
    Cron,
    ScheduleCreate,
    ScheduleRead,
    ScheduleScores,
    ScheduleUpdate,
    Upcoming,
    Zone,
)
from mixatlas_server.schedules.times import next_times
from mixatlas_server.schedules.uses import previous
from mixatlas_server.scoring.schemas import ScoreRequest
from mixatlas_server.scoring.service import score, start_scoring
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.turns import scoring_turns
from mixatlas_server.web.uploads import RAW_BODY, Upload

router = Router(tags=["schedules"])
ScheduleAccess = Annotated[Schedule, access(Schedule)]

_NULLABLE = ("cron", "keep_maps", "key", "destination")


@router.post("/schedules", status_code=201)
def create_schedule(body: ScheduleCreate, db: Db, user: CurrentUser) -> ScheduleRead:
    """Refresh, retrain and write the scored rows, by cron or on each new version of a dataset."""
    analysis = require(db, user, Analysis, body.analysis_id, "editor")
    schedule = service.create(db, user, analysis, body, body.name)
    db.commit()
    return service.describe(db, schedule)


@router.get("/schedules")
def list_schedules(
    db: Db,
    user: CurrentUser,
    paging: Paging,
    project_id: UUID | None = None,
    dataset_id: UUID | None = None,
) -> Page[ScheduleRead]:
    """The schedules of your projects, newest first."""
    query = visible(Schedule, user, project_id=project_id, dataset_id=dataset_id)
    found = db.scalars(query.order_by(Schedule.created_at.desc(), Schedule.id)).all()
    return paging.cut(found, lambda schedule: service.describe(db, schedule))


@router.get("/cron")
def preview_cron(cron: Cron, timezone: Zone = "UTC") -> Upcoming:
    """When a schedule with this expression would run next."""
    return Upcoming(times=next_times(cron, timezone, now(), service.N_UPCOMING))


@router.get("/schedules/{schedule_id}")
def get_schedule(db: Db, schedule: ScheduleAccess) -> ScheduleRead:
    return service.describe(db, schedule)


@router.patch("/schedules/{schedule_id}")
def update_schedule(
    body: ScheduleUpdate, db: Db, user: CurrentUser, schedule: ScheduleAccess
) -> ScheduleRead:
    """Rename, pause or resume it, change its plan, or choose its current analysis."""
    if body.analysis_id:
        service.check_fits(schedule, require(db, user, Analysis, body.analysis_id, "viewer"))
    given = {name: getattr(body, name) for name in body.model_fields_set}
    fields = {
        name: value for name, value in given.items() if value is not None or name in _NULLABLE
    }
    service.change(db, user, schedule, **fields)
    db.commit()
    return service.describe(db, schedule)


@router.post("/schedules/{schedule_id}/rollback")
def roll_back_schedule(
    db: Db,
    user: CurrentUser,
    schedule: ScheduleAccess,
    revision: Annotated[int | None, Query(description="Answer 409 if this is stale.")] = None,
) -> ScheduleRead:
    """Go back to the analysis that the current one was retrained from."""
    earlier = previous(db, schedule)
    if earlier is None:
        raise Conflict(f"“{schedule.name}” has no earlier analysis to go back to.")
    revision = schedule.revision if revision is None else revision
    service.change(db, user, schedule, revision, analysis_id=earlier.id)
    db.commit()
    return service.describe(db, schedule)


@router.get("/schedules/{schedule_id}/deletion")
def preview_schedule_deletion(db: Db, schedule: ScheduleAccess) -> deletion.Deletion:
    """What would be deleted with the schedule. Its analyses stay."""
    return deletion.preview(db, schedule)


@router.delete("/schedules/{schedule_id}", status_code=204)
def delete_schedule(db: Db, user: CurrentUser, schedule: ScheduleAccess) -> None:
    deletion.delete(db, user, schedule, schedule.name)


@router.post("/schedules/{schedule_id}/score", response_model=ScheduleScores)
@scoring_turns
def score_rows_by_schedule(
    body: ScoreRequest, db: Db, schedule: Annotated[Schedule, access(Schedule, "viewer")]
) -> Response:
    """Place rows on the current map."""
    return score(db, schedule.analysis, body.rows, analysis_id=schedule.analysis_id)


@router.post("/schedules/{schedule_id}/scorings", status_code=202, openapi_extra=RAW_BODY)
def score_file_by_schedule(
    db: Db, user: CurrentUser, schedule: ScheduleAccess, options: ReadQuery, file: Upload
) -> Accepted:
    """Score a whole file with the current map. `id` is the scoring's."""
    return start_scoring(db, user, schedule.analysis, file, options)

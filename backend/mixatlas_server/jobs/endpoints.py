from typing import Annotated
from uuid import UUID

from fastapi import Query

from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import record
from mixatlas_server.datasets.service import READ, prepare_retry
from mixatlas_server.jobs import service
from mixatlas_server.jobs.models import PIECE, Job, JobState
from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.prepared.previews import PREVIEW
from mixatlas_server.projects.access import access, newest_first, visible
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(prefix="/jobs", tags=["jobs"])
JobAccess = Annotated[Job, access(Job)]


@router.get("")
def list_jobs(
    db: Db,
    user: CurrentUser,
    paging: Paging,
    state: Annotated[list[JobState] | None, Query()] = None,
    project_id: UUID | None = None,
) -> Page[JobRead]:
    """The jobs of your projects, newest first. Those that write downloads are not listed."""
    query = visible(Job, user, project_id=project_id)
    query = query.where(Job.kind.not_in([PIECE, PREVIEW.name]), Job.lane != "export")
    query = query.where(Job.state.in_(state)) if state else query
    return newest_first(db, user, paging, query, JobRead)


@router.get("/{job_id}")
def get_job(job: JobAccess) -> JobRead:
    return JobRead.model_validate(job)


@router.post("/{job_id}/cancel")
def cancel_job(db: Db, user: CurrentUser, job: JobAccess) -> JobRead:
    """Stop a queued or running job. One that has ended stays as it is."""
    if service.cancel_where(db, Job.id == job.id):
        record(db, user, f"cancelled the job “{job.title}”", job)
    db.commit()
    db.refresh(job)
    return JobRead.model_validate(job)


@router.post("/{job_id}/retry", status_code=202)
def retry_job(db: Db, user: CurrentUser, job: JobAccess) -> JobRead:
    """Queue a failed or cancelled job again, under the same id."""
    if job.kind == READ.name:
        prepare_retry(db, job)
    service.retry(db, job)
    record(db, user, f"retried the job “{job.title}”", job)
    db.commit()
    return JobRead.model_validate(job)

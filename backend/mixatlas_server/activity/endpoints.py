from datetime import datetime
from uuid import UUID

from sqlalchemy import select, true

from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.accounts.schemas import Person
from mixatlas_server.activity.models import Activity
from mixatlas_server.projects.access import newest_first, projects_of
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.schemas import Schema
from mixatlas_server.web.session import Db

router = Router(tags=["projects"])


class ProjectName(Schema):
    id: UUID
    name: str


class ActivityRead(Schema):
    id: UUID
    created_at: datetime
    user: Person | None
    """Who did it, unless the service or the command line did."""
    action: str
    """What they did, as the rest of a sentence."""
    project: ProjectName | None
    subject_id: UUID


@router.get("/activity")
def list_activity(
    db: Db, user: CurrentUser, paging: Paging, project_id: UUID | None = None
) -> Page[ActivityRead]:
    """What happened in your projects and to your account, newest first.

    Admins also see what happened to other accounts.
    """
    own = (Activity.user_id == user.id) | (Activity.subject_id == user.id)
    outside = Activity.project_id.is_(None) & (true() if user.is_admin else own)
    query = select(Activity).where(Activity.project_id.in_(projects_of(user)) | outside)
    if project_id:
        query = query.filter_by(project_id=project_id)
    return newest_first(db, user, paging, query, ActivityRead)

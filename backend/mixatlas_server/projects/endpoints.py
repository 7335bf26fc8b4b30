from typing import Annotated
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.accounts.models import User
from mixatlas_server.accounts.service import active_user
from mixatlas_server.activity.service import record, rename
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.projects import service
from mixatlas_server.projects.access import access, require
from mixatlas_server.projects.models import Membership, Project
from mixatlas_server.projects.schemas import (
    MemberCreate,
    MemberRead,
    MemberUpdate,
    ProjectCreate,
    ProjectRead,
)
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.schemas import Rename
from mixatlas_server.web.session import Db

router = Router(prefix="/projects", tags=["projects"])
AsMember = Annotated[Project, access(Project, "viewer")]
AsOwner = Annotated[Project, access(Project, "owner")]


def _membership(db: Session, project: Project, user_id: UUID) -> Membership:
    membership = db.get(Membership, (user_id, project.id))
    if membership is None:
        raise NotFound("There is no such member.")
    return membership


@router.get("")
def list_projects(db: Db, user: CurrentUser, paging: Paging) -> Page[ProjectRead]:
    """Your projects: your personal one, then the others by name."""
    query = select(Membership).filter_by(user_id=user.id).join(Project)
    query = query.order_by(Project.home_of.is_distinct_from(user.id), Project.name, Project.id)
    memberships = db.scalars(query.options(contains_eager(Membership.project))).all()
    return paging.cut(memberships, ProjectRead.seen_through)


@router.post("", status_code=201)
def create_project(body: ProjectCreate, db: Db, user: CurrentUser) -> ProjectRead:
    membership = service.create_project(db, user, body.name)
    record(db, user, f"created the project “{body.name}”", membership.project)
    db.commit()
    return ProjectRead.seen_through(membership)


@router.get("/{project_id}")
def get_project(db: Db, user: CurrentUser, project: AsMember) -> ProjectRead:
    return ProjectRead.seen_through(_membership(db, project, user.id))


@router.patch("/{project_id}")
def rename_project(body: Rename, db: Db, user: CurrentUser, project: AsOwner) -> ProjectRead:
    rename(db, user, project, body)
    db.commit()
    return get_project(db, user, project)


@router.get("/{project_id}/deletion")
def preview_project_deletion(db: Db, project: AsMember) -> deletion.Deletion:
    """What would be deleted with the project."""
    return deletion.preview(db, project)


@router.delete("/{project_id}", status_code=204)
def delete_project(db: Db, user: CurrentUser, project: AsOwner) -> None:
    if project.home_of:
        raise Conflict("A personal project cannot be deleted, though everything in it can.")
    deletion.delete(db, user, project, project.name)


@router.get("/{project_id}/members")
def list_members(db: Db, project: AsMember, paging: Paging) -> Page[MemberRead]:
    query = select(Membership).filter_by(project_id=project.id).join(User).order_by(User.email)
    return paging.of(db, query.options(contains_eager(Membership.user)), MemberRead)


@router.post("/{project_id}/members", status_code=201)
def add_member(body: MemberCreate, db: Db, user: CurrentUser, project: AsOwner) -> MemberRead:
    """Add someone who has an account."""
    membership = service.add_member(db, user, project, active_user(db, body.email), body.role)
    db.commit()
    return MemberRead.model_validate(membership)


@router.patch("/{project_id}/members/{user_id}")
def change_role(
    user_id: UUID, body: MemberUpdate, db: Db, user: CurrentUser, project: AsOwner
) -> MemberRead:
    membership = _membership(db, project, user_id)
    service.change_role(db, user, membership, body.role)
    db.commit()
    return MemberRead.model_validate(membership)


@router.delete("/{project_id}/members/{user_id}", status_code=204)
def remove_member(user_id: UUID, db: Db, user: CurrentUser, project: AsMember) -> None:
    """An owner may remove anyone, and any member may leave."""
    if user_id != user.id:
        require(db, user, Project, project.id, "owner")
    service.remove_member(db, user, _membership(db, project, user_id))
    db.commit()

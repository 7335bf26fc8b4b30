"""Projects and their members. The caller commits."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.database.revisions import lock
from mixatlas_server.errors import Conflict
from mixatlas_server.projects.models import Membership, Project, Role


def create_project(db: Session, owner: User, name: str, *, home: bool = False) -> Membership:
    project = Project(name=name, home_of=owner.id if home else None)
    membership = Membership(user=owner, project=project, role="owner")
    db.add(membership)
    return membership


def add_member(db: Session, actor: User, project: Project, user: User, role: Role) -> Membership:
    if db.get(Membership, (user.id, project.id)):
        raise Conflict(f"{user.email} is already a member.")
    membership = Membership(user=user, project=project, role=role)
    db.add(membership)
    record(db, actor, f"added {user.email} as {role}", project)
    return membership


def change_role(db: Session, actor: User, membership: Membership, role: Role) -> None:
    if role != "owner":
        _check_can_step_down(db, membership)
    membership.role = role
    record(db, actor, f"changed the role of {membership.user.email} to {role}", membership.project)


def remove_member(db: Session, actor: User, membership: Membership) -> None:
    _check_can_step_down(db, membership)
    action = "left the project" if membership.user is actor else f"removed {membership.user.email}"
    record(db, actor, action, membership.project)
    db.delete(membership)


def _check_can_step_down(db: Session, membership: Membership) -> None:
    project, user = membership.project, membership.user
    if project.home_of == user.id:
        raise Conflict(f"This is the personal project of {user.email}, who stays its owner.")
    lock(db, Project, project.id)  # So that two owners cannot step down at once.
    other_owners = select(func.count()).where(
        Membership.project_id == project.id,
        Membership.role == "owner",
        Membership.user_id != user.id,
    )
    if not db.scalar(other_owners):
        raise Conflict("A project needs an owner. Make someone else its owner first.")

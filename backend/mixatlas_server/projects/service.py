"""Projects and their members. The caller commits."""

from collections.abc import Sequence

from sqlalchemy import select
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


def hand_over_projects(db: Session, admin: User, leaver: User) -> None:
    """Find new owners for the projects that a deactivated user leaves with no active owner.

    The active editors inherit, or else ``admin`` does. A personal project that nobody else uses
    stays closed.
    """
    theirs = select(Project).join(Membership).where(Membership.user_id == leaver.id)
    for project in db.scalars(theirs.order_by(Project.id)).all():  # One order, so no deadlock.
        members = _lock_active_members(db, project)
        if any(each.role == "owner" for each in members) or (project.home_of and not members):
            continue
        heirs = [each for each in members if each.role == "editor"]
        admins_own = next((each for each in members if each.user is admin), None)
        for heir in heirs or [admins_own or Membership(user=admin, project=project)]:
            heir.role = "owner"
            db.add(heir)
            action = f"made {heir.user.email} an owner by deactivating {leaver.email}"
            record(db, admin, action, project)


def _lock_active_members(db: Session, project: Project) -> Sequence[Membership]:
    lock(db, Project, project.id)  # So that two owners cannot go at once.
    members = select(Membership).filter_by(project_id=project.id).join(User).where(User.is_active)
    return db.scalars(members, execution_options={"populate_existing": True}).all()


def _check_can_step_down(db: Session, membership: Membership) -> None:
    project, user = membership.project, membership.user
    if project.home_of == user.id:
        raise Conflict(f"This is the personal project of {user.email}, who stays its owner.")
    members = _lock_active_members(db, project)
    if not any(each.role == "owner" and each.user_id != user.id for each in members):
        raise Conflict("A project needs an active owner. Make someone else its owner first.")

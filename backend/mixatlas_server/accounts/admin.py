"""Other people's accounts, which admins manage."""

from typing import Annotated
from uuid import UUID

from fastapi import Depends, Request
from sqlalchemy import select

from mixatlas_server.accounts import credentials, service
from mixatlas_server.accounts.auth import Admin
from mixatlas_server.accounts.models import User
from mixatlas_server.accounts.schemas import Invitation, UserLink, UserRead, UserUpdate
from mixatlas_server.activity.service import record
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.projects.access import require
from mixatlas_server.projects.models import Project
from mixatlas_server.projects.service import add_member
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(prefix="/users", tags=["users"])


def _other_user(user_id: UUID, db: Db, admin: Admin) -> User:
    user = db.get(User, user_id)
    if user is None:
        raise NotFound("There is no such user.")
    if user is admin:  # This also keeps the last admin from locking everyone out.
        raise Conflict("Another admin has to do this to your account.")
    return user


OtherUser = Annotated[User, Depends(_other_user)]


@router.get("")
def list_users(db: Db, _admin: Admin, paging: Paging) -> Page[UserRead]:
    return paging.of(db, select(User).order_by(User.email), UserRead)


@router.post("", status_code=201)
def invite_user(body: Invitation, db: Db, admin: Admin, request: Request) -> UserLink:
    """Make an account, and a one-time link with which its user signs in and sets a password."""
    user = service.create_user(db, body.email, body.name, is_admin=body.is_admin)
    record(db, admin, f"invited {user.email}{' as an admin' * user.is_admin}", user)
    if body.project_id:
        project = require(db, admin, Project, body.project_id, "owner")
        add_member(db, admin, project, user, body.role)
    link = credentials.issue_link(db, user, str(request.base_url))
    db.commit()
    return UserLink(user=UserRead.model_validate(user), link=link)


@router.patch("/{user_id}")
def update_user(body: UserUpdate, db: Db, admin: Admin, user: OtherUser) -> UserRead:
    if body.is_admin is not None and body.is_admin != user.is_admin:
        user.is_admin = body.is_admin
        record(
            db, admin, f"made {user.email} {'an' if user.is_admin else 'no longer an'} admin", user
        )
    if body.is_active is not None and body.is_active != user.is_active:
        service.set_active(db, admin, user, body.is_active)
    db.commit()
    return UserRead.model_validate(user)


@router.post("/{user_id}/reset")
def reset_user(db: Db, admin: Admin, user: OtherUser, request: Request) -> UserLink:
    """Forget a user's password, revoke their sessions and tokens, and make a one-time link."""
    if not user.is_active:
        raise Conflict(f"{user.email} is deactivated. Reactivate the account first.")
    service.reset_password(db, user)
    link = credentials.issue_link(db, user, str(request.base_url))
    record(db, admin, f"reset the password of {user.email}", user)
    db.commit()
    return UserLink(user=UserRead.model_validate(user), link=link)

"""Accounts. Unless a function says otherwise, the caller commits."""

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.models import Credential, User
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.projects.service import create_project


def find_user(db: Session, email: str) -> User | None:
    return db.scalar(select(User).filter_by(email=email.strip().lower()))


def active_user(db: Session, email: str) -> User:
    user = find_user(db, email)
    if user is None or not user.is_active:
        raise NotFound(f"No active account has the address {email}. An admin can invite them.")
    return user


def check_email_is_free(db: Session, email: str) -> None:
    if find_user(db, email):
        raise Conflict(f"There is already an account for {email}.")


def create_user(db: Session, email: str, name: str, *, is_admin: bool) -> User:
    """Add a user, with a project of their own."""
    check_email_is_free(db, email)
    user = User(email=email, name=name, is_admin=is_admin)
    db.add(user)
    db.flush()
    create_project(db, user, f"{name}’s project", home=True)
    return user


def first_owner(db: Session) -> User:
    """Return the earliest active admin, made and committed if there is none."""
    admins = select(User).filter_by(is_admin=True, is_active=True).order_by(User.created_at)
    if db.scalar(admins) is None:
        try:
            create_user(db, "owner@localhost", "Owner", is_admin=True)
            db.commit()
        except (Conflict, IntegrityError):  # Another command has just made it.
            db.rollback()
    return db.scalars(admins.limit(1)).one()


def reset_password(db: Session, user: User) -> None:
    """Forget the password, and end every session and unused link. API tokens go on working."""
    user.password_hash = None
    credentials.revoke(db, Credential.user_id == user.id, Credential.kind != "token")

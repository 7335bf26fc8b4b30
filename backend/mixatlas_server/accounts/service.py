"""Accounts. Unless a function says otherwise, the caller commits."""

from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.models import Credential, User
from mixatlas_server.activity.service import record
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.projects.service import create_project, hand_over_projects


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
        except (Conflict, IntegrityError):  # Another command has just created the account.
            db.rollback()
    return db.scalars(admins.limit(1)).one()


def reset_password(db: Session, user: User) -> None:
    """Forget the password, and revoke every session, unused link and API token."""
    # This comes first, since it takes the lock that `credentials.lock_account` waits for.
    db.execute(update(User).filter_by(id=user.id).values(password_hash=None))
    credentials.revoke(db, Credential.user_id == user.id)


def set_active(db: Session, admin: User, user: User, is_active: bool) -> None:
    """Deactivate or reactivate an account, and see that its projects can still be managed."""
    user.is_active = is_active
    db.flush()
    credentials.revoke(db, Credential.user_id == user.id)
    record(db, admin, f"{'re' if is_active else 'de'}activated {user.email}", user)
    if not is_active:
        hand_over_projects(db, admin, user)

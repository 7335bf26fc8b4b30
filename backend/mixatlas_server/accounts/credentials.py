"""Issue, find and revoke secrets. They are random, so a fast hash protects them."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, or_, select, update
from sqlalchemy.orm import Session, contains_eager

from mixatlas_server.accounts.models import Credential, CredentialKind, User
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine
from mixatlas_server.errors import NotSignedIn
from mixatlas_server.settings import settings

UNEXPIRED = or_(
    Credential.expires_at.is_(None), Credential.expires_at > bindparam("now", callable_=now)
)
_VALID = (  # Built once, since every request runs it.
    select(Credential)
    .filter_by(kind=bindparam("kind"), digest=bindparam("digest"))
    .join(User)
    .where(UNEXPIRED, User.is_active)
    .options(contains_eager(Credential.user))
)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue(
    db: Session, user: User, kind: CredentialKind, lifetime: timedelta | None, name: str = ""
) -> tuple[Credential, str]:
    """Add a credential, and return it with its secret, which cannot be read again."""
    secret = f"mxa_{secrets.token_urlsafe(32)}"
    expires_at = now() + lifetime if lifetime else None
    credential = Credential(
        user_id=user.id, kind=kind, digest=_digest(secret), name=name, expires_at=expires_at
    )
    db.add(credential)
    return credential, secret


def issue_link(db: Session, user: User, origin: str) -> str:
    """Return a link that signs ``user`` in once. A fragment reaches no proxy's or server's log."""
    _, secret = issue(db, user, "link", timedelta(hours=settings().link_hours))
    return f"{(settings().public_url or origin).rstrip('/')}/sign-in#{secret}"


def find(db: Session, kind: CredentialKind, secret: str) -> Credential | None:
    return db.scalar(_VALID, {"kind": kind, "digest": _digest(secret)})


def redeem_link(db: Session, secret: str) -> User:
    link = find(db, "link", secret)
    # Of two requests at once, only one deletes the row.
    if link is None or not revoke(db, Credential.id == link.id):
        raise NotSignedIn("This link has been used or has expired. Ask for a new one.")
    return link.user


def revoke(db: Session, *conditions: ColumnElement[bool]) -> int:
    return len(db.scalars(delete(Credential).where(*conditions).returning(Credential.id)).all())


def lock_account(db: Session, user: User) -> str | None:
    """Hold a user's row until the commit, and return their password's hash as it is now.

    Whatever gives a user a new secret takes this lock, so a reset at that moment cannot miss it.
    """
    touch = update(User).filter_by(id=user.id).values(is_active=User.is_active)
    quietly = {"synchronize_session": False}
    return db.scalar(touch.returning(User.password_hash), execution_options=quietly)


def confirm(db: Session, caller: Credential) -> None:
    """Lock the caller's account, and refuse them if they were revoked since the request began."""
    lock_account(db, caller.user)
    if db.scalar(select(Credential.id).filter_by(id=caller.id)) is None:
        raise NotSignedIn("You have just been signed out. Sign in again.")


def forget_expired_credentials() -> None:
    with engine().begin() as connection:
        connection.execute(delete(Credential).where(Credential.expires_at < now()))

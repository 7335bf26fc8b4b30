"""The two ways for a browser to get a session. These routes are open."""

from datetime import timedelta

from fastapi import Request, Response
from sqlalchemy.orm import Session

from mixatlas_server.accounts import credentials, passwords, service
from mixatlas_server.accounts.auth import COOKIE
from mixatlas_server.accounts.models import User
from mixatlas_server.accounts.schemas import LinkSignIn, PasswordSignIn, UserRead
from mixatlas_server.activity.service import record
from mixatlas_server.errors import NotSignedIn
from mixatlas_server.settings import settings
from mixatlas_server.web.routes import OpenRouter
from mixatlas_server.web.session import Db

router = OpenRouter(prefix="/auth", tags=["account"])


@router.post("/sign-in")
def sign_in(body: PasswordSignIn, db: Db, request: Request, response: Response) -> UserRead:
    user = service.find_user(db, body.email)
    known = user.password_hash if user and user.is_active else None
    right = passwords.verify(body.password, known, email=body.email, address=address_of(request))
    # A reset may have come while the password was being checked.
    if user is None or not right or credentials.lock_account(db, user) != known:
        raise NotSignedIn("The email address or the password is wrong.")
    record(db, user, "signed in", user)
    return _start_session(db, user, request, response)


@router.post("/link")
def sign_in_by_link(body: LinkSignIn, db: Db, request: Request, response: Response) -> UserRead:
    """Use up a one-time link."""
    user = credentials.redeem_link(db, body.token)
    record(db, user, "signed in by link", user)
    return _start_session(db, user, request, response)


def address_of(request: Request) -> str:
    return request.client.host if request.client else "unknown"


def _start_session(db: Session, user: User, request: Request, response: Response) -> UserRead:
    lifetime = timedelta(days=settings().session_days)
    _, secret = credentials.issue(db, user, "session", lifetime)
    db.commit()
    response.set_cookie(
        COOKIE,
        secret,
        max_age=int(lifetime.total_seconds()),
        httponly=True,
        samesite="lax",
        secure=request.url.scheme == "https" or settings().public_url.startswith("https:"),
    )
    return UserRead.model_validate(user)

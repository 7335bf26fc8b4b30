"""Who is calling: a client with a bearer token, or a browser with a session cookie."""

from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from sqlalchemy import update
from sqlalchemy.exc import OperationalError

from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.models import Credential, User
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine
from mixatlas_server.database.room import free_reserve_if_short
from mixatlas_server.errors import Forbidden, NotSignedIn
from mixatlas_server.web.session import READING_METHODS

COOKIE = "mixatlas_session"

# A credential's last use is updated only this often, so that most reads write nothing.
_LAST_USE_PRECISION = timedelta(minutes=10)


def authenticate(request: Request) -> None:
    """Put the caller's credential in ``request.state``, or refuse them."""
    db = request.state.db
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    by_token = scheme.lower() == "bearer" and bool(token)
    secret = token if by_token else request.cookies.get(COOKIE)
    credential = secret and credentials.find(db, "token" if by_token else "session", secret)
    if not credential:
        raise NotSignedIn("Sign in, or send a valid API token as `Authorization: Bearer TOKEN`.")
    # A page on another origin can make a browser send the cookie, but not a custom header.
    writes = request.method not in READING_METHODS
    if writes and not by_token and "x-requested-with" not in request.headers:
        raise Forbidden("A browser's write must carry the header X-Requested-With.")
    db.commit()  # Return the database connection to the pool while the request waits for its turn.
    if writes:
        free_reserve_if_short()
    if not credential.last_used_at or now() - credential.last_used_at > _LAST_USE_PRECISION:
        _note_use(credential)
    request.state.credential, request.state.user_id = credential, credential.user_id


def _note_use(credential: Credential) -> None:
    # Reading must go on while the database can take no writes, as on a full disk.
    with suppress(OperationalError), engine().begin() as connection:
        connection.execute(
            update(Credential).filter_by(id=credential.id).values(last_used_at=now())
        )


class _SignedIn(HTTPBearer):
    """Marks a route as needing a token in the API description, and fails if none was checked."""

    async def __call__(self, request: HTTPConnection) -> Any:
        return request.state.credential


signed_in = Depends(_SignedIn(scheme_name="HTTPBearer"))
CurrentCredential = Annotated[Credential, signed_in]


async def _user(request: Request) -> User:
    return request.state.credential.user


CurrentUser = Annotated[User, Depends(_user)]


async def _admin(user: CurrentUser) -> User:
    if not user.is_admin:
        raise Forbidden("Only an admin may do this.")
    return user


Admin = Annotated[User, Depends(_admin)]

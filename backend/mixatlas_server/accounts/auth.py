"""Who is calling: a client with a bearer token, or a browser with a session cookie."""

from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.models import Credential, User
from mixatlas_server.database.columns import now
from mixatlas_server.errors import Forbidden, NotSignedIn
from mixatlas_server.web.session import READING_METHODS, Db

COOKIE = "mixatlas_session"

_LAST_USE_PRECISION = timedelta(minutes=10)  # Coarse, so that reading seldom writes.
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _current_credential(request: Request, db: Db, bearer: _Bearer) -> Credential:
    if bearer:
        credential = credentials.find(db, "token", bearer.credentials)
    else:
        credential = credentials.find(db, "session", request.cookies.get(COOKIE, ""))
    if credential is None:
        raise NotSignedIn("Sign in, or send a valid API token as `Authorization: Bearer TOKEN`.")
    # A page on another origin can make a browser send the cookie, but not a custom header.
    writes = request.method not in READING_METHODS
    if writes and not bearer and "x-requested-with" not in request.headers:
        raise Forbidden("A browser's write must carry the header X-Requested-With.")
    if not credential.last_used_at or now() - credential.last_used_at > _LAST_USE_PRECISION:
        credential.last_used_at = now()
        db.commit()
    request.state.user_id = credential.user_id
    return credential


CurrentCredential = Annotated[Credential, Depends(_current_credential)]


async def current_user(credential: CurrentCredential) -> User:
    return credential.user


CurrentUser = Annotated[User, Depends(current_user)]


async def _admin(user: CurrentUser) -> User:
    if not user.is_admin:
        raise Forbidden("Only an admin may do this.")
    return user


Admin = Annotated[User, Depends(_admin)]

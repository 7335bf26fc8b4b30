"""The caller's own account."""

from datetime import timedelta
from uuid import UUID

from fastapi import Request, Response
from sqlalchemy import select

from mixatlas_server.accounts import credentials, passwords, service
from mixatlas_server.accounts.auth import COOKIE, CurrentCredential, CurrentUser
from mixatlas_server.accounts.models import Credential
from mixatlas_server.accounts.schemas import (
    PasswordUpdate,
    ProfileUpdate,
    TokenCreate,
    TokenCreated,
    TokenRead,
    UserRead,
)
from mixatlas_server.accounts.sign_in import address_of
from mixatlas_server.activity.service import record
from mixatlas_server.errors import Forbidden, NotFound
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(tags=["account"])


@router.get("/me")
def get_me(user: CurrentUser) -> UserRead:
    return UserRead.model_validate(user)


@router.patch("/me")
def update_me(body: ProfileUpdate, db: Db, user: CurrentUser) -> UserRead:
    if body.email and body.email != user.email:
        service.check_email_is_free(db, body.email)
        record(db, user, f"changed their address from {user.email} to {body.email}", user)
        user.email = body.email
    user.name = body.name or user.name
    db.commit()
    return UserRead.model_validate(user)


@router.put("/me/password", status_code=204)
def set_password(body: PasswordUpdate, db: Db, caller: CurrentCredential, request: Request) -> None:
    """Set your password, and sign out your other browsers."""
    user = caller.user
    if user.has_password and not passwords.verify(
        body.current_password, user.password_hash, email=user.email, address=address_of(request)
    ):
        raise Forbidden("The current password is wrong.")
    user.password_hash = passwords.hash_password(body.password)
    credentials.confirm(db, caller)
    credentials.revoke(
        db, Credential.user_id == user.id, Credential.kind != "token", Credential.id != caller.id
    )
    record(db, user, "set their password", user)
    db.commit()


@router.post("/auth/sign-out", status_code=204)
def sign_out(db: Db, caller: CurrentCredential, response: Response) -> None:
    """End this browser's session."""
    credentials.revoke(db, Credential.id == caller.id, Credential.kind == "session")
    db.commit()
    response.delete_cookie(COOKIE)


@router.get("/tokens")
def list_tokens(db: Db, user: CurrentUser, paging: Paging) -> Page[TokenRead]:
    query = select(Credential).filter_by(user_id=user.id, kind="token")
    query = query.where(credentials.UNEXPIRED).order_by(Credential.created_at.desc())
    return paging.of(db, query, TokenRead)


@router.post("/tokens", status_code=201)
def create_token(body: TokenCreate, db: Db, caller: CurrentCredential) -> TokenCreated:
    """Make an API token, which may do all that you may."""
    credentials.confirm(db, caller)
    user = caller.user
    lifetime = timedelta(days=body.days) if body.days else None
    token, secret = credentials.issue(db, user, "token", lifetime, body.name)
    record(db, user, f"made the API token “{token.name}”", token)
    db.commit()
    return TokenCreated(**dict(TokenRead.model_validate(token)), token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: UUID, db: Db, user: CurrentUser) -> None:
    token = db.scalar(select(Credential).filter_by(id=token_id, user_id=user.id, kind="token"))
    if token is None:
        raise NotFound("There is no such token.")
    db.delete(token)
    record(db, user, f"revoked the API token “{token.name}”", token)
    db.commit()

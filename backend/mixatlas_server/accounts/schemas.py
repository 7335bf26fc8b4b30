from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from mixatlas._core.records import Record
from mixatlas_server.projects.models import Role
from mixatlas_server.web.schemas import Name, Schema
from mixatlas_server.web.validation import must

Email = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_lower=True, max_length=254, pattern=r"^\s*[^@\s]+@[^@\s]+\s*$"
    ),
    must("be an address, such as ann@example.org"),
]
Secret = Annotated[str, StringConstraints(max_length=1024)]


class Person(Schema):
    id: UUID
    name: str
    email: str


class UserRead(Person):
    is_admin: bool
    """Admins manage accounts. They see only the projects that they are members of."""
    is_active: bool
    has_password: bool
    created_at: datetime


class PasswordSignIn(Record):
    email: Email
    password: Secret


class LinkSignIn(Record):
    token: Secret
    """What follows # in a one-time link."""


class ProfileUpdate(Record):
    name: Name | None = None
    email: Email | None = None


class PasswordUpdate(Record):
    current_password: Secret = ""
    """Needed if the account has a password."""
    password: Annotated[Secret, Field(min_length=10)]


class Invitation(Record):
    email: Email
    name: Name
    is_admin: bool = False
    project_id: UUID | None = None
    """A project of yours that they join."""
    role: Role = "editor"
    """Their role in that project."""


class UserUpdate(Record):
    is_admin: bool | None = None
    is_active: bool | None = None
    """Deactivating ends their sessions and revokes their tokens. A project that has no other
    active owner passes to its editors or, if it has none, to you."""


class UserLink(Record):
    user: UserRead
    link: str
    """Signs the user in once. Pass it on yourself: Mixatlas sends no mail."""


class TokenCreate(Record):
    name: Name
    days: int | None = Field(None, ge=1, le=3650)
    """How long it works; until revoked if left out."""


class TokenRead(Schema):
    id: UUID
    name: str
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None
    """To within ten minutes."""


class TokenCreated(TokenRead):
    token: str
    """The secret, shown only this once."""

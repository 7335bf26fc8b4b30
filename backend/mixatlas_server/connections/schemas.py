from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, SecretStr

from mixatlas._core.records import Record
from mixatlas_server.remote import Kind
from mixatlas_server.web.schemas import Name, Revision, Schema

Url = Annotated[SecretStr, Field(min_length=1, max_length=8000)]


class ConnectionCreate(Record):
    name: Name
    url: Url
    """With its password or keys. It is stored encrypted, and never given out again."""


class ConnectionUpdate(Record):
    name: Name | None = None
    url: Url | None = None
    """The whole URL. Nothing of the old one is kept, so its secret cannot go to another host."""
    revision: Revision


class ConnectionRead(Schema):
    id: UUID
    name: str
    kind: Kind
    address: str
    """The URL without its secrets and options."""
    revision: int
    created_at: datetime


class GrantRead(Schema):
    """A project, and whether it may use a connection."""

    project_id: UUID
    name: str
    home_of: str | None
    """The mail address of the user whose personal project it is."""
    granted: bool


class Tested(Record):
    message: str

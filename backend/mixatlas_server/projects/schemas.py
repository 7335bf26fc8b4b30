from datetime import datetime
from typing import Self
from uuid import UUID

from mixatlas._core.records import Record
from mixatlas_server.accounts.schemas import Email, Person
from mixatlas_server.projects.models import Membership, Role
from mixatlas_server.web.schemas import Name, Schema


class ProjectCreate(Record):
    name: Name


class ProjectRead(Record):
    id: UUID
    name: str
    role: Role
    """Your role in it."""
    home_of: UUID | None
    """The user whose personal project it is. Their uploads go here unless they name another."""
    revision: int
    created_at: datetime

    @classmethod
    def seen_through(cls, membership: Membership) -> Self:
        fields = cls.model_fields.keys() - {"role"}
        return cls(
            role=membership.role, **{name: getattr(membership.project, name) for name in fields}
        )


class MemberUpdate(Record):
    role: Role
    """Viewers read and score; editors also upload, analyse and delete; owners also manage."""


class MemberCreate(MemberUpdate):
    email: Email


class MemberRead(Schema):
    user: Person
    role: Role

from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.database.columns import Entity

CredentialKind = Literal["session", "token", "link"]


class User(Entity):
    """An account. It is deactivated rather than deleted, so that its history keeps a name."""

    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    password_hash: Mapped[str | None]
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_active: Mapped[bool] = mapped_column(default=True)

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Credential(Entity):
    """A browser's session, an API token or a one-time link. Only the secret's hash is kept."""

    __tablename__ = "credentials"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]

    user: Mapped[User] = relationship()

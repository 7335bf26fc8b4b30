from typing import TypeVar
from uuid import UUID

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from mixatlas_server.database.columns import Base
from mixatlas_server.database.revisions import Revised
from mixatlas_server.errors import Conflict
from mixatlas_server.remote import Kind, Remote, open_url
from mixatlas_server.secret_key import unseal

Opened = TypeVar("Opened", bound=Remote)

_NOUNS = {"database": "a database", "objects": "an object store", "notice": "a receiver of notices"}


class Connection(Revised):
    """A way to reach another host. It lies in no project, and is granted to those that use it."""

    __tablename__ = "connections"

    name: Mapped[str]
    kind: Mapped[Kind] = mapped_column(Text)
    address: Mapped[str]
    """The URL without its secrets and options."""
    sealed_url: Mapped[str]

    def open(self) -> Remote:
        """Return what it names, without contacting it."""
        return open_url(unseal(self.sealed_url))

    def open_as(self, expected: type[Opened]) -> Opened:
        """Like :meth:`open`, but refuse a connection of another kind than ``expected``."""
        self.require_kind(expected.kind)
        remote = self.open()
        assert isinstance(remote, expected)
        return remote

    def require_kind(self, kind: Kind) -> None:
        if self.kind != kind:
            raise Conflict(f"“{self.name}” is not a connection to {_NOUNS[kind]}.")


class ConnectionGrant(Base):
    __tablename__ = "connection_grants"

    connection_id: Mapped[UUID] = mapped_column(
        ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True
    )
    project_id: Mapped[UUID] = mapped_column(
        ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True, index=True
    )

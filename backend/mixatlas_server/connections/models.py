from uuid import UUID

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from mixatlas_server.database.columns import Base
from mixatlas_server.database.revisions import Revised
from mixatlas_server.remote import Kind, Remote, open_url
from mixatlas_server.secret_key import unseal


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


class ConnectionGrant(Base):
    __tablename__ = "connection_grants"

    connection_id: Mapped[UUID] = mapped_column(
        ForeignKey("connections.id", ondelete="CASCADE"), primary_key=True
    )
    project_id: Mapped[UUID] = mapped_column(
        ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True, index=True
    )

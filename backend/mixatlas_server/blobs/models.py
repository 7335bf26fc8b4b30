from datetime import datetime
from uuid import UUID

from sqlalchemy import BigInteger, false
from sqlalchemy.orm import Mapped, mapped_column

from mixatlas_server.database.columns import Base, Entity


class Blob(Entity):
    """A file that never changes. It lives while a foreign key refers to it, or it is held."""

    __tablename__ = "blobs"

    size: Mapped[int] = mapped_column(BigInteger, default=0)
    """The bytes that are stored."""
    deflated: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether its only chunk is compressed, as that of a small file is."""
    held_by_job: Mapped[UUID | None]
    """Keeps what a job has written so far, for as long as that job runs."""
    held_until: Mapped[datetime | None]
    """Keeps an upload while it arrives."""


class BlobChunk(Base):
    __tablename__ = "blob_chunks"

    # No foreign key: the sweep deletes a blob at once, then its chunks a few at a time.
    blob_id: Mapped[UUID] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]

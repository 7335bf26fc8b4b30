from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.projects.models import InProject


class SegmentationRevision(InProject):
    """The segments of an analysis after one edit. Revision 0, the suggestion, has no row."""

    __tablename__ = "segmentation_revisions"
    # Of two edits of the same revision, only the first can be stored.
    __table_args__ = (UniqueConstraint("analysis_id", "revision"),)

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"))
    revision: Mapped[int]
    segmentation: Mapped[dict[str, Any]]
    change: Mapped[str]
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))

    user: Mapped[User | None] = relationship()

    @property
    def author(self) -> str | None:
        return self.user.name if self.user else None

from typing import Any, Self
from uuid import UUID

from sqlalchemy import ForeignKey, Select, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.projects.models import InProject


class TreeRevision(InProject):
    """The tree of an analysis after one edit. Revision 0, the tree without splits, has no row."""

    __tablename__ = "tree_revisions"
    # Of two edits of the same revision, only the first can be stored.
    __table_args__ = (UniqueConstraint("analysis_id", "revision"),)

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"))
    revision: Mapped[int]
    tree: Mapped[dict[str, Any]]
    undo_to: Mapped[int | None]
    change: Mapped[str]
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))

    user: Mapped[User | None] = relationship()

    @property
    def author(self) -> str | None:
        return self.user.name if self.user else None

    @classmethod
    def newest_first(cls, analysis_id: UUID) -> Select[tuple[Self]]:
        return select(cls).filter_by(analysis_id=analysis_id).order_by(cls.revision.desc())

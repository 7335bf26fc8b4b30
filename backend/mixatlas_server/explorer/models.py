from functools import cache
from typing import Any, ClassVar, Self
from uuid import UUID

from sqlalchemy import ForeignKey, Select, UniqueConstraint, bindparam, func, select
from sqlalchemy.orm import Mapped, Session, declared_attr, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.errors import NotFound
from mixatlas_server.projects.models import InProject


class AnalysisRevision(InProject):
    """A part of an analysis after one edit. Revision 0, before any edit, has no row."""

    __abstract__ = True
    part: ClassVar[str]

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"))
    revision: Mapped[int]
    change: Mapped[str]
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))

    @declared_attr.directive
    def __table_args__(cls) -> tuple[UniqueConstraint]:
        # Of two edits of the same revision, only the first can be stored.
        return (UniqueConstraint("analysis_id", "revision"),)

    @declared_attr
    def user(cls) -> Mapped[User | None]:
        return relationship(User)

    @property
    def author(self) -> str | None:
        return self.user.name if self.user else None

    @classmethod
    def newest_first(cls, analysis_id: UUID) -> Select[Self]:
        return select(cls).filter_by(analysis_id=analysis_id).order_by(cls.revision.desc())

    @classmethod
    def latest_number(cls, db: Session, analysis_id: UUID) -> int:
        return db.connection().scalar(cls._latest_number(), {"analysis": analysis_id}) or 0

    @classmethod
    @cache  # Building the query takes longer than running it.
    def _latest_number(cls) -> Select[Any]:
        return select(func.max(cls.revision)).where(cls.analysis_id == bindparam("analysis"))

    @classmethod
    def numbered(cls, db: Session, analysis_id: UUID, revision: int) -> Self:
        row = db.scalar(select(cls).filter_by(analysis_id=analysis_id, revision=revision))
        if row is None:
            raise NotFound(f"There is no revision {revision} of the {cls.part}.")
        return row


class SegmentationRevision(AnalysisRevision):
    __tablename__ = "segmentation_revisions"
    part = "segments"

    segmentation: Mapped[dict[str, Any]]


class TreeRevision(AnalysisRevision):
    __tablename__ = "tree_revisions"
    part = "tree"

    tree: Mapped[dict[str, Any]]
    undo_to: Mapped[int | None]
    """The revision that undoing goes back to."""

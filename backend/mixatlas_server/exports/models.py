from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.analyses.models import Analysis
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject


class StoredExport(InProject):
    """The file of one recipe. It can always be written again, so deleting it loses nothing."""

    __tablename__ = "exports"
    __table_args__ = (UniqueConstraint("analysis_id", "key"),)

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"))
    key: Mapped[str]
    """A hash of the recipe."""
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    file_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    used_at: Mapped[datetime]

    analysis: Mapped[Analysis] = relationship()
    job: Mapped[Job] = relationship(lazy="joined")

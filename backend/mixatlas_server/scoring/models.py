from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.analyses.models import Analysis
from mixatlas_server.database.columns import Base
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject

PART_CODEC = "zstd"
"""Compressing a part takes less time than the database would take to store its plain text."""


class Scoring(InProject):
    """A file to score, and the result: its rows with their scores."""

    __tablename__ = "scorings"

    analysis_id: Mapped[UUID] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), index=True
    )
    filename: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    result_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    """The result's header and first batch of rows. Any further batches are its ``parts``."""
    summary: Mapped[dict[str, Any] | None]

    analysis: Mapped[Analysis] = relationship()
    parts: Mapped[list["ScoringPart"]] = relationship(order_by="ScoringPart.number", viewonly=True)
    job: Mapped[Job] = relationship(lazy="joined")
    """Read in one statement with the row, or a job could show as done without its result."""


class ScoringPart(Base):
    """A later batch of a long result, as compressed CSV. The worker that scored it stored it."""

    __tablename__ = "scoring_parts"

    scoring_id: Mapped[UUID] = mapped_column(
        ForeignKey("scorings.id", ondelete="CASCADE"), primary_key=True
    )
    number: Mapped[int] = mapped_column(primary_key=True)
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)

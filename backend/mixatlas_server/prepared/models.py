from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas.tables import Finding
from mixatlas_server.database.columns import Base, JsonOf
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject


class PreparedVersion(Base):
    """How one version of a prepared dataset was made."""

    __tablename__ = "prepared_versions"

    version_id: Mapped[UUID] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="CASCADE"), primary_key=True
    )
    sql: Mapped[str]
    """As it ran. Steps are written anew for each version, since the inputs' kinds may change."""
    input_versions: Mapped[dict[str, Any]]
    """By alias, the number of the version that was read."""
    findings: Mapped[list[Finding]] = mapped_column(JsonOf(list[Finding]))


class Preview(InProject):
    """A trial of a preparation. It is deleted after an hour."""

    __tablename__ = "previews"

    dataset_id: Mapped[UUID] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    """The first input."""
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    origin: Mapped[PreparedOrigin] = mapped_column(JsonOf(PreparedOrigin))
    result: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]

    job: Mapped[Job] = relationship(lazy="joined")

from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas.options.analysis import AnalysisOptions
from mixatlas_server.database.columns import JsonOf
from mixatlas_server.database.revisions import Revised
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject


class Analysis(InProject, Revised):
    """A request for a map, and its result. Later, only the name and `positive` option change."""

    __tablename__ = "analyses"

    name: Mapped[str]
    dataset_id: Mapped[UUID] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    version_id: Mapped[UUID] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="CASCADE"), index=True
    )
    options: Mapped[AnalysisOptions] = mapped_column(JsonOf(AnalysisOptions))
    start_from_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("analyses.id", ondelete="SET NULL"), index=True
    )
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)

    result_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    digest_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    # Copied from the result, so that a list of analyses opens no blob.
    columns: Mapped[list[str]] = mapped_column(default=list)
    n_units: Mapped[int | None]
    quality: Mapped[dict[str, Any] | None]

    evaluation_job_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("jobs.id", ondelete="SET NULL"), index=True
    )
    evaluation: Mapped[dict[str, Any] | None]

    dataset: Mapped[Dataset] = relationship()
    version: Mapped[DatasetVersion] = relationship()
    start_from: Mapped["Analysis | None"] = relationship(remote_side="Analysis.id")
    job: Mapped[Job] = relationship(foreign_keys=job_id)
    evaluation_job: Mapped[Job | None] = relationship(foreign_keys=evaluation_job_id)

    @property
    def page(self) -> str:
        return f"/analyses/{self.id}"

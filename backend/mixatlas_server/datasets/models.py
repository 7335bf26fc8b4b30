from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.database.revisions import Revised
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject


class Dataset(InProject, Revised):
    __tablename__ = "datasets"

    name: Mapped[str]

    versions: Mapped[list["DatasetVersion"]] = relationship(
        back_populates="dataset", order_by="DatasetVersion.number", passive_deletes="all"
    )

    @property
    def latest(self) -> "DatasetVersion":
        return self.versions[-1]


class DatasetVersion(InProject):
    """A file, and the table that its job read from it. Once read, it never changes."""

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"),)

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    number: Mapped[int]
    filename: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"))
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"))

    table_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"))
    n_rows: Mapped[int | None]
    n_columns: Mapped[int | None]
    target: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)

    dataset: Mapped[Dataset] = relationship(back_populates="versions")
    job: Mapped[Job] = relationship()

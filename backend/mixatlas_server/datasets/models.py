from typing import Literal
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas.options.reading import ReadOptions
from mixatlas.tables import Change
from mixatlas_server.database.columns import AnyText, JsonOf
from mixatlas_server.database.revisions import Revised
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject

Mode = Literal["replace", "append"]


class Dataset(InProject, Revised):
    __tablename__ = "datasets"

    name: Mapped[str]

    versions: Mapped[list["DatasetVersion"]] = relationship(
        back_populates="dataset", order_by="DatasetVersion.number", passive_deletes="all"
    )

    @property
    def latest(self) -> "DatasetVersion":
        return self.versions[-1]

    @property
    def current(self) -> "DatasetVersion | None":
        """The latest version that has been read."""
        return next((version for version in reversed(self.versions) if version.table_id), None)


class DatasetVersion(InProject):
    """A file, and the table that its job read from it. Once read, it never changes."""

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"),)

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    number: Mapped[int]
    filename: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"))
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"))
    mode: Mapped[Mode] = mapped_column(AnyText)
    options: Mapped[ReadOptions] = mapped_column(JsonOf(ReadOptions))
    previous: Mapped[int | None]
    """The number of the version whose decisions it is read by, and to which it may add rows."""
    rereads: Mapped[int | None]
    """The number of the version whose file it reads again."""
    choices: Mapped[list[Change]] = mapped_column(JsonOf(list[Change]), default=list)

    table_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"))
    n_rows: Mapped[int | None]
    n_columns: Mapped[int | None]
    target: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)
    changes: Mapped[list[str]] = mapped_column(default=list)

    dataset: Mapped[Dataset] = relationship(back_populates="versions")
    job: Mapped[Job] = relationship()

    @property
    def is_abandoned(self) -> bool:
        return self.job.state in ("failed", "cancelled")

from typing import Literal
from uuid import UUID

from sqlalchemy import ColumnElement, ForeignKey, UniqueConstraint, func, select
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
    latest: Mapped["DatasetVersion"] = relationship(primaryjoin=lambda: _newest(), viewonly=True)
    current: Mapped["DatasetVersion | None"] = relationship(
        primaryjoin=lambda: _newest(read=True), viewonly=True
    )
    """The latest version that has been read."""


class DatasetVersion(InProject):
    """A file, and the table that its job read from it. Once read, it never changes."""

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"),)

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    number: Mapped[int]
    filename: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    mode: Mapped[Mode] = mapped_column(AnyText)
    options: Mapped[ReadOptions] = mapped_column(JsonOf(ReadOptions))
    previous: Mapped[int | None]
    """The number of the version whose decisions it is read by, and to which it may add rows."""
    rereads: Mapped[int | None]
    """The number of the version whose file it reads again."""
    choices: Mapped[list[Change]] = mapped_column(JsonOf(list[Change]), default=list)

    table_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    n_rows: Mapped[int | None]
    n_columns: Mapped[int | None]
    target: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)
    changes: Mapped[list[str]] = mapped_column(default=list)

    dataset: Mapped[Dataset] = relationship(back_populates="versions")
    job: Mapped[Job] = relationship(lazy="joined")
    """Read in one statement with the row, or a job could show as done without its result."""

    @property
    def is_abandoned(self) -> bool:
        return self.job.state in ("failed", "cancelled")


def _newest(*, read: bool = False) -> ColumnElement[bool]:
    """Join a dataset to its last version, without loading the thousands that it may have."""
    other = DatasetVersion.__table__.alias().c
    last = select(func.max(other.number)).where(other.dataset_id == Dataset.id)
    last = last.where(other.table_id.is_not(None)) if read else last
    is_last = DatasetVersion.number == last.correlate(Dataset).scalar_subquery()
    return (DatasetVersion.dataset_id == Dataset.id) & is_last

from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ColumnElement, ForeignKey, UniqueConstraint, exists, func, select
from sqlalchemy.orm import Mapped, aliased, mapped_column, relationship

from mixatlas.options.reading import ReadOptions
from mixatlas.tables import Change
from mixatlas_server.database.columns import AnyText, Entity, JsonOf
from mixatlas_server.database.revisions import Revised
from mixatlas_server.datasets.origins import Origin
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.projects.models import InProject

Mode = Literal["replace", "append"]
Action = Literal["replace", "append", "correct", "remove", "restore", "refresh"]
UPLOADS: tuple[Action, ...] = ("replace", "append")
ABANDONED = ("failed", "cancelled")


class Dataset(InProject, Revised):
    __tablename__ = "datasets"

    name: Mapped[str]
    last_number: Mapped[int] = mapped_column(default=0)
    """The highest number that a version has had. None is given out twice."""
    origin: Mapped[Origin | None] = mapped_column(JsonOf(Origin))
    """What a refresh runs. A dataset without one has uploaded rows."""
    connection_id: Mapped[UUID | None] = mapped_column(ForeignKey("connections.id"), index=True)
    """The origin's connection, which this key keeps from being deleted."""

    latest: Mapped["DatasetVersion"] = relationship(primaryjoin=lambda: _newest(), viewonly=True)
    current: Mapped["DatasetVersion | None"] = relationship(
        primaryjoin=lambda: _newest(read=True), viewonly=True
    )
    """The latest version that has been read."""
    waiting: Mapped[list["DatasetVersion"]] = relationship(
        primaryjoin=lambda: _waiting(), order_by="DatasetVersion.number", viewonly=True
    )
    """The files that were sent, and are neither in the table nor discarded."""

    def adopt(self, origin: Origin) -> None:
        self.origin, self.connection_id = origin, getattr(origin, "connection_id", None)


class DatasetPart(Entity):
    """A file, and the typed rows that were read from it. Its rows never change.

    A part names the one before it, so a version's last part stands for its whole manifest, and
    versions share the parts with which they begin.
    """

    __tablename__ = "dataset_parts"

    dataset_id: Mapped[UUID] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    previous_id: Mapped[UUID | None] = mapped_column(ForeignKey("dataset_parts.id"), index=True)
    filename: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)
    """Also what the API calls the part's id, since it stays when the file is read again."""
    digest: Mapped[str | None]
    """The file's SHA-256, worked out when another file is first compared with it."""
    options: Mapped[ReadOptions] = mapped_column(JsonOf(ReadOptions))
    """The options that were set for this file alone."""
    table_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)
    first_row: Mapped[int]
    """Where its rows start in that table. Up to 0.2.0, one table held all of a version's parts."""
    n_rows: Mapped[int]


class DatasetVersion(InProject):
    """A change to a dataset, and the manifest that its job made. Once read, it never changes.

    A dataset's jobs run one at a time, in the order of their versions' numbers, and each applies
    its change to the newest manifest.
    """

    __tablename__ = "dataset_versions"
    __table_args__ = (UniqueConstraint("dataset_id", "number"),)

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"))
    number: Mapped[int]
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)

    # What was asked for.
    action: Mapped[Action] = mapped_column(AnyText)
    filename: Mapped[str]
    file_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    """The file to add, correct or remove, or none for a refresh. Once read, one of its own."""
    mode: Mapped[Mode] = mapped_column(AnyText)
    origin: Mapped[Origin | None] = mapped_column(JsonOf(Origin))
    """What to run in place of the dataset's origin. Once read, the one that gave its rows."""
    change: Mapped[dict[str, Any]]
    """The reading options to set, or with None to unset."""
    afresh: Mapped[bool] = mapped_column(default=False)
    duplicate: Mapped[bool] = mapped_column(default=False)
    """Whether to append the file even if the table holds it already."""
    rereads: Mapped[int | None]
    """The number of the version that it answers, corrects or restores."""
    sent_as: Mapped[int]
    """The number under which an upload first arrived, whatever answers and retries followed."""

    # Why it has not been read.
    question: Mapped[str | None]
    choices: Mapped[list[Change]] = mapped_column(JsonOf(list[Change]), default=list)
    sheets: Mapped[list[str]] = mapped_column(default=list)
    superseded: Mapped[bool] = mapped_column(default=False)
    """Whether a later version has taken its place, so that it no longer waits."""

    # The manifest.
    last_part_id: Mapped[UUID | None] = mapped_column(ForeignKey("dataset_parts.id"), index=True)
    options: Mapped[ReadOptions] = mapped_column(JsonOf(ReadOptions))
    """The dataset's settings, with the options of the version's file."""
    basis_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    """A stored table like which the first part is read, if that replaced or followed others."""
    n_rows: Mapped[int | None]
    n_columns: Mapped[int | None]
    target: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)
    changes: Mapped[list[str]] = mapped_column(default=list)

    dataset: Mapped[Dataset] = relationship()
    job: Mapped[Job] = relationship(lazy="joined")
    """Read in one statement with the row, or a job could show as done without its result."""

    @property
    def is_abandoned(self) -> bool:
        return self.job.state in ABANDONED


def follows_an_active_version() -> ColumnElement[bool]:
    """Tell of a job whether it must wait for that of an earlier version of its dataset."""
    own, earlier, other = aliased(DatasetVersion), aliased(DatasetVersion), aliased(Job)
    return exists().where(
        own.job_id == Job.id,
        other.state.in_(ACTIVE),
        earlier.job_id == other.id,
        earlier.dataset_id == own.dataset_id,
        earlier.number < own.number,
    )


def _newest(*, read: bool = False) -> ColumnElement[bool]:
    """Join a dataset to its last version, without loading the thousands that it may have."""
    other = DatasetVersion.__table__.alias().c
    last = select(func.max(other.number)).where(other.dataset_id == Dataset.id)
    last = last.where(other.last_part_id.is_not(None)) if read else last
    is_last = DatasetVersion.number == last.correlate(Dataset).scalar_subquery()
    return (DatasetVersion.dataset_id == Dataset.id) & is_last


def _waiting() -> ColumnElement[bool]:
    return (
        (DatasetVersion.dataset_id == Dataset.id)
        & DatasetVersion.last_part_id.is_(None)
        & DatasetVersion.action.in_(UPLOADS)
        & DatasetVersion.superseded.is_(False)
    )

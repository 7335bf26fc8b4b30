"""Add datasets and versions. Each takes effect at the caller's commit."""

from typing import Any
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas.options.reading import BY_COLUMN, ReadOptions
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.models import Dataset, DatasetVersion, Mode
from mixatlas_server.datasets.schemas import Reread
from mixatlas_server.errors import NotFound
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.projects.models import Project

READ = JobKind("read", lane="quick")

_ANOTHER_TABLE = ("format", "sheet", "transpose")
"""The options that take another table from the file, to which no earlier decision applies."""
_OTHER_NAMES = (*_ANOTHER_TABLE, "encoding", "separator", "skip_rows", "header_rows")
"""The options that may rename the columns, and so void what was set by column."""


def create_dataset(
    db: Session,
    user: User,
    project: Project,
    name: str,
    filename: str,
    file_id: UUID,
    options: ReadOptions,
    target: str | None = None,
) -> DatasetVersion:
    """Add a dataset and queue the reading of its first version."""
    dataset = Dataset(project_id=project.id, name=name)
    record(db, user, f"added the dataset “{name}”", dataset)
    return _add_version(
        db,
        user,
        dataset,
        filename=filename,
        file_id=file_id,
        mode="replace",
        options=options,
        target=target,
    )


def add_file(
    db: Session,
    user: User,
    dataset: Dataset,
    filename: str,
    file_id: UUID,
    mode: Mode,
    options: ReadOptions,
) -> DatasetVersion:
    """Queue a file that replaces the dataset's rows or follows them."""
    _lock(db, dataset)
    did = "appended rows to" if mode == "append" else "replaced the rows of"
    record(db, user, f"{did} “{dataset.name}”", dataset)
    return _add_version(
        db,
        user,
        dataset,
        filename=filename,
        file_id=file_id,
        mode=mode,
        options=options,
        previous=dataset.latest.number,
        target=(dataset.current or dataset.latest).target,
    )


def reread(db: Session, user: User, dataset: Dataset, request: Reread) -> DatasetVersion:
    """Queue another reading of a version's file."""
    _lock(db, dataset)
    source = (
        _default_source(dataset)
        if request.version is None
        else find_version(db, dataset, request.version)
    )
    change = request.options.model_dump(exclude_unset=True)
    options = ReadOptions() if request.afresh else source.options
    altered = {name for name, value in change.items() if value != getattr(options, name)}
    if altered.intersection(_OTHER_NAMES):
        options = options.changed(dict.fromkeys(BY_COLUMN))
    stands_alone = source.mode == "replace" and (
        request.afresh or altered.intersection(_ANOTHER_TABLE)
    )
    record(db, user, f"changed how “{dataset.name}” is read", dataset)
    return _add_version(
        db,
        user,
        dataset,
        options=options.changed(change),
        previous=None if stands_alone else source.previous,
        rereads=source.number,
        filename=source.filename,
        file_id=source.file_id,
        mode=source.mode,
        target=source.target,
    )


def find_version(db: Session, dataset: Dataset, number: int | None) -> DatasetVersion:
    """Return a version by its number, or else the latest one that has been read, if any has."""
    if number is None:
        return dataset.current or dataset.latest
    if not 1 <= number <= dataset.latest.number:
        raise NotFound(f"“{dataset.name}” has no version {number}.")
    return db.scalars(select(DatasetVersion).filter_by(dataset_id=dataset.id, number=number)).one()


def _default_source(dataset: Dataset) -> DatasetVersion:
    """Take the latest version, unless it is a failed change that would only fail again."""
    latest, current = dataset.latest, dataset.current
    is_dead_end = latest.is_abandoned and not latest.choices
    return current if is_dead_end and current and current.file_id == latest.file_id else latest


def _lock(db: Session, dataset: Dataset) -> None:
    """Make simultaneous requests take turns, so that each version follows the one before."""
    if not lock(db, Dataset, dataset.id):
        raise NotFound("The dataset has been deleted.")
    db.expire(dataset, ["latest", "current"])


def _add_version(db: Session, user: User, dataset: Dataset, **fields: Any) -> DatasetVersion:
    number = dataset.latest.number + 1 if dataset.latest else 1
    version = DatasetVersion(
        project_id=dataset.project_id, dataset=dataset, number=number, **fields
    )
    title, page = f"Read {version.filename}", f"/datasets/{dataset.id}"
    version.job = enqueue(db, READ, version, title=title, user_id=user.id, page=page)
    db.add(version)
    return version

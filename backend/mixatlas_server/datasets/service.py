"""Ask for changes to datasets. Each is a version with a job, and takes effect at the commit."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from mixatlas.options.reading import ReadOptions
from mixatlas.tables.scopes import changed_file
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.manifests import parts_of
from mixatlas_server.datasets.models import (
    UPLOADS,
    Action,
    Dataset,
    DatasetPart,
    DatasetVersion,
    Mode,
)
from mixatlas_server.datasets.schemas import Reread
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.jobs.models import Job
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.projects.models import Project

READ = JobKind("read", lane="quick")
_FETCH = JobKind(READ.name, lane="fetch")
"""The same job in the fetch lane, so that a slow source delays no upload."""

_TITLES: dict[Action, str] = {
    "replace": "Read {file}",
    "append": "Append {file} to {dataset}",
    "correct": "Read {dataset} another way",
    "remove": "Remove {file} from {dataset}",
    "restore": "Restore version {number} of {dataset}",
    "refresh": "Refresh {dataset}",
}


def new_dataset(db: Session, user: User, project: Project, name: str) -> Dataset:
    """Return a dataset that is added with its first version."""
    dataset = Dataset(project_id=project.id, name=name, last_number=0)
    record(db, user, f"added the dataset “{name}”", dataset)
    return dataset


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
    dataset = new_dataset(db, user, project, name)
    file = {"filename": filename, "file_id": file_id, "mode": "replace"}
    return add_version(db, user, dataset, "replace", options.stated(), target=target, **file)


def add_file(
    db: Session,
    user: User,
    dataset: Dataset,
    filename: str,
    file_id: UUID,
    mode: Mode,
    options: ReadOptions,
    duplicate: bool = False,
) -> DatasetVersion:
    """Queue a file that replaces the dataset's rows or follows them."""
    take_turn(db, dataset)
    if dataset.origin:
        raise Conflict(f"“{dataset.name}” takes no files: its rows come by a refresh.")
    if mode == "append":
        refuse_to_pass_a_replacement(db, dataset, Job.state == "failed")
    file = {"filename": filename, "file_id": file_id, "mode": mode, "duplicate": duplicate}
    return add_version(db, user, dataset, mode, options.stated(), **file)


def reread(db: Session, user: User, dataset: Dataset, request: Reread) -> DatasetVersion:
    """Queue an answer for a file that waits, a correction of the newest rows, or a restore."""
    take_turn(db, dataset)
    change = request.options.model_dump(exclude_unset=True)
    if request.part:
        part = find_part(db, dataset.current, request.part)
        file = _file_of(part, "append" if part.previous_id else "replace")
        return add_version(db, user, dataset, "correct", change, afresh=request.afresh, **file)

    source = _source(db, dataset, request.version, change)
    if source.superseded:
        source = _last_attempt(db, source)
        if not source.is_abandoned and change.items() <= source.change.items():
            return source  # This repeats the last answer, as after a double click.
        _require_waiting(source)
    action: Action = "correct"
    fields = _file_of(source, source.mode) | {"rereads": source.number, "afresh": request.afresh}
    if source.is_abandoned and source.action in (*UPLOADS, "correct", "refresh"):
        action, source.superseded = source.action, True
        fields |= {"sent_as": source.sent_as, "duplicate": source.duplicate}
        fields |= {"origin": source.origin}
        fields |= {"target": source.target, "afresh": request.afresh or source.afresh}
        if not request.afresh:
            both = changed_file(ReadOptions(**source.change), change)
            change = both.model_dump(include={*source.change, *change})
    elif source.last_part_id and request.version and not change and not request.afresh:
        action = "restore"
    return add_version(db, user, dataset, action, change, **fields)


def remove_part(db: Session, user: User, dataset: Dataset, part_id: UUID) -> DatasetVersion:
    """Queue a version without one file's rows."""
    take_turn(db, dataset)
    part = find_part(db, dataset.current, part_id)
    if len(parts_of(db, dataset.current)) == 1:
        raise Conflict(only_file(part))
    return add_version(db, user, dataset, "remove", {}, **_file_of(part, "append"))


def only_file(part: DatasetPart) -> str:
    return f"“{part.filename}” is the only file. Replace it, or delete the dataset."


def prepare_retry(db: Session, job: Job) -> None:
    """Put a version that is tried again behind all others, since it will build on their rows."""
    version = db.get(DatasetVersion, job.subject_id)
    if version is None:
        raise Conflict("The version that this job reads has been deleted.")
    take_turn(db, version.dataset)
    if version.is_abandoned:
        _require_waiting(version)
        version.question, version.choices = None, []
        if version.number < version.dataset.last_number:
            version.number = version.dataset.last_number = version.dataset.last_number + 1


def refuse_to_pass_a_replacement(
    db: Session, dataset: Dataset, *conditions: ColumnElement[bool]
) -> None:
    """Refuse to append while a file that should replace the rows waits.

    The new rows were meant to follow that file, and would go when it is read.
    """
    waiting = select(DatasetVersion.filename).join(DatasetVersion.job).where(*conditions)
    waiting = waiting.where(
        DatasetVersion.dataset_id == dataset.id,
        DatasetVersion.action == "replace",
        DatasetVersion.last_part_id.is_(None),
        ~DatasetVersion.superseded,
    )
    if filename := db.scalar(waiting.limit(1)):
        raise Conflict(
            f"“{filename}” was sent to replace the rows of “{dataset.name}”, and could not be "
            "read. Settle or discard it first, so that these rows follow the right table."
        )


def find_version(db: Session, dataset: Dataset, number: int | None) -> DatasetVersion:
    """Return a version by its number, or else the latest one that has been read, if any has."""
    if number is None:
        return dataset.current or dataset.latest
    query = select(DatasetVersion).filter_by(dataset_id=dataset.id, number=number)
    if version := db.scalar(query) if 1 <= number <= dataset.last_number else None:
        return version
    raise NotFound(f"“{dataset.name}” has no version {number}.")


def find_part(db: Session, version: DatasetVersion | None, part_id: UUID | None) -> DatasetPart:
    for part in parts_of(db, version):
        if part.file_id == part_id:
            return part
    raise NotFound("That file is not part of the table. Someone may have removed or replaced it.")


def take_turn(db: Session, dataset: Dataset) -> None:
    """Lock the dataset until the commit, and expire rows that another request may have changed."""
    if not lock(db, Dataset, dataset.id):
        raise NotFound("The dataset has been deleted.")
    for row in list(db):
        if isinstance(row, Dataset | DatasetVersion | Job):
            db.expire(row)


def _source(
    db: Session, dataset: Dataset, number: int | None, change: dict[str, Any]
) -> DatasetVersion:
    """Return the version that a request names, or else the one that it must mean."""
    if number is not None:
        return find_version(db, dataset, number)
    for version in dataset.waiting:
        if any(choice.options == change for choice in version.choices):
            return version
    latest, current = dataset.latest, dataset.current
    is_dead_end = latest.is_abandoned and latest.action not in UPLOADS and not latest.choices
    return current if current and (is_dead_end or latest.superseded) else latest


def _last_attempt(db: Session, version: DatasetVersion) -> DatasetVersion:
    attempts = select(DatasetVersion).filter_by(
        dataset_id=version.dataset_id, sent_as=version.sent_as
    )
    return db.scalars(attempts.order_by(DatasetVersion.number.desc()).limit(1)).one()


def _require_waiting(version: DatasetVersion) -> None:
    if version.superseded or not version.is_abandoned:
        raise Conflict(no_longer_waits(version))


def no_longer_waits(version: DatasetVersion) -> str:
    return f"“{version.filename}” no longer waits: a later version has taken its place."


def _file_of(holder: DatasetVersion | DatasetPart, mode: Mode) -> dict[str, Any]:
    return {"filename": holder.filename, "file_id": holder.file_id, "mode": mode}


def add_version(
    db: Session,
    user: User | None,
    dataset: Dataset,
    action: Action,
    change: dict[str, Any],
    **fields: Any,
) -> DatasetVersion:
    dataset.last_number += 1
    version = DatasetVersion(
        project_id=dataset.project_id,
        dataset=dataset,
        number=dataset.last_number,
        action=action,
        change=change,
        options=ReadOptions(**change),
        **{"sent_as": dataset.last_number} | fields,
    )
    title = _TITLES[action].format(
        file=version.filename, dataset=dataset.name, number=version.rereads
    )
    page = f"/datasets/{dataset.id}"
    kind = _FETCH if action == "refresh" and dataset.connection_id else READ
    user_id = user.id if user else None
    version.job = enqueue(db, kind, version, title=title, user_id=user_id, page=page)
    db.add(version)
    return version

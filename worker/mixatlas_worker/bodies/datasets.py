"""Read a version's file, by the decisions of the version before and after its rows."""

from contextlib import suppress
from typing import Any

from mixatlas.errors import MixatlasError
from mixatlas.options.reading import BY_COLUMN, merge
from mixatlas.progress import Progress, silent
from mixatlas.tables import AmbiguityError, Reading, Table, append, read_table, schema_changes
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import kinds_of, load_reading, load_table
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext

_OF_VALUES = {*BY_COLUMN, "missing", "stand_ins", "unify_case"}
"""The options that bear on the earlier rows of an appended version too."""


def read_version(job: JobContext) -> None:
    version = job.subject(DatasetVersion)
    job.progress("Reading the file", 0.0)
    try:
        table = _read(version, lambda done: job.progress("Reading the file", 0.8 * done))
    except AmbiguityError as error:
        # Not a result, and the same in every attempt, so it need not wait for the job's end.
        version.choices = list(error.changes)
        job.db.commit()
        raise
    earlier = version.dataset.versions[: version.number - 1]
    before = next((other for other in reversed(earlier) if other.table_id), None)
    changes = (
        schema_changes(load_reading(before), table.reading) if before and table.reading else []
    )
    job.progress("Storing the table", 0.8)
    table_id = job.store(table.save)
    with job.finish():
        version.table_id = table_id
        version.n_rows, version.n_columns = table.frame.shape
        version.target = table.target or (version.target if version.target in table.kinds else None)
        version.notes, version.changes, version.choices = table.notes, changes, []


def _read(version: DatasetVersion, progress: Progress = silent) -> Table:
    """Read a version's file, after the rows of the versions that it is appended to."""
    table, earlier = _rows_before(version)
    for other, change in reversed(earlier):
        try:
            table = _read_part(other, change, table, silent)
        except MixatlasError:
            # A version that was still waiting will fail by itself, and is left out here.
            if other.table_id:
                raise
    return _read_part(version, {}, table, progress)


def _rows_before(
    version: DatasetVersion,
) -> tuple[Table | None, list[tuple[DatasetVersion, dict[str, Any]]]]:
    """Return the stored table to append to, if any, and the versions to read again after it.

    Those come newest first, each with the options that later versions impose on it. A version is
    read again if there are any, or if its own job has not yet ended.
    """
    to_read: list[tuple[DatasetVersion, dict[str, Any]]] = []
    change: dict[str, Any] = {}
    while version.mode == "append" and (previous := _previous(version)):
        change = merge(version.options.model_dump(include=_OF_VALUES, exclude_none=True), change)
        if previous.table_id and not change:
            return load_table(previous), to_read
        to_read.append((previous, change))
        version = previous
    return None, to_read


def _read_part(
    version: DatasetVersion, change: dict[str, Any], base: Table | None, progress: Progress
) -> Table:
    if change and version.table_id:
        known = kinds_of(version)
        change = change | {
            option: {name: value for name, value in change[option].items() if name in known}
            for option in change.keys() & BY_COLUMN
        }
    table = read_table(
        open_blob(version.file_id),
        version.options.changed(change),
        filename=version.filename,
        like=base.reading if base else _earlier_reading(version),
        limits=settings().limits,
        progress=progress,
    )
    return append(base, table, settings().limits) if base else table


def _previous(version: DatasetVersion) -> DatasetVersion | None:
    """Return the version to build on: the last one before it that has not failed."""
    earlier = version.dataset.versions[: version.previous or 0]
    return next((other for other in reversed(earlier) if not other.is_abandoned), None)


def _earlier_reading(version: DatasetVersion) -> Reading | None:
    previous = _previous(version)
    while previous and not previous.table_id:
        with suppress(MixatlasError):
            return _read(previous).reading
        previous = _previous(previous)
    return load_reading(previous) if previous else None

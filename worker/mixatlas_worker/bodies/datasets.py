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
        table = _read(version, {}, lambda done: job.progress("Reading the file", 0.8 * done))
    except AmbiguityError as error:
        # Not a result, and the same in every attempt, so it need not wait for the job's end.
        version.choices = list(error.changes)
        job.db.commit()
        raise
    before = next(
        (v for v in version.dataset.versions[: version.number - 1][::-1] if v.table_id), None
    )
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


def _read(version: DatasetVersion, change: dict[str, Any], progress: Progress = silent) -> Table:
    """Read a version's file, and again those that it follows if ``change`` or its options ask."""
    parts = [(version, change)]
    base = None
    while version.mode == "append" and (previous := _previous(version)) and base is None:
        change = merge(version.options.model_dump(include=_OF_VALUES, exclude_none=True), change)
        version = previous
        if previous.table_id and not change:
            base = load_table(previous)
        else:
            parts.append((previous, change))
    for part, change in reversed(parts):
        try:
            base = _read_part(part, change, base, progress if part is parts[0][0] else silent)
        except MixatlasError:
            # A version that was still waiting will fail by itself, and this one follows the last.
            if part.table_id or part is parts[0][0]:
                raise
    assert base is not None
    return base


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
            return _read(previous, {}).reading
        previous = _previous(previous)
    return load_reading(previous) if previous else None

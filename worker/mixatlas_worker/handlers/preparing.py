"""Run a prepared dataset's steps or SQL, for a new version or for a preview."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from itertools import chain
from uuid import UUID

import pyarrow as pa
from sqlalchemy.orm import Session

from mixatlas._core.wording import count, some_names
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.options.reading import BY_COLUMN
from mixatlas.preparing.running import Result, running
from mixatlas.tables import Reading, read_table
from mixatlas_server.datasets.contents import load_reading, load_table, with_kinds
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.datasets.service import take_turn
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.prepared import following
from mixatlas_server.prepared.graph import graph_of, refuse_a_cycle
from mixatlas_server.prepared.models import PreparedVersion, Preview
from mixatlas_server.prepared.schemas import PreviewResult
from mixatlas_server.remote.parquet import write_parquet
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.origins import Order, Produced
from mixatlas_worker.handlers.part_files import NewFile

_SHOWN_ROWS, _SHOWN_COLUMNS = 20, 50

Versions = dict[str, DatasetVersion]
"""The inputs' versions, by alias."""


def prepare_version(job: JobContext, order: Order) -> Produced:
    version, origin = order.version, order.origin
    assert isinstance(origin, PreparedOrigin)
    _wait_for_inputs(job, version, origin)
    versions = _newest(job.db, version.project_id, origin)
    newest = version.dataset.current
    with _running(job, origin, versions) as result:
        if newest and not order.is_edit:
            _check_columns(load_reading(newest), result.names)
        file_id = job.store(
            lambda file: write_parquet(
                _stamped(result),
                file,
                settings().limits,
                lambda n_rows: job.progress(f"Prepared {count(n_rows, 'row')}", 0.3),
            )
        )

    def publish(db: Session) -> None:
        numbers = {alias: each.number for alias, each in versions.items()}
        run = {"sql": result.sql, "input_versions": numbers, "findings": result.findings}
        db.add(PreparedVersion(version_id=version.id, **run))
        version.notes = [*(finding.text for finding in result.findings), *version.notes]

    like = _with_earlier_rules(result, newest, order.is_edit) if newest else result.like
    return Produced([NewFile("prepared.parquet", file_id)], like=like, publish=publish)


def make_preview(job: JobContext) -> None:
    preview = job.subject(Preview)
    shown, error = None, None
    try:
        versions = _newest(job.db, preview.project_id, preview.origin)
        with _running(job, preview.origin, versions) as result:
            shown = _first_rows(result).model_dump(mode="json")
    except MixatlasError as refusal:
        # A draft's error is the preview's result, so the job itself succeeds.
        error = str(refusal)
    with job.finish():
        preview.result, preview.error = shown, error


def _wait_for_inputs(job: JobContext, version: DatasetVersion, origin: PreparedOrigin) -> None:
    # Check again: a retry or a simultaneous edit bypasses the check in the request.
    if version.origin:
        refuse_a_cycle(graph_of(job.db, version.project_id), version.dataset, origin)
    if following.refreshes_inputs(version):
        job.wait_for("inputs", lambda db: following.refresh_inputs(db, version, origin))
    else:
        with suppress(Conflict):  # An input whose new version fails still has its last good one.
            job.wait_for("inputs", lambda db: following.active_jobs(db, origin.inputs.values()))
    # An input's job may be about to commit new rows, counting on this job to read them. Wait for
    # that commit.
    take_turn(job.db, version.dataset)
    job.db.commit()


def _newest(db: Session, project_id: UUID, origin: PreparedOrigin) -> Versions:
    versions = {}
    for alias, dataset_id in origin.inputs.items():
        dataset = db.get(Dataset, dataset_id)
        if dataset is None or dataset.project_id != project_id:
            raise NotFound(f"The input {alias!r} has been deleted.")
        if dataset.current is None:
            raise Conflict(f"“{dataset.name}” has no rows yet: {dataset.latest.job.why_no_result}")
        versions[alias] = dataset.current
    return versions


def _running(
    job: JobContext, origin: PreparedOrigin, versions: Versions
) -> AbstractContextManager[Result]:
    tables = {alias: load_table(version) for alias, version in versions.items()}
    job.progress("Running the query", 0.1)
    # Give DuckDB half of the memory. The rest is for the result, and for what DuckDB does not
    # count.
    memory_bytes = settings().max_job_bytes // 2
    return running(tables, origin.sql or origin.steps or [], settings().limits, memory_bytes)


def _check_columns(before: Reading, names: list[str]) -> None:
    present = set(names)
    if gone := [name for name in before.written if name not in present]:
        raise ColumnError(
            f"The result has changed in shape: it lacks {some_names(gone)}. If that is meant, edit "
            "the preparation and save it."
        )


def _stamped(result: Result) -> Iterator[pa.RecordBatch]:
    """Mark the rows with their columns' rules. An equal file is not read again, but a correction
    of an input, such as another order of categories, may leave every cell as it was."""
    stamp = {"rules": hashlib.sha256(result.like.model_dump_json().encode()).hexdigest()}
    return (batch.replace_schema_metadata(stamp) for batch in result.batches)


def _with_earlier_rules(result: Result, newest: DatasetVersion, is_edit: bool) -> Reading:
    """Let a column keep a kind that someone set for it, and a computed one the kind that it had."""
    corrected = {name for option in BY_COLUMN for name in getattr(newest.options, option) or ()}
    present, known = set(result.names), result.like.columns
    earlier = {
        name: rule
        for name, rule in load_reading(newest).columns.items()
        if (rule.source or name) in present
        and (name in corrected or not (is_edit or name in known))
    }
    return Reading(columns=known | earlier)


def _first_rows(result: Result) -> PreviewResult:
    """Count all the rows, and read the first batch as a table."""
    first = next(result.batches)
    n_rows = sum(batch.num_rows for batch in chain([first], result.batches))
    names = result.names[:_SHOWN_COLUMNS]
    like = result.like.only(name for name in names if name in result.like.columns)
    table = read_table(pa.table(first.select(names)), like=like, limits=settings().limits)
    return PreviewResult(
        columns=with_kinds(table.kinds.items()),
        rows=table.preview(slice(_SHOWN_ROWS), slice(None)),
        n_rows=n_rows,
        n_columns=len(result.names),
        findings=result.findings,
    )

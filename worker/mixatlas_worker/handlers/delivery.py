"""The end of a run: score the rows, see who moved, and write the rows to the destination."""

from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.retraining.checkup import what_is_missing
from mixatlas.retraining.movement import (
    Members,
    segment_sizes,
    who_moved,
)
from mixatlas.retraining.report import Movement
from mixatlas.scoring.model import Model
from mixatlas.tables import Table
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import kinds_of, load_table
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.service import Edits, explorer_at, model_at, model_of
from mixatlas_server.schedules.destination import Outlet
from mixatlas_server.schedules.models import Run, Scored
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.scoring import scored_batches
from mixatlas_worker.handlers.spool import Spool, keys_of, types_at_source


@dataclass(frozen=True)
class Delivered:
    """What a run has scored and written, to be recorded in the commit that ends its job."""

    analysis_id: UUID
    edits: Edits
    scored: Scored
    movement: Movement | None
    members_id: UUID | None
    changes_id: UUID | None

    def record(self, run: Run) -> None:
        run.scored, run.movement, run.changes_id = self.scored, self.movement, self.changes_id
        schedule = run.schedule
        schedule.scored_version_id, schedule.members_id = run.version_id, self.members_id
        schedule.seen_analysis_id, schedule.seen_edits = self.analysis_id, sum(self.edits)


@dataclass(frozen=True)
class Withheld:
    """Why a run's rows were not written to the destination."""

    reason: str

    def record(self, run: Run) -> None:
        run.withheld, run.suspect = self.reason, True


def deliver_by_current_map(job: JobContext, run: Run, start: float) -> Delivered | Withheld:
    """Score and write the run's rows, unless part of the table seems to be missing."""
    analysis = run.schedule.analysis
    current, table = explorer_at(job.db, analysis), load_table(run.version)
    earlier = None if job.params.get("anyway") else _last_accepted(run)
    if missing := what_is_missing(current, table, load_table(earlier) if earlier else None):
        return Withheld(" ".join(missing))
    edits = Edits.latest(job.db, analysis)
    return deliver(job, run, analysis, model_at(job.db, analysis, edits), edits, start)


def _last_accepted(run: Run) -> DatasetVersion | None:
    """Return the version to measure the run's against, unless that has been accepted itself.

    It is the last to be scored, or a later one that the map was retrained on. A map that only
    scores may well be meant for a much shorter table than it was made from.
    """
    schedule, mapped = run.schedule, run.schedule.analysis.version
    accepted = filter(None, [schedule.scored_version, mapped if schedule.retrain else None])
    newest = max(accepted, key=lambda version: version.number, default=run.version)
    return None if run.version_id in (newest.id, mapped.id) else newest


def deliver(
    job: JobContext, run: Run, analysis: Analysis, model: Model, edits: Edits, start: float
) -> Delivered:
    """Score the run's version with an analysis's ``model``. The job's progress is at ``start``.

    Writing comes last, so that nothing else can fail the run once the destination has changed. The
    scores wait in a temporary file, which keeps the other database's transaction short.
    """
    key, version = run.schedule.key, run.version
    outlet = Outlet.of(job.db, run.schedule)
    n_rows, middle = version.n_rows or 0, (start + 1) / 2
    with TemporaryFile() as file:
        spool, parts, done = Spool(file, key), [], 0
        job.progress("Scoring the rows", start)
        for rows, scores in scored_batches(job, model, version):
            parts.append(_placed(rows, scores, key))
            if outlet:
                spool.add(rows, scores)
            done += rows.n_rows
            job.progress("Scoring the rows", start + (middle - start) * done / n_rows)
        placed = pa.concat_tables(parts)
        members = None if key is None else _members(placed, key, model)
        by_row = segment_sizes(placed["segment"].to_numpy(), model.segmentation)
        scored = Scored(
            rows=n_rows,
            analysis_name=analysis.name,
            sizes=members.sizes if members else by_row,
            written_to=outlet and outlet.place,
        )
        compared = _compare(job, run, members) if members else (None, None, None)
        if outlet:
            schema = spool.typed(types_at_source(job.db, version))
            job.progress(f"Writing to “{outlet.place}”", middle)
            confirm = partial(_confirm, job)
            outlet.write(schema, spool.batches(schema), confirm, settings().max_source_seconds)
    return Delivered(analysis.id, edits, scored, *compared)


def _placed(rows: Table, scores: pd.DataFrame, key: str | None) -> pa.Table:
    keys = {} if key is None else {"key": pa.array(keys_of(rows, key))}
    return pa.table({**keys, "segment": scores["segment"].to_numpy(np.int32)})


def _members(placed: pa.Table, key: str, model: Model) -> Members:
    return Members.of(key, placed["key"], placed["segment"].to_numpy(), model.segmentation)


def _compare(
    job: JobContext, run: Run, members: Members
) -> tuple[Movement | None, UUID, UUID | None]:
    """Store the members, and who moved since the last scoring. Return the summary and the blobs."""
    members_id = job.store(members.save)
    earlier = run.schedule.members_id and Members.load(open_blob(run.schedule.members_id))
    if not earlier or earlier.key != members.key:
        earlier = _own_members(job, run.schedule.analysis, members.key)
    if earlier is None:
        return None, members_id, None
    summary, changes = who_moved(earlier, members)
    table = pa.Table.from_pandas(changes, preserve_index=False)
    return summary, members_id, job.store(partial(pq.write_table, table, compression="zstd"))


def _own_members(job: JobContext, analysis: Analysis, key: str) -> Members | None:
    """Return what a first run compares with: the rows that the map was made from."""
    if key not in kinds_of(analysis.version):
        return None
    model = model_of(job.db, analysis)
    batches = scored_batches(job, model, analysis.version)
    return _members(pa.concat_tables(_placed(*batch, key) for batch in batches), key, model)


def _confirm(job: JobContext) -> None:
    if not job.holds_lease():
        raise Conflict("The run was stopped before its rows were written.")

"""The end of a run: score the rows, see who moved, and write the rows to the destination."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO, cast
from uuid import UUID

import numpy as np
import pandas as pd

from mixatlas._core.progress import span
from mixatlas.retraining.checkup import what_is_missing
from mixatlas.retraining.movement import segment_sizes
from mixatlas.retraining.report import Movement, SegmentSize
from mixatlas.retraining.rosters import Roster, write_roster
from mixatlas.scoring.model import Model
from mixatlas.segments import Explorer, Segmentation
from mixatlas.tables import Table
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.blobs.files import BlobWriter, open_blob
from mixatlas_server.datasets.contents import kinds_of, load_table
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.service import Edits, explorer_at, model_at
from mixatlas_server.schedules.destination import Outlet
from mixatlas_server.schedules.models import Run, Scored
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.scoring import scored_batches
from mixatlas_worker.handlers.spool import Spool, keys_of, types_at_source

Batches = Iterator[tuple[Table, np.ndarray]]
"""A table's rows, a batch at a time, with the id of each row's segment."""


@dataclass(frozen=True)
class Delivered:
    """What a run has scored and written, to be recorded in the commit that ends its job."""

    analysis_id: UUID
    edits: Edits
    scored: Scored
    members_id: UUID | None
    """The roster of the keys, for the next run to compare with."""
    movement: Movement | None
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
    before, fetched = load_table(earlier) if earlier else None, run.version.origin is not None
    if missing := what_is_missing(current, table, before, fetched=fetched):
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
    scoring = span(partial(job.progress, "Scoring the rows"), start, middle)
    with TemporaryFile() as file:
        spool = Spool(file, key)

        def batches() -> Batches:
            scoring(done := 0)
            for rows, scores in scored_batches(job, model, version):
                if outlet:
                    spool.add(rows, scores)
                yield rows, scores["segment"].to_numpy()
                scoring((done := done + rows.n_rows) / n_rows)

        members_id = movement = changes_id = None
        if key is None:
            sizes = _rows_by_segment(batches(), model.segmentation)
        else:
            placed = _keyed(batches(), key)
            members_id = job.store(
                lambda f: write_roster(f, key, placed, n_rows, model.segmentation)
            )
            job.progress("Finding who moved", middle)
            roster = Roster(open_blob(members_id))
            sizes, (movement, changes_id) = roster.sizes, _compare(job, run, roster)
        if outlet:
            schema = spool.typed(types_at_source(job.db, version))
            job.progress(f"Writing to “{outlet.place}”", middle)
            confirm = partial(_confirm, job)
            outlet.write(schema, spool.batches(schema), confirm, settings().max_source_seconds)
    place = outlet and outlet.place
    scored = Scored(rows=n_rows, analysis_name=analysis.name, sizes=sizes, written_to=place)
    return Delivered(analysis.id, edits, scored, members_id, movement, changes_id)


def _rows_by_segment(batches: Batches, segmentation: Segmentation) -> list[SegmentSize]:
    counts = np.zeros(segmentation.next_id, int)
    for _, segments in batches:
        counts += np.bincount(segments, minlength=len(counts))
    return segment_sizes(counts, segmentation)


def _keyed(batches: Batches, key: str) -> Iterator[tuple[pd.Series, np.ndarray]]:
    return ((keys_of(rows, key), segments) for rows, segments in batches)


def _compare(job: JobContext, run: Run, roster: Roster) -> tuple[Movement | None, UUID | None]:
    """Store who moved since the last scoring. Return the summary and the blob of the changes."""
    if (earlier := _earlier_roster(job, run, roster.key)) is None:
        return None, None
    changes = BlobWriter(job.id)
    return roster.write_moves_since(earlier, cast(BinaryIO, changes)), changes.finish()


def _earlier_roster(job: JobContext, run: Run, key: str) -> Roster | None:
    """Return the last scoring's roster or, the first time with this key, the map's own."""
    last_id, analysis = run.schedule.members_id, run.schedule.analysis
    if last_id and (last := Roster(open_blob(last_id))).key == key:
        return last
    if key not in kinds_of(analysis.version):
        return None
    explorer = explorer_at(job.db, analysis)
    placed, n_rows = _keyed(_as_mapped(explorer, key), key), explorer.analysis.n_rows
    own_id = job.store(lambda file: write_roster(file, key, placed, n_rows, explorer.segmentation))
    return Roster(open_blob(own_id))


def _as_mapped(explorer: Explorer, key: str) -> Batches:
    """Yield the keys of the map's own rows. Their units are stored, so nothing is scored."""
    segment_of_unit, start = np.array(explorer.segmentation.units), 0
    for rows in explorer.table.batches([key]):
        yield rows, segment_of_unit[explorer.result("units", slice(start, start + rows.n_rows))]
        start += rows.n_rows


def _confirm(job: JobContext) -> None:
    if not job.holds_lease():
        raise Conflict("The run was stopped before its rows were written.")

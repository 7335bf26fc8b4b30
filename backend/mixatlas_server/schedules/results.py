"""What a schedule hands on: its newest scored rows, who moved, segment sizes, and notices."""

from functools import partial
from typing import Annotated, BinaryIO, ClassVar
from uuid import UUID
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow.parquet as pq
from fastapi import Query, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas._core.progress import Progress
from mixatlas.figures.sizes import sizes_over_time
from mixatlas.reports.export import beside
from mixatlas.reports.export.delimited import csv_chunks
from mixatlas.retraining.checkup import require_columns
from mixatlas.retraining.movement import Change
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.connections.asking import ask
from mixatlas_server.datasets.contents import require_read, table_by_id
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.service import Edits, model_at
from mixatlas_server.exports.recipes import Recipe
from mixatlas_server.exports.service import Export, scored_cells_of
from mixatlas_server.schedules import notices
from mixatlas_server.schedules.endpoints import ScheduleAccess
from mixatlas_server.schedules.models import Run
from mixatlas_server.schedules.runs import MAX_CHARTED, RunAccess
from mixatlas_server.schedules.schemas import NoticeTests, SizeHistory, SizesAt
from mixatlas_server.web.downloads import CSV, Bom, csv_download, gives
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.turns import file_turns

router = Router(tags=["schedules"])


class NewestRows(Recipe):
    stage: ClassVar = "Scoring the rows"

    last_part_id: UUID
    edits: Edits
    positive: str | None
    """The class that the reasons are about."""

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        model, table = model_at(db, analysis, self.edits), table_by_id(self.last_part_id)
        require_columns(load_result(analysis).som, table)
        done = 0
        for rows in table.batches():
            scored = beside(rows.as_written(), model.score(rows))
            file.writelines(csv_chunks(scored, header=not done))
            done += rows.n_rows
            progress(done / table.n_rows)


class MovedKeysFile(Recipe):
    stage: ClassVar = "Writing the keys"

    changes_id: UUID
    key_name: str
    wanted: dict[str, str | int]
    """By column, the value that a row must have."""

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        changes = pq.ParquetFile(open_blob(self.changes_id))
        file.writelines(csv_chunks(self._chosen(changes.schema_arrow.empty_table().to_pandas())))
        for batch in changes.iter_batches():
            file.writelines(csv_chunks(self._chosen(batch.to_pandas()), header=False))

    def _chosen(self, changes: pd.DataFrame) -> pd.DataFrame:
        for name, value in self.wanted.items():
            changes = changes[changes[name].isin([value])]
        return beside(changes["key"].to_frame(self.key_name), changes.drop(columns="key"))


@router.get("/schedules/{schedule_id}/rows.csv", **gives(CSV, by_job=True))
@file_turns
def download_newest_rows(
    db: Db, schedule: ScheduleAccess, export: Export, bom: Bom = False
) -> Response:
    """The rows of the dataset's newest version, scored by the current map."""
    analysis = schedule.analysis
    version = schedule.dataset.current or analysis.version
    recipe = NewestRows(
        last_part_id=require_read(version),
        edits=Edits.latest(db, analysis),
        positive=analysis.options.positive,
    )
    cells = scored_cells_of(version, analysis)
    file = export(analysis, recipe, title=f"Score the rows of “{schedule.name}”", cells=cells)
    return csv_download(file.chunks, schedule.name, "rows.csv", bom)


@router.get("/runs/{run_id}/moves.csv", **gives(CSV, by_job=True))
@file_turns
def download_moves(
    run: RunAccess,
    export: Export,
    change: Change | None = None,
    from_segment: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    to_segment: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
    bom: Bom = False,
) -> Response:
    """The keys that moved between segments, came or left in a run, or some of them."""
    if run.changes_id is None or (movement := run.movement) is None:
        raise Conflict("This run compared no keys: it scored no rows, or its schedule had no key.")
    given = {"change": change, "from_segment": from_segment, "to_segment": to_segment}
    wanted = {name: value for name, value in given.items() if value is not None}
    recipe = MovedKeysFile(changes_id=run.changes_id, key_name=movement.key, wanted=wanted)
    cells = 6 * (movement.moved + movement.came + movement.left)
    file = export(run.schedule.analysis, recipe, title="List who moved", cells=cells)
    parts = [run.schedule.name, f"version {run.version.number}"]
    return csv_download(file.chunks, parts, "moves.csv", bom)


@router.get("/schedules/{schedule_id}/sizes")
def get_segment_sizes(db: Db, schedule: ScheduleAccess) -> SizeHistory:
    """Each segment's size in the latest runs that scored rows, with its chart."""
    scored = select(Run).filter_by(schedule_id=schedule.id).where(Run.scored.is_not(None))
    runs = db.scalars(scored.order_by(Run.created_at.desc()).limit(MAX_CHARTED)).all()[::-1]
    points = [
        SizesAt(run_id=run.id, at=run.created_at, sizes=run.scored.sizes)
        for run in runs
        if run.scored
    ]
    if 0 < len(runs) < MAX_CHARTED and (first := runs[0].movement):
        points.insert(0, SizesAt(run_id=None, at=schedule.created_at, sizes=first.before))
    history = [(_label(point, schedule.timezone), point.sizes) for point in points]
    return SizeHistory(points=points, figure=sizes_over_time(history))


def _label(point: SizesAt, zone: str) -> str:
    return f"{point.at.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}" if point.run_id else "Start"


@router.post("/schedules/{schedule_id}/notices/test")
async def send_test_notices(db: Db, schedule: ScheduleAccess) -> NoticeTests:
    """Send a test to each of the schedule's recipients."""
    return NoticeTests(results=await ask(db, partial(notices.send_tests, schedule.id)))

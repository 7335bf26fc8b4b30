from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self
from uuid import UUID

import pandas as pd
import pyarrow as pa

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks
from mixatlas._core.progress import span
from mixatlas._core.wording import count
from mixatlas.options.reading import ReadOptions
from mixatlas.reports.export import write_csv
from mixatlas.scoring.model import Model
from mixatlas.tables import Table
from mixatlas.tables.reader.every_row import read_every_row
from mixatlas_server.activity.service import record
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import load_reading, require_read, table_by_id
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.explorer.service import model_of
from mixatlas_server.scoring.files import score_table
from mixatlas_server.scoring.models import Scoring
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.fan_out import fan_out


def score_file(job: JobContext) -> None:
    scoring = job.subject(Scoring)
    model = model_of(job.db, scoring.analysis)
    table, cells = read_every_row(
        open_blob(scoring.file_id),
        ReadOptions(**job.params),
        filename=scoring.filename,
        like=load_reading(scoring.analysis.version),
        limits=settings().limits,
        progress=span(partial(job.progress, "Reading the file"), 0, 0.5),
    )
    job.progress("Scoring the rows", 0.5)
    scored, summary = score_table(model, table, cells)
    job.progress("Writing the result", 0.7)
    result_id = job.store(partial(write_csv, scored))
    with job.finish() as db:
        scoring.result_id, scoring.summary = result_id, summary.model_dump()
        rows = f"{count(summary.rows, 'row')} of “{scoring.filename}”"
        deed = f"scored the {rows} with “{scoring.analysis.name}”"
        record(db, scoring.job.user, deed, scoring.analysis)


def scored_batches(
    job: JobContext, model: Model, version: DatasetVersion
) -> Iterator[tuple[Table, pd.DataFrame]]:
    """Yield each batch of a version's rows in order, with what ``model.score`` says of it."""
    work = ScoreRange(model, require_read(version))
    table = table_by_id(work.last_part_id)
    if not table.is_long:
        yield table, model.score(table)
        return
    ranges = [[rows.start, rows.stop] for rows in row_blocks(table.n_rows, table.batch_rows)]
    for rows, scores in zip(ranges, fan_out(job, work, ranges), strict=True):
        yield table.take(slice(*rows)), scores.to_pandas()


@dataclass(frozen=True)
class ScoreRange:
    """Scores a range of a version's rows, which any worker can read for itself."""

    model: Model
    last_part_id: UUID

    def __call__(self, rows: list[int]) -> pa.Table:
        scores = self.model.score(table_by_id(self.last_part_id).take(slice(*rows)))
        return pa.Table.from_pandas(scores, preserve_index=False)

    def to_state(self) -> State:
        return {"model": self.model.to_state(), "last_part_id": self.last_part_id.hex}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Model.from_state(state["model"]), UUID(state["last_part_id"]))

"""Score a file, or the rows of a version, in batches that idle workers share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, Self, cast
from uuid import UUID

import pandas as pd
import pyarrow as pa

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks
from mixatlas._core.progress import span
from mixatlas._core.wording import count
from mixatlas.options.reading import ReadOptions
from mixatlas.scoring.model import Model
from mixatlas.tables import Table
from mixatlas.tables.reader.every_row import BatchReader, EveryRow, read_every_row
from mixatlas_server.activity.service import record
from mixatlas_server.blobs.files import BlobWriter, open_blob
from mixatlas_server.datasets.contents import load_reading, require_read, table_by_id
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.explorer.service import model_of
from mixatlas_server.scoring.files import BatchCounts, ScoreSummary, summarise, write_batch
from mixatlas_server.scoring.models import PART_CODEC, Scoring, ScoringPart
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.fan_out import fan_out

_SCORING = "Scoring the rows"


def score_file(job: JobContext) -> None:
    scoring = job.subject(Scoring)
    model, like = model_of(job.db, scoring.analysis), load_reading(scoring.analysis.version)
    job.progress("Reading the file", 0)

    def score_all(rows: EveryRow) -> tuple[list[UUID], ScoreSummary]:
        job.progress(_SCORING, 0.05)
        writer = BlobWriter(job.id)
        counts = [write_batch(model, rows.first, cast(BinaryIO, writer), header=True)]
        files = [writer.finish()]
        for part in fan_out(job, ScoreFileBatch(model, rows.reader, job.id), rows.rest):
            files.append(UUID(part["file"]))
            counts.append(BatchCounts(**part["counts"]))
        return files, summarise(model, rows, counts)

    (first, *others), summary = read_every_row(
        open_blob(scoring.file_id),
        ReadOptions(**job.params),
        score_all,
        filename=scoring.filename,
        like=like,
        limits=settings().limits,
        progress=span(partial(job.progress, _SCORING), 0.05, 0.98),
    )
    with job.finish() as db:
        scoring.result_id, scoring.summary = first, summary.model_dump()
        for number, file_id in enumerate(others, 1):
            db.add(ScoringPart(scoring_id=scoring.id, number=number, file_id=file_id))
        rows = f"{count(summary.rows, 'row')} of “{scoring.filename}”"
        deed = f"scored the {rows} with “{scoring.analysis.name}”"
        record(db, scoring.job.user, deed, scoring.analysis)


@dataclass(frozen=True)
class ScoreFileBatch:
    """Types and scores a batch of a file, and stores it as a part of the result.

    Each worker stores its own batches: passing them back would cost a third as much as scoring.
    """

    model: Model
    reader: BatchReader
    job_id: UUID
    """The job that holds the parts until it publishes them."""

    def __call__(self, packed: State) -> State:
        writer = BlobWriter(self.job_id)
        with pa.CompressedOutputStream(writer, PART_CODEC) as file:
            counts = write_batch(self.model, self.reader(packed), file, header=False)
        return {"file": writer.finish().hex, "counts": counts.model_dump(mode="json")}

    def to_state(self) -> State:
        model, reader = self.model.to_state(), self.reader.to_state()
        return {"model": model, "reader": reader, "job_id": self.job_id.hex}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model, reader = Model.from_state(state["model"]), BatchReader.from_state(state["reader"])
        return cls(model, reader, UUID(state["job_id"]))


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

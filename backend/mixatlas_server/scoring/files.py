"""Score a file batch by batch, for the job and for the command line alike."""

from typing import IO

import pandas as pd
from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.reports.export import beside
from mixatlas.reports.export.delimited import csv_chunks
from mixatlas.scoring.model import Model
from mixatlas.tables import Finding, join_findings
from mixatlas.tables.reader.every_row import Batch, EveryRow

UNUSUAL = 0.99


class SegmentCount(Record):
    id: int
    name: str
    colour: str
    rows: int


class ScoreSummary(Record):
    rows: int
    segments: list[SegmentCount]
    unusual: int
    """The rows whose anomaly is above 0.99, as 1% of the training rows' is."""
    unseen: int
    """The rows with a category that the training table did not have."""
    absent: list[str] = Field(default_factory=list)
    """The optional columns that the file lacks, which counted as unknown."""
    notes: list[str]
    """What was decided while reading the file."""


class BatchCounts(Record):
    """What one batch adds to the summary."""

    by_segment: list[int]
    unusual: int
    unseen: int
    findings: list[Finding]


def score_batch(model: Model, batch: Batch) -> tuple[pd.DataFrame, BatchCounts]:
    """Return a batch's cells with their scores beside them."""
    scores = model.score(batch.table)
    by_id = scores["segment"].value_counts()
    counts = BatchCounts(
        by_segment=[by_id.get(segment.id, 0) for segment in model.segmentation.segments],
        unusual=(scores["anomaly"] > UNUSUAL).sum(),
        unseen=(scores["unseen"] != "").sum(),
        findings=batch.table.findings,
    )
    return beside(batch.cells, scores), counts


def write_batch(model: Model, batch: Batch, file: IO[bytes], *, header: bool) -> BatchCounts:
    """Score a batch, and write it as CSV."""
    scored, counts = score_batch(model, batch)
    file.writelines(csv_chunks(scored, header))
    return counts


def summarise(model: Model, rows: EveryRow, batches: list[BatchCounts]) -> ScoreSummary:
    """Add up the counts of all of a file's batches."""
    sizes = [sum(each) for each in zip(*(batch.by_segment for batch in batches), strict=True)]
    findings = filter(None, [rows.last_findings, *(batch.findings for batch in batches)])
    return ScoreSummary(
        rows=sum(sizes),
        segments=[
            SegmentCount(id=each.id, name=each.name, colour=each.colour, rows=size)
            for each, size in zip(model.segmentation.segments, sizes, strict=True)
        ],
        unusual=sum(batch.unusual for batch in batches),
        unseen=sum(batch.unseen for batch in batches),
        absent=[name for name in model.optional if name not in rows.first.table.kinds],
        notes=[found.text for found, _ in join_findings([("", each) for each in findings])],
    )

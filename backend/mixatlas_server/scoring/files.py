"""Score a table that was read from a file, for the job and for the command line alike."""

import pandas as pd
from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.reports.export import beside
from mixatlas.scoring.model import Model
from mixatlas.tables import Table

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


def score_table(
    model: Model, table: Table, cells: pd.DataFrame
) -> tuple[pd.DataFrame, ScoreSummary]:
    """Return the ``cells`` of a table's rows with their scores beside them, and a summary."""
    scores = model.score(table)
    counts = scores["segment"].value_counts()
    summary = ScoreSummary(
        rows=len(scores),
        segments=[
            SegmentCount(
                id=each.id, name=each.name, colour=each.colour, rows=counts.get(each.id, 0)
            )
            for each in model.segmentation.segments
        ],
        unusual=(scores["anomaly"] > UNUSUAL).sum(),
        unseen=(scores["unseen"] != "").sum(),
        absent=[name for name in model.optional if name not in table.kinds],
        notes=table.notes,
    )
    return beside(cells, scores), summary

"""A table's rows with their place on the map, in files that are safe to open in a spreadsheet."""

import numpy as np
import pandas as pd

from mixatlas._core.archive import File
from mixatlas.reports.export.delimited import write_csv
from mixatlas.reports.export.workbook import write_xlsx
from mixatlas.scoring.model import placement
from mixatlas.segments import Explorer

__all__ = ["beside", "rows_frame", "write_csv", "write_rows_csv", "write_rows_xlsx", "write_xlsx"]

_PREFIX = "mixatlas_"


def rows_frame(explorer: Explorer, rows: np.ndarray | None = None) -> pd.DataFrame:
    """Return the rows at some positions, or all, with unit, segment, segment_name and anomaly.

    With a target they have their scores too, as :meth:`Model.score` gives them, and ``held_out``
    marks the rows from which the segments' figures come. Without one, ``confidence`` is the
    probability that a row belongs to its segment.
    """
    chosen: np.ndarray | slice = slice(None)  # A slice copies nothing.
    if rows is not None and not np.array_equal(rows, np.arange(len(explorer.analysis.units))):
        chosen = rows
    units, anomalies = explorer.analysis.units[chosen], explorer.anomalies(chosen)
    confidences = explorer.confidences(chosen)
    ours = pd.DataFrame(placement(explorer.segmentation, units, anomalies, confidences))
    if scorer := explorer.analysis.scorer:
        scores = scorer.score(explorer.table.frame.iloc[chosen])
        ours = pd.concat([ours, pd.DataFrame(scores.columns())], axis="columns")
    if explorer.analysis.target:
        ours["held_out"] = explorer.analysis.unbiased[chosen]
    return beside(explorer.table.as_written().iloc[chosen], ours)


def beside(frame: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Put our columns after the user's. On a clash in any letter case, ours gains a prefix."""
    taken = {name.casefold() for name in frame.columns}

    def free(name: str) -> str:
        return free(_PREFIX + name) if name.casefold() in taken else name

    return pd.concat([frame, ours.rename(columns=free).set_axis(frame.index)], axis="columns")


def write_rows_csv(explorer: Explorer, file: File, rows: np.ndarray | None = None) -> None:
    write_csv(rows_frame(explorer, rows), file)


def write_rows_xlsx(explorer: Explorer, file: File, rows: np.ndarray | None = None) -> None:
    write_xlsx(rows_frame(explorer, rows), file)

"""A table's rows with their place on the map, in files that are safe to open in a spreadsheet.

Examples
--------
>>> from mixatlas import Explorer, analyze, examples
>>> frame = examples.drink()[:200]
>>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
>>> list(rows_frame(explorer).columns[5:])
['unit', 'segment', 'segment_name', 'anomaly']
"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mixatlas._core.archive import File
from mixatlas._core.progress import Progress, silent
from mixatlas.data.kinds import MEASURED
from mixatlas.reports.export.columns import Frames, written_types
from mixatlas.reports.export.delimited import write_csv
from mixatlas.reports.export.gathering import gather
from mixatlas.reports.export.workbook import AddSheets, check_fits, write_xlsx
from mixatlas.scoring.model import placement
from mixatlas.tables import Table

if TYPE_CHECKING:  # Scoring a file writes through this package, and needs no explorer.
    from mixatlas.segments import Explorer

__all__ = ["beside", "rows_frame", "write_csv", "write_rows_csv", "write_rows_xlsx", "write_xlsx"]

_PREFIX = "mixatlas_"


def rows_frame(explorer: "Explorer", rows: np.ndarray | slice | None = None) -> pd.DataFrame:
    """Return the rows at some positions, or all, with unit, segment, segment_name and anomaly.

    With a target they have their scores too, as :meth:`Model.score` gives them, and ``held_out``
    marks the rows from which the segments' figures come. Without one, ``confidence`` is the
    probability that a row belongs to its segment.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> rows = rows_frame(explorer, np.array([7, 3]))
    >>> rows.index.tolist(), list(rows)[5:9]
    ([7, 3], ['unit', 'segment', 'segment_name', 'anomaly'])
    """
    chosen = slice(None) if rows is None else rows
    table, placed = explorer.table.take(chosen), explorer.placed(chosen)
    anomalies, confidences = explorer.anomalies(chosen), explorer.confidences(chosen)
    ours = pd.DataFrame(placement(explorer.segmentation, placed.units, anomalies, confidences))
    if scorer := explorer.analysis.scorer:
        ours = pd.concat([ours, pd.DataFrame(scorer.score(table.frame).columns())], axis="columns")
    if explorer.analysis.target:
        ours["held_out"] = placed.held_out
    positions = pd.RangeIndex(explorer.table.n_rows)[chosen]
    return beside(table, ours).set_axis(positions)


def rows_in_batches(
    explorer: "Explorer", rows: np.ndarray | None = None, progress: Progress = silent
) -> Frames:
    """Return what :func:`rows_frame` does, a batch at a time."""
    table = explorer.table
    chosen = range(table.n_rows) if rows is None else np.asarray(rows)
    measured = [name for name, kind in table.kinds.items() if kind in MEASURED]
    types = written_types(batch.frame for batch in table.batches(measured))
    parts = partial(gather, partial(rows_frame, explorer), chosen, table.batch_rows, progress)
    return Frames(len(chosen), parts, types)


def beside(frame: pd.DataFrame | Table, ours: pd.DataFrame) -> pd.DataFrame:
    """Put our columns after the user's. On a clash in any letter case, ours gains a prefix.

    ``frame`` is the frame or table that was scored, and ``ours`` its scores, in the same order.

    Examples
    --------
    >>> list(beside(pd.DataFrame({"Segment": ["B2B"]}), pd.DataFrame({"segment": [3]})))
    ['Segment', 'mixatlas_segment']
    """
    if isinstance(frame, Table):
        frame = frame.as_written()
    taken = {name.casefold() for name in frame.columns}

    def free(name: str) -> str:
        return free(_PREFIX + name) if name.casefold() in taken else name

    return pd.concat([frame, ours.rename(columns=free).set_axis(frame.index)], axis="columns")


def write_rows_csv(
    explorer: "Explorer", file: File, rows: np.ndarray | None = None, *, progress: Progress = silent
) -> None:
    """Write :func:`rows_frame` as CSV, a batch at a time, so the table need not fit in memory.

    ``rows`` are the positions of the rows to write, in their order; by default all.

    Examples
    --------
    >>> import io
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> write_rows_csv(explorer, file := io.BytesIO(), np.array([7, 3]))  # Or give a path.
    >>> len(file.getvalue().splitlines())  # With the header.
    3
    """
    write_csv(rows_in_batches(explorer, rows, progress), file)


def write_rows_xlsx(
    explorer: "Explorer",
    file: File,
    rows: np.ndarray | None = None,
    *,
    progress: Progress = silent,
    add_sheets: AddSheets | None = None,
) -> None:
    """Write :func:`rows_frame` as a workbook, or refuse rows that a sheet cannot hold.

    Examples
    --------
    >>> import io
    >>> from mixatlas import Explorer, analyze, examples, read_table
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> write_rows_xlsx(explorer, file := io.BytesIO())  # Or give a path.
    >>> read_table(io.BytesIO(file.getvalue())).n_rows
    200
    """
    table = explorer.table
    # Refuse before reading any rows.
    check_fits(table.n_rows if rows is None else len(rows), len(table.kinds))
    write_xlsx(rows_in_batches(explorer, rows, progress), file, add_sheets=add_sheets)

"""Name the cells that make a row unusual, each beside the value that would be usual there."""

import numpy as np
import pandas as pd

from mixatlas._core.records import Record
from mixatlas._core.wording import amount, exact
from mixatlas.data.coding import MISSING_LABEL, as_numbers, label_of
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.segments.explorer import Explorer
from mixatlas.segments.tallies import Tallies, ratio
from mixatlas.tables import Table
from mixatlas.unusual import Blame

_MAX_REASONS = 3
_MIN_REASON_SHARE = 0.1
_NEIGHBOUR_WEIGHT = 0.25

_Contrast = tuple[str, str | None] | None
"""A cell's text and the usual one; None if they read alike."""


class Reason(Record):
    """A column that makes a row unusual."""

    column: str
    share: float
    """The column's part in what makes the row unusual."""
    value: str
    usual: str | None
    """What rows that are like this one in the other columns have, if there are any."""


def reasons_for(explorer: Explorer, cells: Table, units: np.ndarray) -> list[list[Reason]]:
    """Return up to three reasons for each of some rows in some units, the weightiest first."""
    judge = explorer.analysis.judge
    if judge is None:
        return _by_unit(explorer, cells.frame, units)
    rows, tallies = cells.frame[judge.columns], explorer.digest.tallies
    return [
        [
            Reason(column=blame.coding.name, share=blame.share, value=texts[0], usual=texts[1])
            for blame in blames
            if _matters(blame.share, blames[0].share)
            and (texts := _contrast(tallies, blame, rows[blame.coding.name][at : at + 1]))
        ]
        for at, blames in enumerate(judge.blame(rows, _MAX_REASONS))
    ]


def cell_texts(series: pd.Series, kind: Kind) -> list[str | None]:
    if kind == "date":
        return [None if np.isnan(day) else exact(day, kind) for day in as_numbers(series, kind)]
    return [None if pd.isna(value) else label_of(value) for value in series.tolist()]


def _matters(share: float, largest: float) -> bool:
    return share >= min(_MIN_REASON_SHARE, largest) > 0


def _contrast(tallies: Tallies, blame: Blame, cell: pd.Series) -> _Contrast:
    coding, usual = blame.coding, blame.expected
    if not isinstance(usual, str):
        if coding.kind in MEASURED:
            return _number_contrast(tallies, cell, usual)
        usual = coding.values[int(np.clip(round(usual), 0, len(coding.values) - 1))]
    value = cell_texts(cell, coding.kind)[0] or MISSING_LABEL
    return None if value == usual else (value, usual)


def _number_contrast(tallies: Tallies, cell: pd.Series, mean: float | None) -> _Contrast:
    position = tallies.position(str(cell.name))
    kind = tallies.kinds[position]
    number = as_numbers(cell, kind)[0]
    if mean is None:
        return exact(number, kind), None
    # One wild value inflates the spread, and would round all the others to nothing.
    scale = min(tallies.spreads[tallies.measure(position)], max(abs(number), abs(mean)))
    usual = amount(mean, kind, scale)
    return None if usual == amount(number, kind, scale) else (exact(number, kind), usual)


def _by_unit(explorer: Explorer, rows: pd.DataFrame, units: np.ndarray) -> list[list[Reason]]:
    """Explain the anomaly of an analysis that has no judge: the distance to a row's unit."""
    errors = explorer.som.column_errors(rows, units)
    shares = np.nan_to_num(ratio(errors.to_numpy(), errors.to_numpy().sum(axis=1, keepdims=True)))
    return [
        [
            Reason(column=name, share=share, value=texts[0], usual=texts[1])
            for name, share in pd.Series(shares[at], errors.columns).nlargest(_MAX_REASONS).items()
            if _matters(share, shares[at].max())
            and (texts := _unit_contrast(explorer, unit, rows[name][at : at + 1]))
        ]
        for at, unit in enumerate(units)
    ]


def _unit_contrast(explorer: Explorer, unit: int, cell: pd.Series) -> _Contrast:
    """Compare a cell with the other rows in and around its unit."""
    tallies, around = explorer.digest.tallies, explorer.som.neighbours_[unit]
    weights = np.zeros(len(explorer.hits))
    weights[around[around >= 0]], weights[unit] = _NEIGHBOUR_WEIGHT, 1
    position = tallies.position(str(cell.name))
    kind, measure = tallies.kinds[position], tallies.measure(position)
    if kind in MEASURED:
        others = tallies.known[measure] @ weights - 1
        total = tallies.sums[measure] @ weights - as_numbers(cell, kind)[0]
        return _number_contrast(tallies, cell, total / others if others > 0 else None)
    value, bins = cell_texts(cell, kind)[0] or MISSING_LABEL, tallies.bins(position)
    labels = tallies.labels[bins]
    own = np.equal(labels, value)
    rows = tallies.counts[bins] @ weights - own
    if not rows.any():
        return value, None
    return None if (rows[own] == rows.max()).any() else (value, labels[rows.argmax()])

"""Detect dates and counters, which are later in new rows without that being drift."""

import numpy as np
import pandas as pd

from mixatlas.data.counters import counts_rows
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.segments.bins import finite_numbers

_LEAST_PAST_THE_END = 0.05


def is_time_column(earlier: pd.Series, new: pd.Series, kind: Kind) -> bool:
    """Say whether a column's new values merely go on from where the earlier ones end.

    A number must also look like a counter, since a measurement that rises past all its earlier
    values is the plainest drift there is.
    """
    if kind not in MEASURED:
        return False
    before, after = (finite_numbers(side.dropna(), kind) for side in (earlier, new))
    if not (before.size and after.size and after.mean() > before.mean()):
        return False
    past_the_end = (after >= before.max()).mean()
    if kind == "date":  # Old and new dates overlap in a sliding window, or if rows arrive late.
        return bool(past_the_end >= _LEAST_PAST_THE_END)
    return bool(past_the_end >= 0.5) and _counts(before)


def _counts(numbers: np.ndarray) -> bool:
    """Whether numbers are a counter: row numbers, or whole numbers that the rows are sorted by."""
    steps = np.diff(numbers)
    in_order = steps.any() and ((steps >= 0).all() or (steps <= 0).all())
    return bool(in_order and not (numbers % 1).any()) or counts_rows(numbers)

"""Accuracy with intervals that allow for cross-validation, and what it means in plain words."""

import numpy as np

from mixatlas._core.stats import effective_size, wilson
from mixatlas.data.target import Target
from mixatlas.selection.report import Interval, Performance

# Cross-validated hits are not independent, since neighbours classify each other: on shuffled
# labels their mean varies half as much again as a binomial's, with a heavier tail. So three rows
# count as one independent trial. With two, one shuffled table in forty still seemed predictable.
_ROWS_PER_TRIAL = 3
_UNSTABLE = 0.5  # Below this stability, two folds share under half of their columns.
# A class with fewer rows than this is weighted down in proportion. Otherwise one mistyped label
# would make the interval of balanced accuracy too wide for anything to be found.
_FULL_CLASS = 10


def performance(
    credit: np.ndarray, balanced_credit: np.ndarray, classes: np.ndarray, inflation: float
) -> Performance:
    """Summarise credit, which is 1 for a row that is classified rightly and 0 for a wrong one.

    ``credit`` is of rows drawn at random, and ``balanced_credit`` of rows with the given
    ``classes``. ``inflation`` rows are worth one independent row.
    """
    counts = np.bincount(classes)
    weights = np.minimum(counts, _FULL_CLASS)
    balanced = np.average(np.bincount(classes, balanced_credit) / counts, weights=weights)
    # How many rows would give this precision if the classes were of equal size.
    as_good_as = effective_size((weights / counts)[classes])
    per_trial = _ROWS_PER_TRIAL * inflation
    return Performance(
        accuracy=credit.mean(),
        accuracy_interval=_interval(credit.mean(), len(credit) / per_trial),
        balanced_accuracy=balanced,
        balanced_accuracy_interval=_interval(balanced, as_good_as / per_trial),
    )


def _interval(share: float, n_rows: float) -> Interval:
    low, high = wilson(share, n_rows)
    return Interval(low=low, high=high)


def verdict(
    selected: Performance,
    every: Performance,
    majority: Performance,
    found: bool,
    stability: float,
    n_rows: int,
    target: Target,
) -> str:
    """Say in plain words whether the ``selected`` columns beat chance, and ``every`` column."""
    ranges = f" among the target’s {len(target.labels)} ranges" if target.kind == "numeric" else ""
    interval = selected.balanced_accuracy_interval
    figures = (
        f"on {n_rows:,} rows, each held out in turn, their balanced accuracy{ranges} is "
        f"{selected.balanced_accuracy:.0%} "
        f"(likely {interval.low:.0%} to {interval.high:.0%}), where chance gives "
        f"{majority.balanced_accuracy:.0%}"
    )
    if not found:
        return (
            f"Nothing was found. The chosen columns do not clearly beat chance: {figures}. "
            "Any pattern of the target on their map may be an accident of the selection."
        )
    comparison = "about the same"
    if every.balanced_accuracy < interval.low:
        comparison = "worse"
    elif every.balanced_accuracy > interval.high:
        comparison = "better"
    text = (
        f"The chosen columns predict the target: {figures}. "
        f"All columns together do {comparison}, at {every.balanced_accuracy:.0%}."
    )
    if stability < _UNSTABLE:
        text += " The choice varies with the rows, so read it as one good set among several."
    return text

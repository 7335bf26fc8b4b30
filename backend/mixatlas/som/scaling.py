"""Make columns comparable."""

import numpy as np

from mixatlas.errors import ColumnError
from mixatlas.hierarchy import Hierarchy
from mixatlas.hierarchy.distances.onehot import APART
from mixatlas.options.map import Scaling
from mixatlas.sample import Column

SOFT_LIMIT = 3.0
# Squares of numbers beyond this, summed over columns, would overflow float32.
HARD_LIMIT = 1e16


def number_scale(column: Column, scaling: Scaling) -> tuple[float, float]:
    """Return the centre and the spread that a numeric column is scaled by."""
    width = column.high - column.low
    if width > (HARD_LIMIT / 1000 if scaling == "none" else 1e300):
        raise ColumnError(f"Column {column.name!r} spans {width:.3g}, too wide to map this way.")
    known = column.values[~np.isnan(column.values)]
    if not known.size or known.min() == known.max():  # It varies only outside the sample.
        known = np.array([column.low, column.high])
    if scaling in ("auto", "none"):
        known = _without_extremes(known)
    origin, extent = known[0], np.ptp(known)
    fractions = (known - origin) / extent  # Squares of these neither overflow nor vanish.
    centre, deviation = origin + fractions.mean() * extent, fractions.std() * extent
    return float(centre), {"none": 1.0, "range": width}.get(scaling, float(deviation))


def category_spread(hierarchy: Hierarchy, scaling: Scaling) -> float:
    """Return what a categorical column's tree distances are divided by."""
    if scaling != "auto":
        return 1 / APART if hierarchy.method == "onehot" else 1.0
    shares = np.array(hierarchy.counts) / sum(hierarchy.counts)
    variance = (np.outer(shares, shares) * hierarchy.distances**2).sum() / 2
    # A column that is nearly all one value must not send its few other rows far away.
    return max(float(np.sqrt(variance)), 1 / SOFT_LIMIT)


def soften(scaled: np.ndarray) -> None:
    """Let numbers past the soft limit grow only by their logarithm, in place.

    An outlier then cannot pull the map apart, yet a worse one still has the larger error.
    """
    far = np.flatnonzero(np.abs(scaled) > SOFT_LIMIT)
    excess = np.abs(scaled[far]) - SOFT_LIMIT
    scaled[far] = np.copysign(SOFT_LIMIT + np.log1p(excess), scaled[far])


def _without_extremes(numbers: np.ndarray) -> np.ndarray:
    """Clip numbers that lie many times further from the median than nine in ten others."""
    median = np.median(numbers)
    gaps = np.abs(numbers - median)
    reach = 5 * np.quantile(gaps[gaps > 0], 0.9, method="lower")
    return np.clip(numbers, median - reach, median + reach)

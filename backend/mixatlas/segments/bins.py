"""Cut a column into labelled bins, for histograms and rules."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mixatlas._core.compute import exact_kernel
from mixatlas._core.stats import sample_rows
from mixatlas._core.wording import round_steps, span_text
from mixatlas.data.coding import MISSING_LABEL, Coding, as_numbers
from mixatlas.data.kinds import LARGEST_NUMBER, MEASURED, Kind


@dataclass(frozen=True)
class Bins:
    codes: np.ndarray
    """Each row's bin. If any row has no value, the last bin holds those rows."""
    labels: list[str]
    has_missing: bool
    edges: np.ndarray | None = None
    """For numbers and dates: bin ``i`` runs from ``edges[i - 1]`` to just below ``edges[i]``."""
    whole: bool = False
    """Whether every value is a whole number, or a date without a time."""
    extremes: np.ndarray | None = None
    """For fine bins of whole numbers, 2 x bins: each one's least and greatest number."""


def finite_numbers(series: pd.Series, kind: Kind) -> np.ndarray:
    """Return numbers with infinite and vast ones as missing: a column off the map is unchecked."""
    if kind == "date":
        return as_numbers(series, kind)
    numbers = series.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.abs(numbers) > LARGEST_NUMBER, np.nan, numbers)


def cut_column(series: pd.Series, kind: Kind, *, fine: bool = False) -> Bins:
    """Give each category a bin, or cut numbers at round values.

    The bins of numbers are equally wide. ``fine`` makes many more, crowded where the rows are.
    """
    if kind in MEASURED:
        return _cut_numbers(finite_numbers(series, kind), kind, fine)
    coding = Coding.learn(series, kind)
    codes = coding.encode(series)
    if coding.is_categorical:
        return Bins(codes, coding.labels, coding.has_missing)
    return _with_missing(np.nan_to_num(codes), coding.labels, np.isnan(codes))


def _cut_numbers(numbers: np.ndarray, kind: Kind, fine: bool) -> Bins:
    missing = np.isnan(numbers)
    known = numbers[~missing]
    whole = bool((known == np.floor(known)).all())
    sample = known[sample_rows(len(known))]
    edges = np.empty(0)
    if sample.size:
        cuts = np.quantile(sample, np.linspace(0.01, 0.99, 25), method="nearest")
        if cuts[0] == cuts[-1]:
            cuts = np.array([known.min(), known.max()])
        # A date's thresholds are whole days, hours or minutes, which can be written exactly.
        span, per_day = cuts[-1] - cuts[0], 1
        if kind == "date" and not whole and span < 7:
            per_day = 24 if span > 0.25 else 24 * 60
        cuts = cuts * per_day
        finest = float(whole or kind == "date")
        edges = round_steps(cuts[0], cuts[-1], 50 if fine else 20, finest)
        if fine:
            distinct = np.unique(cuts)
            near = map(round_steps, distinct, distinct[1:], [3] * len(cuts), [finest] * len(cuts))
            edges = np.union1d(edges, [edge for steps in near for edge in steps[:2]])
        edges = edges / per_day
        edges = edges[edges > known.min()]
    labels = range_labels(edges, kind, whole, known.min(initial=np.inf), known.max(initial=-np.inf))
    bins = _with_missing(bin_of(numbers, edges), labels, missing, edges, whole)
    if not (fine and whole and kind == "numeric"):
        return bins
    extremes, codes = np.full((2, len(labels)), [[np.inf], [-np.inf]]), bins.codes[~missing]
    np.minimum.at(extremes[0], codes, known)
    np.maximum.at(extremes[1], codes, known)
    return replace(bins, extremes=extremes)


def bin_of(numbers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return how many of the rising ``edges`` each number reaches; 0 for a missing one.

    Examples
    --------
    >>> bin_of(np.array([0.5, 1.0, 7.0]), np.array([1.0, 2.0])).tolist()
    [0, 1, 2]
    """
    # Pad with NaN, which no number compares as reaching.
    padded = np.full(2 ** len(edges).bit_length(), np.nan)
    padded[: len(edges)] = edges
    return _bisect(np.require(numbers, np.float64, ["C", "W"]), padded)


@exact_kernel
def _bisect(numbers: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Search a power of two of edges, a step at a time for many numbers, so that none branches."""
    found = np.zeros(len(numbers), np.uint32)
    for start in range(0, len(numbers), 1024):
        some, places = numbers[start : start + 1024], found[start : start + 1024]
        step = np.uint32(len(edges) // 2)
        while step:
            for row in range(len(some)):
                places[row] += step * np.uint32(
                    edges[np.uint32(places[row] + step - 1)] <= some[row]
                )
            step = np.uint32(step // 2)
    return found


def range_labels(
    edges: np.ndarray, kind: Kind, whole: bool, least: float, most: float
) -> list[str]:
    """Name the bins between ``edges``, for numbers that run from ``least`` to ``most``."""
    lows, highs = [None, *edges], [*edges, None]
    # If the first or last bin holds one whole number, name it "0" and not "0 or less".
    if whole and edges.size:
        lows[0] = least if edges[0] == least + 1 else None
        highs[-1] = edges[-1] + 1 if edges[-1] == most else None
    return [span_text(low, high, kind, whole) for low, high in zip(lows, highs, strict=True)]


def _with_missing(
    codes: np.ndarray,
    labels: list[str],
    missing: np.ndarray,
    edges: np.ndarray | None = None,
    whole: bool = False,
) -> Bins:
    codes = np.where(missing, len(labels), codes).astype(np.min_scalar_type(len(labels)))
    has_missing = bool(missing.any())
    return Bins(codes, [*labels, *[MISSING_LABEL] * has_missing], has_missing, edges, whole)

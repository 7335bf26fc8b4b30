"""What acting on the scores would give: gains, ROC area and calibration, on unseen rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.ranking import RocArea, gains_curve, roc_area
from mixatlas._core.records import Record
from mixatlas._core.stats import effective_size, wilson
from mixatlas._core.wording import amount, count, percent
from mixatlas.data.coding import quantile_bins
from mixatlas.data.target import Target

_DEPTHS = np.r_[0:5, 5:101:5] / 100
_QUOTED_DEPTH = 0.2
_MOST_BANDS = 10
_FEWEST_IN_A_BAND = 30


class Band(Record):
    """Rows with similar scores: what was predicted for them, and what happened."""

    rows: int
    predicted: float
    actual: float
    low: float
    high: float
    """With ``low``, a 95% interval for ``actual``."""


class Gains(Record):
    """The scores for one class, or for a number, judged on rows that their model never saw."""

    label: str | None
    """The class; None for a numeric target."""
    rows: int
    area: RocArea
    """For a number, the cases are the rows of its top fifth."""
    counted: str
    """What ``reached`` is a share of, in words."""
    depths: list[float]
    """Shares of the rows, taken from the highest score down."""
    reached: list[float]
    """The share of all cases, or of the number's total, that lies within each depth."""
    perfect: list[float]
    """The same if the rows were ranked by their true target."""
    bands: list[Band]
    """Up to ten of about equal size, the lowest scores first."""
    sentence: str
    calibration: str
    """How far the bands' predictions lie from what happened, in words."""


def gains_of(predicted: np.ndarray, target: Target, is_skilled: bool) -> Iterator[Gains]:
    """Judge rows x classes of predicted shares, or rows x 1 of predicted numbers.

    ``is_skilled`` says whether the scores as a whole beat chance. No class is said to otherwise,
    so that these figures use none of the allowance of false findings. A class that none of the
    rows has, or all have, is skipped.
    """
    weights = np.ones(len(predicted)) if target.weights is None else target.weights
    subjects, numbers = target.subject_codes, target.numbers
    codes = range(len(target.labels)) if numbers is None else [len(target.labels) - 1]
    for scores, code in zip(predicted.T, codes, strict=True):
        cases, label = target.codes == code, target.labels[code]
        if not (area := roc_area(scores, cases, weights, subjects)):
            continue
        area = area.model_copy(update={"beats_chance": area.beats_chance and is_skilled})
        amounts, counted, about = cases.astype(float), f"all “{label}” cases", ""
        if numbers is not None:
            counted, about = f"the rows with “{target.name}” {label}", f" for values {label}"
            if numbers.min() >= 0:
                amounts, counted = numbers, f"the total of “{target.name}”"
        reached = gains_curve(scores, amounts, weights, _DEPTHS)
        bands = _bands(scores, cases if numbers is None else numbers, weights, subjects)
        yield Gains(
            label=label if numbers is None else None,
            rows=len(scores),
            area=area,
            counted=counted,
            depths=_DEPTHS.tolist(),
            reached=reached.round(5).tolist(),
            perfect=gains_curve(amounts, amounts, weights, _DEPTHS).round(5).tolist(),
            bands=bands,
            sentence=f"The {percent(_QUOTED_DEPTH)} of rows with the highest scores hold "
            f"{percent(np.interp(_QUOTED_DEPTH, _DEPTHS, reached))} of {counted}. "
            f"The ROC area{about} is {area.text}.",
            calibration=_calibration(bands, numbers is None),
        )


def _bands(
    scores: np.ndarray, actual: np.ndarray, weights: np.ndarray, subjects: np.ndarray
) -> list[Band]:
    n_bands = int(np.clip(len(scores) // _FEWEST_IN_A_BAND, 1, _MOST_BANDS))
    codes, _ = quantile_bins(scores, n_bands)
    insides = (codes == code for code in range(codes.max() + 1))
    return [_band(scores[at], actual[at], weights[at], subjects[at]) for at in insides]


def _band(
    scores: np.ndarray, actual: np.ndarray, weights: np.ndarray, subjects: np.ndarray
) -> Band:
    shares, (subjects, _) = weights / weights.sum(), pd.factorize(subjects)
    mean, size = float(shares @ actual), effective_size(np.bincount(subjects, shares))
    if actual.dtype == bool:  # A subject counts as one trial, since its rows tend to agree.
        mean = min(mean, 1)
        low, high = map(float, wilson(mean, size))
    else:
        pulls, freedom = np.bincount(subjects, shares * (actual - mean)), max(size - 1, 1)
        margin = stats.t.isf(0.025, freedom) * np.sqrt(pulls @ pulls * size / freedom)
        low, high = mean - margin, mean + margin
    return Band(rows=len(scores), predicted=shares @ scores, actual=mean, low=low, high=high)


def _calibration(bands: list[Band], is_share: bool) -> str:
    gaps = [abs(band.actual - band.predicted) for band in bands]
    gap = float(np.average(gaps, weights=[band.rows for band in bands]))
    size = f"{100 * gap:.2g} percentage points" if is_share else amount(gap)
    within = sum(band.low <= band.predicted <= band.high for band in bands)
    return (
        f"In {count(len(bands), 'band')} of rows by score, the prediction is on average {size} "
        f"from what happened. It lies within the 95% interval in {within} of them."
    )

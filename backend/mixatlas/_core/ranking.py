"""How well a score puts the cases of a class ahead of the other rows."""

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.chance import FALSE_FIGURE
from mixatlas._core.records import Record
from mixatlas._core.stats import effective_size, wilson


class RocArea(Record):
    """The chance that a case scores above another row. Guessing gives 0.5; the best is 1."""

    value: float
    low: float
    high: float
    """With ``low``, a 95% interval."""
    beats_chance: bool

    @property
    def text(self) -> str:
        doubt = "" if self.beats_chance else "; may be chance"
        return f"{self.value:.2f} (plausibly {self.low:.2f} to {self.high:.2f}{doubt})"


def roc_area(
    scores: np.ndarray, cases: np.ndarray, weights: np.ndarray, subjects: np.ndarray
) -> RocArea | None:
    """Return the area under the ROC curve; None unless some rows are ``cases`` and some are not.

    Its variance is DeLong's, summed by subject. The interval is Wilson's for a share that has this
    variance, which keeps it between 0 and 1.

    Examples
    --------
    >>> cases = np.array([False, True, False, True])
    >>> roc_area(np.arange(4), cases, np.ones(4), np.arange(4)).value
    0.75
    """
    sides = weights * cases, weights * ~cases
    if not all(side.any() for side in sides):
        return None
    of_cases, of_others = (side / side.sum() for side in sides)
    _, levels = np.unique(scores, return_inverse=True)
    subjects, _ = pd.factorize(subjects)

    def share_below(shares: np.ndarray) -> np.ndarray:
        by_level = np.bincount(levels, shares)
        return (by_level.cumsum() - by_level / 2)[levels]  # A tie counts as half.

    beaten, beaten_by = share_below(of_others), 1 - share_below(of_cases)
    area = float(np.clip(of_cases @ beaten, 0, 1))
    pulls = np.bincount(subjects, of_cases * (beaten - area) + of_others * (beaten_by - area))
    # If a few cases all rank high, DeLong's variance is 0 although they prove little. So cap the
    # sample size at 3n: under random ranking, the area of n cases varies as a share of 3n trials
    # does.
    size = 3 * min(effective_size(np.bincount(subjects, side)) for side in sides)
    if (variance := float(pulls @ pulls)) > 1e-20:
        size = min(size, area * (1 - area) / variance)
    low, high = map(float, wilson(area, size))
    surely, _ = wilson(area, size, stats.norm.isf(FALSE_FIGURE))
    return RocArea(value=area, low=low, high=high, beats_chance=bool(surely > 0.5))


def gains_curve(
    scores: np.ndarray, amounts: np.ndarray, weights: np.ndarray, depths: np.ndarray
) -> np.ndarray:
    """Return the share of all ``amounts`` that lies within each depth, highest scores first.

    Rows with equal scores are taken evenly, so their order plays no part.
    """
    _, levels = np.unique(-scores, return_inverse=True)
    taken, found = (np.bincount(levels, term).cumsum() for term in (weights, weights * amounts))
    return np.interp(depths, np.r_[0, taken / taken[-1]], np.r_[0, found / found[-1]])

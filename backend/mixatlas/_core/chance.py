"""Test whether a result on held-out rows is statistically significant.

A target that is pure noise may earn a finding, on any screen, in at most one analysis of 100. The
tests share that allowance, so none of them may use it all.
"""

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.records import Record
from mixatlas._core.stats import effective_size
from mixatlas._core.wording import count

FALSE_SEGMENTS = 0.005
"""The false-positive rate allowed for the verdicts on all segments of a cut together."""
FALSE_FIGURE = 0.001
"""The false-positive rate allowed for one figure, such as the held-out information."""
FALSE_COLUMNS = 0.005
"""The false-positive rate allowed for all the columns that did not shape the map together."""


class Skill(Record):
    """The share of a plain guess's loss that a prediction saves, on rows that it never saw."""

    value: float
    """1 is perfect, and 0 or less is no better than the guess."""
    low: float
    high: float
    """With ``low``, a 95% interval."""
    rows: int
    beats_chance: bool
    """Whether it is significant, by a stricter test than an interval above 0."""
    cross_fitted: bool = False
    """Whether the rows were held out a fold at a time, so that all of them were tested."""

    @property
    def detail(self) -> str:
        """The interval, the rows and any doubt, to stand beside the value."""
        doubt = "" if self.beats_chance else "; may be chance"
        rows = count(self.rows, "held-out row")
        if self.cross_fitted:
            rows = f"{count(self.rows, 'row')}, each held out in turn"
        return f"plausibly {self.low:z.1%} to {self.high:z.1%}, from {rows}{doubt}"


def skill(
    base_losses: np.ndarray,
    losses: np.ndarray,
    subjects: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    cross_fitted: bool = False,
) -> Skill | None:
    """Compare each row's loss under a prediction with its loss under a plain guess.

    Rows with one code in ``subjects`` count as one observation. The interval is that of a ratio of
    two sums, by the delta method. With under three subjects, or nothing to save, there is none.

    ``cross_fitted`` says that each fold was predicted from the others. A lucky likeness of two
    rows then counts twice, once for each, so beating chance must allow for twice the variance.
    With ``weights`` the sums are weighted, and the subjects count as their effective sample size.

    Examples
    --------
    >>> found = skill(np.ones(100), np.tile([0.4, 0.6], 50), np.arange(100))
    >>> f"{found.value:.0%}, {found.detail}"
    '50%, plausibly 48.0% to 52.0%, from 100 held-out rows'
    """
    codes, names = pd.factorize(subjects)
    n_subjects: float = len(names)
    if weights is not None:
        base_losses, losses = base_losses * weights, losses * weights
        n_subjects = effective_size(np.bincount(codes, weights))
    total = base_losses.sum()
    if n_subjects < 3 or not total > 0:
        return None
    value = 1 - losses.sum() / total
    residuals = np.bincount(codes, (1 - value) * base_losses - losses) / total
    error = np.sqrt(residuals @ residuals * n_subjects / (n_subjects - 1))
    usual, strict = error * stats.t.isf([0.025, FALSE_FIGURE], n_subjects - 1)
    return Skill(
        value=value,
        low=value - usual,
        high=min(value + usual, 1),
        rows=len(losses),
        beats_chance=value > strict * (2**0.5 if cross_fitted else 1),
        cross_fitted=cross_fitted,
    )

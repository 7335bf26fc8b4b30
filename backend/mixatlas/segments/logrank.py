"""Kaplan and Meier's estimate of survival, and the log-rank test, on arrays."""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

from mixatlas._core.compute import row_blocks
from mixatlas.segments.tallies import ratio

_BLOCK_CELLS = 1_000_000


class Steps(NamedTuple):
    """A survival curve at each distinct time, just after that time's events."""

    times: np.ndarray
    survival: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """With ``low``, a 95% interval: Greenwood's variance, on the log-log scale."""
    hazard: np.ndarray
    """Nelson and Aalen's cumulative hazard."""


class LogRank(NamedTuple):
    statistic: float
    degrees: int
    """0 where nothing can be compared."""
    p_value: float
    observed: np.ndarray
    expected: np.ndarray
    """Each group's events if all ran the same risk."""

    @property
    def cautious_p_value(self) -> float:
        """The larger of ``p_value`` and that of the events' Poisson deviance.

        The usual statistic is far too large far too often if a group expects few events: two early
        deaths in a group of two seem to prove anything. The deviance grows only with the logarithm
        of such a surprise, and with many events the two nearly agree.
        """
        deviance = 2 * special.kl_div(self.observed, self.expected).sum()
        return max(self.p_value, stats.chi2.sf(deviance, self.degrees))


def kaplan_meier(times: np.ndarray, events: np.ndarray, weights: np.ndarray) -> Steps:
    """Estimate the share that is free of the event. A row counts as ``weights`` rows.

    A row that ends without an event is still at risk at its last time.

    Examples
    --------
    >>> steps = kaplan_meier(np.array([1, 2, 3, 4]), np.array([1, 0, 1, 0]), np.ones(4))
    >>> steps.survival.tolist()
    [0.75, 0.75, 0.375, 0.375]
    """
    distinct, at = np.unique(times, return_inverse=True)
    at_risk, struck = _from_end(np.bincount(at, weights)), np.bincount(at, weights * events)
    risks = np.minimum(struck / at_risk, 1)
    survival = np.cumprod(1 - risks)
    error = np.sqrt(np.cumsum(ratio(risks, at_risk * (1 - risks))))
    log = np.log(np.where((survival > 0) & (survival < 1), survival, np.nan))
    # An overflow here only makes the interval reach 0, which is right.
    with np.errstate(over="ignore"):
        power = np.exp(-stats.norm.isf(0.025) * error / log)
    low, high = (np.where(np.isnan(log), survival, survival**p) for p in (power, 1 / power))
    return Steps(distinct, survival, low, high, np.cumsum(risks))


def log_rank(
    times: np.ndarray, events: np.ndarray, groups: np.ndarray, weights: np.ndarray
) -> LogRank:
    """Test whether groups, numbered from 0, run the same risk at every time (Mantel, 1966)."""
    n_groups, order = groups.max() + 1, np.argsort(times)
    _, at = np.unique(times[order], return_inverse=True)
    groups, events, weights = groups[order], events[order], weights[order]
    total, struck = _from_end(np.bincount(at, weights)), np.bincount(at, weights * events)
    spread = struck * np.maximum(total - struck, 0) / np.where(total > 1, total - 1, np.inf)

    expected, covariance = np.zeros(n_groups), np.zeros((n_groups, n_groups))
    later = np.zeros(n_groups)
    for block in reversed(row_blocks(len(total), _BLOCK_CELLS // n_groups)):
        rows = slice(*np.searchsorted(at, [block.start, block.stop]))
        cells = (at[rows] - block.start) * n_groups + groups[rows]
        ending = np.bincount(cells, weights[rows], len(total[block]) * n_groups)
        at_risk = later + _from_end(ending.reshape(-1, n_groups))
        later, shares = at_risk[0], at_risk / total[block, None]
        expected += struck[block] @ shares
        covariance += np.diag(spread[block] @ shares) - (shares.T * spread[block]) @ shares

    observed = np.bincount(groups, weights * events, n_groups)
    # The gaps add up to 0, so one group is left out, as are those never at risk at an event.
    kept = np.flatnonzero(covariance.diagonal() > 1e-9)[1:]
    if not len(kept):
        return LogRank(0, 0, 1, observed, expected)
    gaps = (observed - expected)[kept]
    statistic = float(gaps @ np.linalg.pinv(covariance[np.ix_(kept, kept)]) @ gaps)
    return LogRank(statistic, len(kept), stats.chi2.sf(statistic, len(kept)), observed, expected)


def _from_end(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1], axis=0)[::-1]

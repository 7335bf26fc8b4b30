"""What LDA and QDA share: Gaussian classes, cross-validated from per-fold statistics.

Toggling a column changes a row's log-likelihood by that of the column's residual given the
others, so one elimination a fold serves every candidate. A categorical column adds the log
of its value's share in the class, apart from the numbers.
"""

import math
from typing import ClassVar

import numpy as np
from scipy import sparse

from mixatlas._core.compute import kernel
from mixatlas._core.stats import cross_counts
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import Wrapper, signs_of

POOLED_PRIOR_ROWS = 5  # Pull the pooled covariance toward the columns' own variances.
CLASS_PRIOR_ROWS = 20  # Pull a class's covariance toward the pooled one.
VALUE_PRIOR_ROWS = 5  # Pull a class's shares of a category toward the overall shares.


class GaussianWrapper(Wrapper):
    """Arrays run over folds, then classes (just one where they share a covariance)."""

    shared_covariance: ClassVar[bool]

    def __init__(self, sample: ExpertSample, smooth: bool = False) -> None:
        super().__init__(sample, smooth)
        numbers = np.where(sample.categorical[:, None], 0.0, sample.values.astype(np.float64)).T
        self._x = np.ascontiguousarray(numbers - numbers.mean(axis=0))
        self._single_x = self._x.astype(np.float32)
        self._shape = (int(sample.folds.max()) + 1, sample.n_classes)
        self._cells = sample.folds * sample.n_classes + sample.classes
        self._rows_by_cell = sparse.csc_array(
            (np.ones(sample.n_rows), self._cells, np.arange(sample.n_rows + 1)),
            (math.prod(self._shape), sample.n_rows),
        )

        self._counts = self._training_sums(np.ones((sample.n_rows, 1)))
        self._means = self._training_sums(self._x) / np.maximum(self._counts, 1)
        self._spread = self._x.var(axis=0) + 1e-6
        self._variances = self._shrink(self._x**2, self._means**2, self._spread)
        mass = self._training_sums(sample.weights[:, None])[..., 0]
        self._log_priors = np.log(np.maximum(mass, 1e-300))[sample.folds]
        self._covariances: dict[int, np.ndarray] = {}
        self._categories = np.flatnonzero(sample.categorical)
        self._log_shares = np.empty((*self._log_priors.shape, len(self._categories)))
        for index, column in enumerate(self._categories):
            self._log_shares[..., index] = self._log_share(sample.bins[column])

    def votes(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        categorical, signs = self.sample.categorical, signs_of(subset, columns)
        base = self._log_priors
        out = np.zeros((*base.shape, len(columns)), np.float32)
        if len(self._categories):
            is_category = categorical[columns]
            toggled = self._categories.searchsorted(columns[is_category])
            out[..., is_category] = signs[is_category] * self._log_shares[..., toggled]
            base = base + self._log_shares @ np.isin(self._categories, subset, kind="sort")
            signs[is_category] = 0

        # The subset's own numeric columns come first. Each is conditioned on those before it, so
        # their terms sum to the subset's score.
        numeric = np.array([column for column in subset if not categorical[column]], np.intp)
        every = np.concatenate([numeric, columns])
        halves = np.concatenate([np.full(len(numeric), -0.5), -0.5 * signs])
        slopes, variances = self._regressions(every, len(numeric))
        means = self._means.take(every, axis=2)
        centres = means - (means[:, :, None, : len(numeric)] @ slopes)[:, :, 0]
        _add_log_likelihoods(
            self._single_x.take(every, axis=1),
            _single(base),
            _single(slopes),
            _single(centres),
            _single(halves / variances),
            _single(halves * np.log(variances)),
            np.empty((3, len(every)), np.float32),
            self.sample.folds,
            out,
        )
        return np.exp(out, out=out)

    def _regressions(self, every: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the slopes of ``every`` column on the first ``k``, and its residual variance."""
        variances = self._variances.take(every, axis=2)
        slopes = np.empty((*variances.shape[:2], k, len(every)))
        if k:
            covariances = np.array([self._covariance(column) for column in every[:k]])
            _regress(covariances, every, slopes, variances, np.empty(len(every)))
        return slopes, variances

    def _covariance(self, column: int) -> np.ndarray:
        if column not in self._covariances:
            x, means = self._x, self._means
            prior = self._spread * (np.arange(x.shape[1]) == column)
            covariance = self._shrink(x * x[:, [column]], means * means[..., [column]], prior)
            self._covariances[column] = covariance
        return self._covariances[column]

    def _shrink(self, products: np.ndarray, of_means: np.ndarray, prior: np.ndarray) -> np.ndarray:
        scatter = self._training_sums(products) - self._counts * of_means
        pooled = scatter.sum(axis=1, keepdims=True) + POOLED_PRIOR_ROWS * prior
        pooled /= self._counts.sum(axis=1, keepdims=True) + POOLED_PRIOR_ROWS
        if self.shared_covariance:
            return pooled
        return (scatter + CLASS_PRIOR_ROWS * pooled) / (self._counts + CLASS_PRIOR_ROWS)

    def _log_share(self, codes: np.ndarray) -> np.ndarray:
        """Return the log share of each row's value in each class, from the other folds."""
        n_values = int(codes.max()) + 1
        counts = cross_counts(self._cells, codes, math.prod(self._shape), n_values)
        counts = counts.reshape(*self._shape, n_values)
        prior = VALUE_PRIOR_ROWS * np.bincount(codes) / len(codes)
        shares = (counts.sum(axis=0) - counts + prior) / (self._counts + VALUE_PRIOR_ROWS)
        return np.log(shares[self.sample.folds, :, codes])

    def _training_sums(self, per_row: np.ndarray) -> np.ndarray:
        """Return, for each fold and class, the sum over that class's rows in the other folds."""
        sums = (self._rows_by_cell @ per_row).reshape(*self._shape, -1)
        return sums.sum(axis=0) - sums


def _single(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32, order="C")


@kernel
def _regress(
    covariances: np.ndarray,
    every: np.ndarray,
    slopes: np.ndarray,
    variances: np.ndarray,
    line: np.ndarray,
) -> None:
    """Fill ``slopes`` and reduce ``variances``, for each fold and covariance.

    Each of the first k columns is regressed on those before it, and any other on all k. Where one
    of the k comes again, to be dropped, it is regressed on the rest of them.
    """
    n_folds, n_covariances, k, width = slopes.shape
    for f in range(n_folds):
        for g in range(n_covariances):
            table, residual = slopes[f, g], variances[f, g]
            for s in range(k):
                for b in range(width):
                    table[s, b] = covariances[s, f, g, every[b]]
            # Where a candidate is already in the subset, start from a unit vector. Elimination
            # turns it into a column of the inverse covariance, which gives the effect of dropping
            # that candidate.
            for s in range(k):
                for b in range(k, width):
                    if every[b] == every[s]:
                        for r in range(k):
                            table[r, b] = r == s
            _eliminate(table, residual, line)
            for s in range(k):
                for b in range(k, width):
                    if every[b] == every[s]:
                        residual[b] = 1 / table[s, b]
                        for r in range(k):
                            table[r, b] = 0 if r == s else -table[r, b] * residual[b]


@kernel
def _eliminate(table: np.ndarray, residual: np.ndarray, line: np.ndarray) -> None:
    """Turn covariances into slopes by Gauss-Jordan elimination. ``line`` is work space."""
    k, width = table.shape
    for s in range(k):
        # Zeros from the diagonal down keep later pivots out of this column's slopes.
        pivot, table[s, s] = table[s, s], 0
        for b in range(width):
            line[b] = table[s, b] / pivot
            residual[b] -= line[b] * table[s, b]
        for r in range(k):
            factor = table[r, s]
            if r > s:
                table[r, s] = 0
            for b in range(width):
                table[r, b] -= factor * line[b]
        for b in range(width):
            table[s, b] = line[b]


@kernel
def _add_log_likelihoods(
    x: np.ndarray,
    base: np.ndarray,
    slopes: np.ndarray,
    centres: np.ndarray,
    factors: np.ndarray,
    constants: np.ndarray,
    work: np.ndarray,
    folds: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to ``out``, then shift it so that the likeliest class of a row and column is at 0."""
    n_covariances, k, width = slopes.shape[1:]
    n_rows, n_classes, n_columns = out.shape
    residuals, terms, top = work[0], work[1], work[2]
    toggles = terms[k:]
    for row in range(n_rows):
        f = folds[row]
        for b in range(n_columns):
            top[b] = -np.inf
        for c in range(n_classes):
            g = min(c, n_covariances - 1)
            if g == c:
                for b in range(width):
                    residuals[b] = x[row, b]
                for s in range(k):
                    known = x[row, s]
                    for b in range(width):
                        residuals[b] -= slopes[f, g, s, b] * known
            for b in range(width):
                error = residuals[b] - centres[f, c, b]
                terms[b] = factors[f, g, b] * error * error + constants[f, g, b]
            total = base[row, c]
            for s in range(k):
                total += terms[s]
            for b in range(n_columns):
                value = out[row, c, b] + total + toggles[b]
                out[row, c, b] = value
                top[b] = value if value > top[b] else top[b]
        for c in range(n_classes):
            for b in range(n_columns):  # The floor keeps slow subnormal numbers away.
                shifted = out[row, c, b] - top[b]
                out[row, c, b] = shifted if shifted > np.float32(-30) else np.float32(-30)

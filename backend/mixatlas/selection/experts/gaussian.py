"""What LDA and QDA share: Gaussian classes, cross-validated from per-fold statistics.

Toggling a column changes a row's log-likelihood by that of the column's residual given the
others, so one Cholesky factor a fold serves every candidate. A categorical column adds the log
of its value's share in the class, apart from the numbers.
"""

from typing import ClassVar

import numpy as np

from mixatlas.compute import kernel
from mixatlas.selection.experts.base import Wrapper, signs_of
from mixatlas.selection.sample import Sample

POOLED_PRIOR_ROWS = 5  # Pull the pooled covariance toward the columns' own variances.
CLASS_PRIOR_ROWS = 20  # Pull a class's covariance toward the pooled one.
VALUE_PRIOR_ROWS = 5  # Pull a class's shares of a category toward the overall shares.


class GaussianWrapper(Wrapper):
    """Arrays run over folds, then classes (just one where they share a covariance)."""

    shared_covariance: ClassVar[bool]

    def __init__(self, sample: Sample, smooth: bool = False) -> None:
        super().__init__(sample, smooth)
        self._x = np.where(sample.categorical[:, None], 0.0, sample.values.astype(np.float64)).T
        self._x = np.ascontiguousarray(self._x - self._x.mean(axis=0))
        self._shape = (int(sample.folds.max()) + 1, sample.n_classes)
        self._cells = sample.folds * sample.n_classes + sample.classes

        self._counts = self._training_sums(np.ones((sample.n_rows, 1)))
        self._means = self._training_sums(self._x) / np.maximum(self._counts, 1)
        self._spread = self._x.var(axis=0) + 1e-6
        self._variances = self._shrink(self._x**2, self._means**2, self._spread)
        mass = self._training_sums(sample.weights[:, None])[..., 0]
        self._log_priors = np.log(np.maximum(mass, 1e-300))[sample.folds]
        self._covariances: dict[int, np.ndarray] = {}
        self._log_shares: dict[int, np.ndarray] = {}

    def votes(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        categorical, signs = self.sample.categorical, signs_of(subset, columns)
        numeric = [column for column in subset if not categorical[column]]
        base = sum((self._log_share(c) for c in subset if categorical[c]), self._log_priors)
        out = np.zeros((*base.shape, len(columns)), np.float32)
        for position in np.flatnonzero(categorical[columns]):
            out[..., position] = signs[position] * self._log_share(columns[position])

        # The subset's own columns come first, each given those before it: they sum to its score.
        every = np.array([*numeric, *columns])
        slopes, variances = self._regressions(numeric, columns)
        means = self._means[..., every]
        centres = means - (self._means[:, :, None, numeric] @ slopes)[:, :, 0]
        halves = np.concatenate([np.full(len(numeric), -0.5), -0.5 * signs * ~categorical[columns]])
        _add_log_likelihoods(
            _single(self._x[:, every]),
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

    def _regressions(self, numeric: list[int], columns: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the slopes on the subset, and the residual variances, of subset and columns."""
        variances = self._variances[..., columns]
        if not numeric:
            return np.zeros((*variances.shape[:2], 0, len(columns))), variances
        every = np.array([*numeric, *columns])
        covariances = np.stack([self._covariance(c) for c in numeric], axis=2).take(every, axis=3)
        k = len(numeric)
        whiten = np.linalg.inv(np.linalg.cholesky(covariances[..., :k]))
        precision = whiten.mT @ whiten
        slopes = precision @ covariances
        variances = self._variances[..., every] - (slopes * covariances).sum(axis=2)

        diagonal = np.diagonal(whiten, axis1=2, axis2=3)
        slopes[..., :k] = np.eye(k) - whiten.mT / diagonal[:, :, None]
        variances[..., :k] = diagonal**-2
        positions, members = np.nonzero(columns[:, None] == numeric)
        own = precision[:, :, members, members]
        slopes[..., k + positions] = (
            np.eye(k)[:, members] - precision[..., members] / own[:, :, None]
        )
        variances[..., k + positions] = 1 / own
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

    def _log_share(self, column: int) -> np.ndarray:
        """Return the log share of each row's value in each class, from the other folds."""
        if column not in self._log_shares:
            codes = self.sample.bins[column]
            shape = (*self._shape, int(codes.max()) + 1)
            counts = np.bincount(self._cells * shape[2] + codes, minlength=np.prod(shape))
            counts = counts.reshape(shape).sum(axis=0) - counts.reshape(shape)
            prior = VALUE_PRIOR_ROWS * np.bincount(codes) / len(codes)
            shares = (counts + prior) / (self._counts + VALUE_PRIOR_ROWS)
            self._log_shares[column] = np.log(shares[self.sample.folds, :, codes])
        return self._log_shares[column]

    def _training_sums(self, per_row: np.ndarray) -> np.ndarray:
        """Return, for each fold and class, the sum over that class's rows in the other folds."""
        sums = np.zeros((np.prod(self._shape), per_row.shape[1]))
        _add_rows(per_row, self._cells, sums)
        sums = sums.reshape(*self._shape, -1)
        return sums.sum(axis=0) - sums


def _single(array: np.ndarray) -> np.ndarray:
    return array.astype(np.float32, order="C")


@kernel
def _add_rows(per_row: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(cells)):
        cell = cells[row]
        for b in range(per_row.shape[1]):
            sums[cell, b] += per_row[row, b]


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

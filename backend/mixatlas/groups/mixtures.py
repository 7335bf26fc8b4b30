"""Mixture models of numbers and categories, of several sizes, fitted side by side.

Within a group the numbers follow a Gaussian, and each category has its own shares of values, as
in latent class analysis. The Gaussian's covariance discounts a direction in which groups are
long, such as some respondents' habit of agreeing with everything. The shares make a category
count exactly as much as it differs between groups.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from mixatlas._core.compute import exact_kernel, kernel
from mixatlas.data.tally import Rows
from mixatlas.groups.kmeans import memberships
from mixatlas.hierarchy import Hierarchy

# A group's covariance is a blend: this share is its own, and the rest is the mean of all groups'.
_OWN_COVARIANCE = 0.6
# The share of a spherical covariance in the blend. Without it a group could shrink onto one value
# of a count or a rating, where the likelihood has no bound.
_ROUNDNESS = 0.2
_PSEUDO_ROWS = 4  # Pull a group's shares of values toward the table's, so that none is 0.
# A group whose log probability is this far below the likeliest group's gets none of the row.
_NEGLIGIBLE = -12


@dataclass(frozen=True)
class Mixtures:
    """The log density of each group of each mixture, up to a constant, as a sum of terms."""

    counts: np.ndarray
    """How many groups each mixture has."""
    terms: np.ndarray
    """``float32``: (1, each number, each product of two numbers, each value) x all the groups."""

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where each mixture's groups begin, and then where the last one's end."""
        return np.r_[0, self.counts.cumsum()]

    def take(self, positions: np.ndarray | list[int]) -> Self:
        """Return some of the mixtures."""
        groups = np.concatenate([np.arange(*self.bounds[at : at + 2]) for at in positions])
        return type(self)(self.counts[positions], self.terms.take(groups, axis=1))

    def labels(self, rows: Rows) -> np.ndarray:
        """Return rows x mixtures: the likeliest group, from 0."""
        return _likeliest(self.scores(rows), self.bounds)

    def probabilities(self, rows: Rows) -> np.ndarray:
        """Return rows x groups. Each mixture's add up to 1."""
        scores = self.scores(rows)
        _normalise(scores, self.bounds)
        return scores

    def scores(self, rows: Rows) -> np.ndarray:
        """Return rows x groups of log densities, the same for a row alone as in any batch."""
        return _add_terms(_moments(rows.numbers), rows.codes, rows.starts, self.terms)


@dataclass(frozen=True)
class Emphasis:
    """What column weights and experts' hierarchies decide about every mixture."""

    numbers: float
    """The power to which the likelihood of a row's numbers is raised."""
    values: np.ndarray
    """The same for each value, as values x 1."""
    lending: "scipy.sparse.sparray"
    """Values x values: the share of a row that counts toward each value near its own."""

    @classmethod
    def of(cls, trees: list[Hierarchy], powers: np.ndarray) -> Self:
        """``powers`` has one entry for each numeric column, and then for each tree."""
        numeric, categorical = np.split(powers, [len(powers) - len(trees)])
        by_value = np.repeat(categorical, [len(tree.labels) for tree in trees])[:, None]
        lending = scipy.sparse.block_diag([*map(_lending, trees), scipy.sparse.eye_array(0)], "csr")
        # The numeric columns share one power, since their scaling already weights them against each
        # other.
        return cls(numeric.max(initial=0), by_value, lending)


class Fitter:
    """Fits mixtures to some rows, by expectation and maximisation (EM). ``weights`` average 1."""

    def __init__(self, rows: Rows, emphasis: Emphasis, weights: np.ndarray | None = None) -> None:
        self._weights = None if weights is None else weights.astype(np.float32)[:, None]
        self._n_rows, self._n_numbers = rows.numbers.shape
        self._emphasis = emphasis
        self._moments = _moments(rows.numbers)
        values = (rows.starts[:-1] + rows.codes.clip(0)).ravel()
        cells = (rows.codes >= 0).astype(np.float32).ravel()
        ends = np.arange(len(rows) + 1) * rows.codes.shape[1]
        self._values = scipy.sparse.csr_array((cells, values, ends), (len(rows), rows.starts[-1]))
        self._overall = ((self._values.sum(axis=0) + 0.1) / len(rows))[:, None]

    def start(self, labels: np.ndarray, counts: np.ndarray) -> Mixtures:
        """Return the mixtures that describe given clusters: rows x mixtures, each from 0."""
        return self._maximise(memberships(labels, counts), counts)

    def improve(self, mixtures: Mixtures, n_steps: int) -> Mixtures:
        """Take some steps of EM."""
        for _ in range(n_steps):
            shares = self._scores(mixtures)
            _normalise(shares, mixtures.bounds)
            mixtures = self._maximise(shares, mixtures.counts)
        return mixtures

    def labels(self, mixtures: Mixtures) -> np.ndarray:
        """A faster :meth:`Mixtures.labels` for these rows. It may settle a near tie otherwise."""
        return _likeliest(self._scores(mixtures), mixtures.bounds)

    def _scores(self, mixtures: Mixtures) -> np.ndarray:
        n_moments = self._moments.shape[1]
        scores = self._moments @ mixtures.terms[:n_moments]
        if self._values.nnz:
            scores += self._values @ mixtures.terms[n_moments:]
        return scores

    def _maximise(self, shares: np.ndarray, counts: np.ndarray) -> Mixtures:
        if self._weights is not None:
            shares = shares * self._weights
        sums = (shares.T @ self._moments).astype(float)
        sizes = sums[:, 0] + 1e-6
        by_number = self._emphasis.numbers * self._gaussians(sums, sizes, counts)
        by_number[:, 0] += np.log(sizes / self._n_rows)
        seen = self._emphasis.lending @ (self._values.T @ shares) + _PSEUDO_ROWS * self._overall
        by_value = self._emphasis.values * np.log(seen / (sizes + _PSEUDO_ROWS))
        return Mixtures(counts, np.ascontiguousarray(np.vstack([by_number.T, by_value]), "f4"))

    def _gaussians(self, sums: np.ndarray, sizes: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Return groups x moments: the terms of each group's Gaussian."""
        width = self._n_numbers
        if not width:
            return np.zeros((len(sizes), 1))
        first, second = np.triu_indices(width)
        means, rows = sums[:, 1 : 1 + width] / sizes[:, None], sizes[:, None, None]
        scatter = np.empty((len(sizes), width, width))
        scatter[:, first, second] = scatter[:, second, first] = sums[:, 1 + width :]
        scatter -= rows * means[:, :, None] * means[:, None]
        pooled = np.add.reduceat(scatter, counts.cumsum() - counts).repeat(counts, 0) / self._n_rows
        sphere = _ROUNDNESS * np.trace(pooled, axis1=1, axis2=2) / width + 1e-3
        own = _OWN_COVARIANCE * rows / (rows + width)
        covariances = (1 - _ROUNDNESS) * (own * scatter / rows + (1 - own) * pooled)
        covariances += sphere[:, None, None] * np.eye(width)

        precisions = np.linalg.inv(covariances)
        slopes = np.matvec(precisions, means)
        constants = np.linalg.slogdet(covariances).logabsdet + np.vecdot(slopes, means)
        curvatures = precisions[:, first, second] * np.where(first == second, -0.5, -1)
        return np.column_stack([-constants / 2, slopes, curvatures])


def _lending(tree: Hierarchy) -> "scipy.sparse.sparray":
    """Return values x values: how a row of each value is shared out among those near it.

    Only an expert's tree is followed. A learned one knows nothing that the shares cannot learn.
    """
    if tree.method != "expert":
        return scipy.sparse.eye_array(len(tree.labels))
    near = (1 - tree.distances**2) * (np.array(tree.counts)[:, None] + 0.1)
    return scipy.sparse.coo_array(near / near.sum(axis=0))


@exact_kernel
def _moments(numbers: np.ndarray) -> np.ndarray:
    """Return rows x (1, each number, the product of each number with itself and each later one)."""
    n_rows, width = numbers.shape
    out = np.empty((n_rows, (width + 1) * (width + 2) // 2), np.float32)
    for row in range(n_rows):
        out[row, 0], place = 1, 1 + width
        for first in range(width):
            out[row, 1 + first] = numbers[row, first]
            for second in range(first, width):
                out[row, place] = numbers[row, first] * numbers[row, second]
                place += 1
    return out


@exact_kernel
def _add_terms(
    moments: np.ndarray, codes: np.ndarray, starts: np.ndarray, terms: np.ndarray
) -> np.ndarray:
    n_moments, n_groups = moments.shape[1], terms.shape[1]
    out = np.zeros((len(moments), n_groups), np.float32)
    for row in range(len(moments)):
        for moment in range(n_moments):
            factor = moments[row, moment]
            for group in range(n_groups):
                out[row, group] += factor * terms[moment, group]
        for column in range(codes.shape[1]):
            if codes[row, column] >= 0:
                line = n_moments + starts[column] + codes[row, column]
                for group in range(n_groups):
                    out[row, group] += terms[line, group]
    return out


@kernel
def _likeliest(scores: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    labels = np.empty((len(scores), len(bounds) - 1), np.int16)
    for row in range(len(scores)):
        for mixture in range(len(bounds) - 1):
            own = scores[row, bounds[mixture] : bounds[mixture + 1]]
            best, top = 0, own[0]
            for group in range(1, len(own)):
                best = group if own[group] > top else best
                top = own[group] if own[group] > top else top
            labels[row, mixture] = best
    return labels


@exact_kernel
def _normalise(scores: np.ndarray, bounds: np.ndarray) -> None:
    """Turn log densities into probabilities, in place."""
    for row in range(len(scores)):
        for mixture in range(len(bounds) - 1):
            own = scores[row, bounds[mixture] : bounds[mixture + 1]]
            top, total = own[0], np.float32(0)
            for group in range(1, len(own)):
                top = own[group] if own[group] > top else top
            for group in range(len(own)):
                gap = own[group] - top
                own[group] = np.exp(gap) if gap > _NEGLIGIBLE else 0
                total += own[group]
            for group in range(len(own)):
                own[group] /= total

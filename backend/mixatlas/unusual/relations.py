"""Do a row's cells go together? Each is compared with what the row's other cells predict.

The rows, with 1-of-k categories, are taken as normal, with a covariance of a few principal
components plus equal noise. Its inverse is then proportional to ``I - L @ L.T``, for loadings
``L``, and that gives every column's regression on all the others in time linear in the columns.
A cell's *cost* is the size of its residual, in that regression's own deviations.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mixatlas._core.compute import exact_kernel, kernel
from mixatlas._core.linear import principal_components
from mixatlas.data.tally import Rows, tally
from mixatlas.unusual.crowds import FEWEST_ROWS

_MOST_COMPONENTS = 64  # Scoring a cell takes time in proportion to the components.
_ROWS_PER_COMPONENT = 10  # With fewer, components would fit the noise of a short table.
# Noise that is added to every direction, as a share of the mean variance. It keeps an exact
# relation, such as a copied column, from dividing by zero.
_RIDGE = 0.02
# Rarer values would not reach the leading components, and leaving them out bounds the memory.
_LEAST_SHARE = 0.005
# These two end the conjugate gradients that fill in unknown cells.
_MOST_STEPS = 32
_TOLERANCE = 1e-8


@dataclass(frozen=True)
class Relations:
    """How the columns vary together, from which each cell is predicted by the rest of its row.

    A *line* is one numeric column, or one value of a category. All arrays are ``float32``.
    """

    means: np.ndarray
    """By line."""
    loadings: np.ndarray
    """Lines x components."""
    offsets: np.ndarray
    """Categorical columns x components: the mean loading of each column's values."""
    usual: np.ndarray
    """Each column's mean cost, which stands in for an unknown cell's."""

    @classmethod
    def fit(cls, rows: Rows, rng: np.random.Generator) -> Self:
        sums = tally(rows, np.zeros(len(rows), np.int32), 1)
        means = np.append(sums.means(), sums.counts / len(rows)).astype(np.float32)
        common = np.flatnonzero(sums.counts[0] >= max(FEWEST_ROWS, _LEAST_SHARE * len(rows)))
        lines = np.append(np.arange(sums.n_numeric), sums.n_numeric + common)
        owners = np.searchsorted(rows.starts, common, "right") - 1
        indicators = rows.codes[:, owners] == common - rows.starts[owners]
        centred = np.nan_to_num(np.hstack([rows.numbers, indicators]) - means[lines], copy=False)

        rank = min(_MOST_COMPONENTS, len(rows) // _ROWS_PER_COMPONENT, len(lines))
        loadings = np.zeros((len(means), rank), np.float32)
        if rank and centred.any():
            found = _loadings(centred, rank, rng)
            loadings[lines, : found.shape[1]] = found
        n_columns = sums.n_numeric + rows.codes.shape[1]
        offsets = np.add.reduceat(means[:, None] * loadings, sums.n_numeric + rows.starts[:-1])
        relations = cls(means, loadings, offsets, np.zeros(n_columns, np.float32))
        costs = np.ma.masked_invalid(relations.cell_costs(rows))
        return replace(relations, usual=costs.mean(axis=0).filled(0).astype(np.float32))

    def score(self, rows: Rows) -> np.ndarray:
        """Return each row's total cost."""
        return self._measure(rows)[0]

    def cell_costs(self, rows: Rows) -> np.ndarray:
        """Return rows x columns of costs; NaN where unknown."""
        return self._measure(rows)[1]

    def expected(self, row: Rows) -> np.ndarray:
        """Return a prediction by line for one row. It holds for the row's unknown cells."""
        return self.means + self.loadings @ self._project(row)[0]

    @cached_property
    def _lengths(self) -> np.ndarray:
        """By component: its squared length."""
        return np.square(self.loadings).sum(axis=0, dtype=float).astype(np.float32)

    @cached_property
    def _factors(self) -> np.ndarray:
        """By line: what makes a residual's variance the same as every other line's."""
        return np.maximum(1 - np.square(self.loadings).sum(axis=1), 1e-6) ** -0.5

    def _project(self, rows: Rows) -> np.ndarray:
        points = np.zeros((len(rows), self.loadings.shape[1]), np.float32)
        model = self.means, self.loadings, self.offsets, self._lengths
        _project(rows.numbers, rows.codes, rows.starts, *model, points)
        return points

    def _measure(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        scores = np.empty(len(rows), np.float32)
        costs = np.empty((len(rows), len(self.usual)), np.float32)
        model = self.means, self.loadings, self._factors, self.usual
        _costs(rows.numbers, rows.codes, rows.starts, *model, self._project(rows), costs, scores)
        return scores, costs


def _loadings(centred: np.ndarray, rank: int, rng: np.random.Generator) -> np.ndarray:
    """Return the principal axes, each shrunk by the share of its variance that is not noise."""
    axes, variances = principal_components(centred, rank, rng)
    n_lines, total = centred.shape[1], np.square(centred).sum(dtype=float) / len(centred)
    noise = max(total - variances.sum(), 0) / max(n_lines - rank, 1)
    return axes * np.sqrt((variances - noise).clip(0) / (variances + _RIDGE * total / n_lines))


@exact_kernel
def _project(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    means: np.ndarray,
    loadings: np.ndarray,
    offsets: np.ndarray,
    lengths: np.ndarray,
    points: np.ndarray,
) -> None:
    """Add each centred ``row @ loadings`` to its point, with unknown cells at their likeliest."""
    n_numeric, rank = numbers.shape[1], loadings.shape[1]
    is_unknown = np.zeros(len(means), np.bool_)
    for row in range(len(points)):
        has_gaps = False
        for column in range(n_numeric):
            number = numbers[row, column] - means[column]
            if number != number:
                is_unknown[column] = has_gaps = True
                continue
            for axis in range(rank):
                points[row, axis] += number * loadings[column, axis]
        for column in range(codes.shape[1]):
            if codes[row, column] < 0:
                is_unknown[n_numeric + starts[column] : n_numeric + starts[column + 1]] = True
                has_gaps = True
                continue
            line = np.uint64(n_numeric + starts[column] + codes[row, column])
            for axis in range(rank):
                points[row, axis] += loadings[line, axis] - offsets[column, axis]
        if has_gaps:
            _fill_in(is_unknown, loadings, lengths, points[row])
            is_unknown[:] = False


@exact_kernel
def _fill_in(
    is_unknown: np.ndarray, loadings: np.ndarray, lengths: np.ndarray, point: np.ndarray
) -> None:
    """Move a point to where it would be if its unknown lines had no residual.

    With ``M`` their loadings, that solves ``(I - M.T @ M) @ new = old``. Conjugate gradients do it
    in as many steps as there are unknown lines, which is usually one or two.
    """
    n_unknown = int(np.count_nonzero(is_unknown))
    # The components are orthogonal, so ``M.T @ M`` is also their squared lengths less the same
    # product of the known lines. That is less work for a row that lacks most of its columns.
    by_known = 2 * n_unknown > len(is_unknown)
    lines = np.flatnonzero(is_unknown != by_known)
    left, direction, image = np.empty_like(point), np.empty_like(point), np.empty_like(point)
    _gram_product(lines, by_known, loadings, lengths, point, left)
    size = np.float32(0)
    for axis in range(len(point)):
        direction[axis] = left[axis]
        size += left[axis] * left[axis]
    small_enough = _TOLERANCE * size
    for _ in range(min(n_unknown, _MOST_STEPS)):
        if size <= small_enough:
            return
        _gram_product(lines, by_known, loadings, lengths, direction, image)
        curvature = new_size = np.float32(0)
        for axis in range(len(point)):
            image[axis] = direction[axis] - image[axis]
            curvature += direction[axis] * image[axis]
        if curvature <= 0:  # The matrix is positive definite, so only rounding leads here.
            return
        for axis in range(len(point)):
            point[axis] += size / curvature * direction[axis]
            left[axis] -= size / curvature * image[axis]
            new_size += left[axis] * left[axis]
        for axis in range(len(point)):
            direction[axis] = left[axis] + new_size / size * direction[axis]
        size = new_size


@exact_kernel
def _gram_product(
    lines: np.ndarray,
    by_known: bool,
    loadings: np.ndarray,
    lengths: np.ndarray,
    vector: np.ndarray,
    out: np.ndarray,
) -> None:
    """Set ``out`` to ``M.T @ M @ vector``. ``lines`` are those of ``M``, or else the known."""
    for axis in range(len(vector)):
        out[axis] = lengths[axis] * vector[axis] if by_known else 0
    for line in lines:
        along = _dot(loadings[line], vector)
        along = -along if by_known else along
        for axis in range(len(vector)):
            out[axis] += along * loadings[line, axis]


@exact_kernel
def _costs(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    means: np.ndarray,
    loadings: np.ndarray,
    factors: np.ndarray,
    usual: np.ndarray,
    points: np.ndarray,
    costs: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill in each cell's cost and each row's total. Of a category, its own value's line counts."""
    n_numeric = numbers.shape[1]
    for row in range(len(scores)):
        total = np.float32(0)
        for column in range(len(usual)):
            if column < n_numeric:
                line, cell = np.uint64(column), numbers[row, column]
            else:
                code = codes[row, column - n_numeric]
                line = np.uint64(n_numeric + starts[column - n_numeric] + max(code, 0))
                cell = np.float32(1 if code >= 0 else np.nan)
            if cell != cell:
                costs[row, column] = np.nan
                total += usual[column]
                continue
            predicted = _dot(loadings[line], points[row])
            costs[row, column] = abs(cell - means[line] - predicted) * factors[line]
            total += costs[row, column]
        scores[row] = total


@kernel
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    """Vectorised, so the order of adding depends on the length. That is the same for all rows."""
    total = np.float32(0)
    for axis in range(len(first)):
        total += first[axis] * second[axis]
    return total

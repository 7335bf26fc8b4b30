"""Rows as points of a few coordinates a column, which is what mixtures can be fitted to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import eigh

from mixatlas._core.linear import principal_components
from mixatlas.data.tally import Rows
from mixatlas.som.space import Axis, Space

# The most coordinates for one categorical column, so that 500 values cost no more than 17.
_MOST_COORDINATES = 16
_DONORS = 400  # Each row with a missing cell is compared with this many of the most complete rows.
# The fewest rows that may lend values to a column, so that its gaps are not all filled alike.
_FEWEST_DONORS = 30


@dataclass(frozen=True)
class Embedding:
    """Turns a space's rows into centred points with that space's distances."""

    centres: np.ndarray
    """The mean of each numeric column."""
    values: list[np.ndarray]
    """For each categorical column, values x coordinates, then a line of zeros for unknown."""

    @classmethod
    def of(cls, space: Space, rows: Rows) -> Self:
        """Fit to rows that :func:`without_missing_values` has been applied to."""
        known = np.maximum(np.count_nonzero(~np.isnan(rows.numbers), axis=0), 1)
        centres = np.nansum(rows.numbers, axis=0, dtype=float) / known
        values = [*map(_coordinates, space.categorical, rows.codes.T)]
        return cls(centres.astype(np.float32), values)

    @cached_property
    def widths(self) -> np.ndarray:
        """How many coordinates each column has."""
        return np.array([1] * len(self.centres) + [table.shape[1] for table in self.values])

    def points(self, rows: Rows) -> np.ndarray:
        """Return rows x coordinates, with an unknown cell at its column's centre."""
        looked_up = [table[codes] for table, codes in zip(self.values, rows.codes.T, strict=True)]
        return np.hstack([np.nan_to_num(rows.numbers - self.centres), *looked_up])

    def by_column(self, by_coordinate: np.ndarray, axis: int = -1) -> np.ndarray:
        """Sum over each column's coordinates."""
        return np.add.reduceat(by_coordinate, self.widths.cumsum() - self.widths, axis)


def without_missing_values(space: Space, rows: Rows) -> Rows:
    """Treat a missing category as unknown, so that rows are not alike for both lacking it.

    The exception is a column such as a tick box, whose only contrast is a value or none.
    """
    codes = rows.codes.copy()
    for position, axis in enumerate(space.categorical):
        if axis.coding.has_missing and len(axis.coding.values) > 1:
            codes[codes[:, position] == len(axis.coding.labels) - 1, position] = -1
    return Rows(rows.numbers, codes, rows.starts)


def filled_in(rows: Rows, embedding: Embedding) -> Rows:
    """Give each unknown cell the value of the most similar row that has one.

    Left at the centre, rows that skip the same questions would form a cloud of their own.
    Similarity is judged on the columns that the row does have.
    """
    unknown = rows.unknown_cells()
    gappy = np.flatnonzero(unknown.any(axis=1))
    if not gappy.size:
        return rows
    seen = np.repeat(~unknown[gappy], embedding.widths, axis=1).astype(np.float32)
    offered = np.argsort(unknown.sum(axis=1), kind="stable")[:_DONORS]
    # If few of the most complete rows have some column, add donor rows that do have it.
    lacked = ~unknown[:, np.count_nonzero(~unknown[offered], axis=0) < _FEWEST_DONORS]
    offered = np.union1d(offered, np.nonzero(lacked & (lacked.cumsum(0) <= _FEWEST_DONORS))[0])
    offers = embedding.points(rows[offered]).T
    distances = seen @ np.square(offers) - 2 * embedding.points(rows[gappy]) @ offers
    # A little noise breaks ties, so that rows with equally near donors do not all take the same
    # one.
    distances += np.random.default_rng(0).random(distances.shape, np.float32) * 1e-3
    numbers, codes = rows.numbers.copy(), rows.codes.copy()
    for cells, lacking in zip([*numbers.T, *codes.T], unknown.T, strict=True):
        if lacking.any() and not lacking.all():
            donors = np.flatnonzero(~lacking[offered])
            nearest = distances[np.ix_(lacking[gappy], donors)].argmin(axis=1)
            cells[lacking] = cells[offered[donors[nearest]]]
    return Rows(numbers, codes, rows.starts)


def principal_axes(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return coordinates x at most ``count`` directions of most variance, the widest first."""
    return principal_components(points - points.mean(axis=0), count, rng)[0]


def _coordinates(axis: Axis, codes: np.ndarray) -> np.ndarray:
    """Place a column's values by classical scaling of their tree, weighted by their rows."""
    assert axis.hierarchy
    n_values = len(axis.hierarchy.labels)
    counts = np.bincount(codes[codes >= 0], minlength=n_values)
    shares = counts / max(int(counts.sum()), 1)
    squares = (axis.factor * axis.hierarchy.distances) ** 2
    to_centre = squares @ shares
    products = (to_centre + to_centre[:, None] - squares - shares @ to_centre) / 2
    roots = np.sqrt(shares)
    widest = n_values - min(n_values - 1, _MOST_COORDINATES), n_values - 1
    variances, vectors = eigh(products * roots * roots[:, None], subset_by_index=widest)
    placed = (products * roots) @ vectors / np.sqrt(np.maximum(variances, 1e-9))
    return np.vstack([placed * (counts > 0)[:, None], np.zeros(len(variances))], dtype=np.float32)

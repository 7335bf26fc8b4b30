"""Is a row far from the others? A smooth density, built on small clusters of rows.

It does the job of the mean distance to a row's neighbours without keeping any rows. A cell's
*cost* in a cluster, here called a crowd, is its negative log likelihood there: normal for a
number, and by the crowd's shares for a category.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from mixatlas._core.compute import exact_kernel
from mixatlas.data.tally import Rows, Tally, tally
from mixatlas.som.search import Codebook

FEWEST_ROWS = 5
"""A crowd has at least this many rows, if the table has, so a model file reveals no single row."""

# On the tuning tables, twice as many crowds found no more unusual rows, and half as many found
# fewer.
_MOST_CROWDS = 128
_ROWS_PER_CROWD = 10  # On average, so that most crowds have enough rows to be kept.
_ROUNDS = 3  # Crowds only have to cover the rows, so k-means need not converge.
_PRIOR_ROWS = 5  # Pull a crowd's shares of values toward the table's, so that no cost is infinite.
# Added to each number's variance within crowds, where the whole column's is about 1. Otherwise a
# column that the crowds happen to split exactly would outweigh all the others.
_BLUR = 0.2
_ROWS_FOR_USUAL = 256  # Enough rows to estimate each column's mean cost.


@dataclass(frozen=True)
class Crowds:
    """Small clusters of rows, and what a cell costs in each. All arrays are ``float32``."""

    centres: np.ndarray
    """Numeric columns x crowds."""
    sharpness: np.ndarray
    """By numeric column: what a squared gap to a centre is multiplied by to give its cost."""
    table: np.ndarray
    """Values x crowds: costs."""
    rarity: np.ndarray
    """By crowd: the negative log of its share of the rows."""
    usual: np.ndarray
    """Each column's mean cost, which stands in for an unknown cell's."""

    @classmethod
    def fit(cls, rows: Rows, overall: np.ndarray, rng: np.random.Generator) -> Self:
        """Cluster shuffled rows. ``overall`` is each value's share of the whole table, above 0."""
        members, sums = _cluster(rows, rng)
        centres = sums.means()
        squares = np.square(rows.numbers - centres[members])
        known = np.maximum((~np.isnan(squares)).sum(axis=0), 1)
        shares = (sums.counts + _PRIOR_ROWS * overall) / (sums.sizes[:, None] + _PRIOR_ROWS)
        arrays = (
            centres.T,
            0.5 / (np.nansum(squares, axis=0) / known + _BLUR),
            -np.log(shares.T),
            -np.log(sums.sizes / len(rows)),
            np.zeros(rows.numbers.shape[1] + rows.codes.shape[1]),
        )
        crowds = cls(*(np.ascontiguousarray(array, np.float32) for array in arrays))
        costs = np.ma.masked_invalid(crowds.cell_costs(rows[:_ROWS_FOR_USUAL]))
        return replace(crowds, usual=costs.mean(axis=0).filled(0).astype(np.float32))

    @property
    def width(self) -> float:
        """The difference in cost at which one crowd counts e times less than another.

        A sum of costs varies by the root of their number. At that width a row is judged by
        several crowds, so a few odd rows that have a crowd to themselves still stand out.
        """
        return len(self.usual) ** 0.5

    def score(self, rows: Rows) -> np.ndarray:
        """Return each row's soft minimum, over the crowds, of its total cost."""
        return self._measure(rows)[0]

    def cell_costs(self, rows: Rows) -> np.ndarray:
        """Return rows x columns of mean cost in the crowds near each row; NaN where unknown."""
        weights = self._weights(rows, self.width)
        means = np.einsum("rk,ck->rc", weights, self.centres)
        squares = np.einsum("rk,ck->rc", weights, self.centres**2)
        numeric = self.sharpness * ((rows.numbers - means) ** 2 + squares - means**2)
        lines = (rows.starts[:-1] + rows.codes).T
        costs = np.array([(self.table[line] * weights).sum(axis=1) for line in lines])
        return np.hstack([numeric, np.where(rows.codes < 0, np.nan, costs.reshape(lines.shape).T)])

    def expected(self, row: Rows) -> np.ndarray:
        """Return each number's mean, then each value's share, in the crowds nearest to one row."""
        # Weigh crowds more sharply than the likelihood does, or its smoothed shares would let in
        # crowds of other categories.
        weights = self._weights(row, 0.5)[0]
        return np.append(self.centres @ weights, np.exp(-self.table) @ weights)

    def _weights(self, rows: Rows, width: float) -> np.ndarray:
        return softmax(-self._measure(rows)[1] / width, axis=1)

    def _measure(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        scores = np.empty(len(rows), np.float32)
        totals = np.empty((len(rows), len(self.rarity)), np.float32)
        model = self.centres, self.sharpness, self.table, self.rarity, self.usual
        width = np.float32(self.width)
        _soft_minimum(rows.numbers, rows.codes, rows.starts, *model, width, totals, scores)
        return scores, totals


def _cluster(rows: Rows, rng: np.random.Generator) -> tuple[np.ndarray, Tally]:
    """Return each row's crowd, and the crowds' sums, after a few rounds of k-means.

    ``groups.kmeans`` needs complete points, with a coordinate for each value of a category. The
    map's own search takes rows as they are, so a round is one search and one tally.
    """
    n_crowds = int(np.clip(len(rows) // _ROWS_PER_CROWD, 1, _MOST_CROWDS))
    seeds = rows[rng.choice(len(rows), n_crowds, replace=False)]
    sums = tally(seeds, np.arange(n_crowds), n_crowds)
    for fewest in [1] * (_ROUNDS - 1) + [min(FEWEST_ROWS, len(rows))]:
        members = _codebook(sums, rows).search(rows).units
        is_kept = np.bincount(members, minlength=len(sums.sizes)) >= fewest
        if not is_kept.all():  # Hand the rows of the smallest crowds to the others.
            members = _codebook(replace(sums, cells=sums.cells[is_kept]), rows).search(rows).units
        _, members = np.unique(members, return_inverse=True)
        sums = tally(rows, members, int(members.max()) + 1)
    return members, sums


def _codebook(sums: Tally, rows: Rows) -> Codebook:
    """Return the crowds' means, for a search by Euclidean distance with 1-of-k categories."""
    shares = sums.counts / sums.sizes[:, None]
    lengths = np.add.reduceat(shares**2, rows.starts[:-1], axis=1)
    table = 1 - 2 * shares + np.repeat(lengths, np.diff(rows.starts), axis=1)
    arrays = sums.means(), shares, table.T, np.ones(sums.n_numeric + rows.codes.shape[1])
    return Codebook(*(np.ascontiguousarray(array, np.float32) for array in arrays))


@exact_kernel
def _soft_minimum(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    centres: np.ndarray,
    sharpness: np.ndarray,
    table: np.ndarray,
    rarity: np.ndarray,
    usual: np.ndarray,
    width: np.float32,
    totals: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fill ``totals``, rows x crowds, and score ``-width * log(sum(exp(-totals / width)))``."""
    n_numeric, n_crowds = centres.shape
    # Floats that are not negative sort as their bits do, and a minimum of integers is vectorised.
    bits = totals.view(np.int32)
    least_bits = np.empty(1, np.int32)
    least = least_bits.view(np.float32)
    step = np.float32(1 / (64 * width))
    for row in range(len(scores)):
        unknown_cost = np.float32(0)
        for crowd in range(n_crowds):
            totals[row, crowd] = width * rarity[crowd]
        for column in range(n_numeric):
            number, factor = numbers[row, column], sharpness[column]
            if number != number:
                unknown_cost += usual[column]
                continue
            for crowd in range(n_crowds):
                gap = number - centres[column, crowd]
                totals[row, crowd] += factor * gap * gap
        for column in range(codes.shape[1]):
            if codes[row, column] < 0:
                unknown_cost += usual[n_numeric + column]
                continue
            line = np.uint64(starts[column] + codes[row, column])
            for crowd in range(n_crowds):
                totals[row, crowd] += table[line, crowd]

        lowest = bits[row, 0]
        for crowd in range(n_crowds):
            lowest = min(lowest, bits[row, crowd])
        least_bits[0] = lowest
        best, mass = least[0], np.float32(0)
        for crowd in range(n_crowds):
            # (1 - x / 64) ** 64 is within 0.005 of exp(-x), which numba does not vectorise.
            weight = max(np.float32(1) - (totals[row, crowd] - best) * step, np.float32(0.5))
            for _ in range(6):
                weight *= weight
            mass += weight
        scores[row] = best - width * np.log(mass) + unknown_cost

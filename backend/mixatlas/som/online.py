"""The online trainer, as published: one row at a time, with categories as points on a tree."""

from collections.abc import Iterable

import numpy as np

from mixatlas._core.compute import kernel, row_blocks
from mixatlas.data.tally import Rows, Tally
from mixatlas.som.batch import BatchTrainer
from mixatlas.som.lattice import Lattice
from mixatlas.som.search import Codebook
from mixatlas.som.space import Space, one_hot

_STEPS_AT_ONCE = 2048  # Bounds the memory of rows with 1-of-k columns.
_LEAST_PULL = 1e-3  # Units that a row would pull less than this are skipped.
# The fewest rows for each unit in an epoch. A row moves a unit only part of the way.
_LEAST_ROWS_PER_UNIT = 20


class OnlineTrainer:
    """Keeps each unit's numbers and, for each tree, an anchor leaf and an offset from the root.

    1-of-k columns have no tree: as in the paper, each of their values is one more number.
    """

    def __init__(self, space: Space, start: Tally, lattice: Lattice, radius: float) -> None:
        self._space = space
        axes, spans = space.categorical, space.value_spans
        is_onehot = np.array([axis.is_onehot for axis in axes], bool)
        factors = np.array([axis.factor for axis in axes])
        self._trees = np.flatnonzero(~is_onehot)
        self._spans = [spans[tree] for tree in self._trees]
        self._factors = factors[self._trees]
        self._indicators = np.repeat(is_onehot, space.sizes)
        self._indicator_height = np.repeat(factors, space.sizes)[self._indicators] / 2**0.5
        self._cpm = np.zeros((sum(space.sizes), max(space.sizes, default=0)))

        first = BatchTrainer(space, start, lattice, radius).codebook(lattice, radius)
        self._means = self._with_indicators(first.means, first.shares).T.copy()
        self._anchors = np.zeros((len(self._trees), len(lattice)), np.int32)
        self._offsets = np.zeros(self._anchors.shape)
        for tree, span in enumerate(self._spans):
            self._cpm[span, : span.stop - span.start] = space.hierarchies[self._trees[tree]].cpm
            self._anchors[tree] = first.table[span].argmin(axis=0)
            nearest = np.sqrt(first.table[span].min(axis=0)) / self._factors[tree]
            self._offsets[tree] = np.maximum(0.5 - nearest, 0)

    @staticmethod
    def rows_to_see(planned: int, n_units: int, n_sampled: int) -> int:
        """Repeat the rows of a short table. Keep to the sample, since the table may be sorted."""
        return max(min(planned, n_sampled), _LEAST_ROWS_PER_UNIT * n_units)

    def codebook(self, lattice: Lattice, radius: float) -> Codebook:
        """Return the units, with the published distance from each value to each tree point."""
        n_numeric = self._space.n_numeric
        shares = np.zeros((len(lattice), len(self._indicators)))
        shares[:, self._indicators] = self._means[n_numeric:].T / self._indicator_height
        for span, anchors, offsets in zip(self._spans, self._anchors, self._offsets, strict=True):
            # A point on a tree has no exact shares of values. These approximate ones only serve to
            # compare units.
            shares[:, span] = (1 - 2 * offsets[:, None]) / (span.stop - span.start)
            shares[np.arange(len(lattice)), span.start + anchors] += 2 * offsets
        codebook = self._space.codebook(self._means[:n_numeric].T.copy(), shares)
        for tree, span in enumerate(self._spans):
            offsets = self._offsets[tree]
            shared = np.minimum(offsets, self._cpm[span][:, self._anchors[tree]])
            codebook.table[span] = (self._factors[tree] * (offsets + 0.5 - 2 * shared)) ** 2
        return codebook

    def epoch(
        self, lattice: Lattice, blocks: Iterable[Rows], radius: float, rates: tuple[float, float]
    ) -> np.ndarray:
        """Learn from some rows, and return each unit's sum of squared errors.

        ``rates`` is the first learning rate, and how much it falls with each row.
        """
        self._adopt_new_units(lattice)
        errors = np.zeros(len(lattice))
        rate, fall = rates
        for block in blocks:
            for rows in (block[steps] for steps in row_blocks(len(block), _STEPS_AT_ONCE)):
                numbers = rows.numbers.astype(float)
                if self._indicators.any():
                    numbers = self._with_indicators(numbers, one_hot(rows))
                _train(
                    np.ascontiguousarray(numbers),
                    np.ascontiguousarray(rows.codes[:, self._trees]),
                    rows.starts[self._trees],
                    self._cpm,
                    self._factors,
                    (self._means, self._anchors, self._offsets),
                    lattice.positions / radius,
                    rate - fall * np.arange(len(rows)),
                    errors,
                )
                rate -= fall * len(rows)
        return errors

    def _with_indicators(self, numbers: np.ndarray, shares: np.ndarray) -> np.ndarray:
        return np.hstack([numbers, shares[:, self._indicators] * self._indicator_height])

    def _adopt_new_units(self, lattice: Lattice) -> None:
        """Start each new unit as a copy of the nearest old one."""
        n_old = self._means.shape[1]
        gaps = lattice.positions[n_old:, None] - lattice.positions[:n_old]
        source = np.concatenate([np.arange(n_old), (gaps**2).sum(axis=2).argmin(axis=1)])
        self._means = self._means.take(source, axis=1)
        self._anchors = self._anchors.take(source, axis=1)
        self._offsets = self._offsets.take(source, axis=1)


@kernel
def _train(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    cpm: np.ndarray,
    factors: np.ndarray,
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    positions: np.ndarray,
    rates: np.ndarray,
    errors: np.ndarray,
) -> None:
    """Present each row in turn. ``positions`` are in radii."""
    means, anchors, offsets = state
    n_units = len(errors)
    squares = np.empty(n_units)
    for row in range(len(rates)):
        for unit in range(n_units):
            squares[unit] = 0
        for column in range(len(means)):
            number = numbers[row, column]
            if number == number:
                for unit in range(n_units):
                    squares[unit] += (number - means[column, unit]) ** 2
        for tree in range(len(starts)):
            line, factor = starts[tree] + codes[row, tree], factors[tree]
            for unit in range(n_units):
                offset = offsets[tree, unit]
                shared = min(offset, cpm[line, np.uint32(anchors[tree, unit])])
                squares[unit] += (factor * (offset + 0.5 - 2 * shared)) ** 2
        winner = np.argmin(squares)
        errors[winner] += squares[winner]

        for unit in range(n_units):
            across = positions[unit, 0] - positions[winner, 0]
            up = positions[unit, 1] - positions[winner, 1]
            exponent = -0.5 * (across * across + up * up)
            if exponent < np.log(_LEAST_PULL):
                continue
            pull = rates[row] * np.exp(exponent)
            for column in range(len(means)):
                if numbers[row, column] == numbers[row, column]:
                    means[column, unit] += pull * (numbers[row, column] - means[column, unit])
            for tree in range(len(starts)):
                offset = offsets[tree, unit]
                shared = min(offset, cpm[starts[tree] + codes[row, tree], anchors[tree, unit]])
                step = pull * (offset + 0.5 - 2 * shared)
                if step <= offset - shared:
                    offsets[tree, unit] = offset - step
                else:
                    anchors[tree, unit] = codes[row, tree]
                    offsets[tree, unit] = 2 * shared - offset + step

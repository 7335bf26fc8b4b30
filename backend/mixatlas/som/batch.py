"""The batch trainer: each unit becomes the neighbourhood-weighted mean of the rows."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from mixatlas.data.tally import Rows, Tally, tally
from mixatlas.som.lattice import Lattice
from mixatlas.som.search import Codebook
from mixatlas.som.space import Space


class BatchTrainer:
    """Keeps the sums of each unit's rows, from which a map of any size and radius follows."""

    def __init__(self, space: Space, start: Tally, lattice: Lattice, radius: float) -> None:
        self._space = space
        self._sums = start.cells
        self._radius = radius
        self._wobble = lru_cache(1)(_wobble)

    @staticmethod
    def rows_to_see(planned: int, n_units: int, n_sampled: int) -> int:
        return planned

    def codebook(self, lattice: Lattice, radius: float) -> Codebook:
        """Return the units. New ones have no rows yet, and take after their neighbours."""
        return self._mean_of(self._near(lattice, radius))

    def epoch(
        self, lattice: Lattice, blocks: Iterable[Rows], radius: float, rates: tuple[float, float]
    ) -> np.ndarray:
        """Learn from some rows, and return each unit's sum of squared errors."""
        near = self._near(lattice, radius)
        if len(lattice) > len(self._sums) or radius < self._radius:
            # Break ties. Two categories that share a unit, and are equally far from every other
            # unit, would otherwise always move together and never get a unit each.
            near.counts[:] *= self._wobble(near.counts.shape)
        codebook, self._radius = self._mean_of(near), radius
        self._sums = np.zeros((len(lattice), self._sums.shape[1]))
        errors = np.zeros(len(lattice))
        for rows in blocks:
            found = codebook.search(rows)
            self._sums += tally(rows, found.units, len(lattice)).cells
            errors += np.bincount(found.units, found.errors, len(lattice))
        return errors

    def _near(self, lattice: Lattice, radius: float) -> Tally:
        return Tally(lattice.smooth(self._sums, radius), self._space.n_numeric)

    def _mean_of(self, near: Tally) -> Codebook:
        shares = np.empty(near.counts.shape, np.float32)
        return self._space.codebook(
            near.means(), np.divide(near.counts, near.sizes[:, None], shares)
        )


def _wobble(shape: tuple[int, ...]) -> np.ndarray:
    """Return factors within 2% of 1. They are the same each time, as they only break ties."""
    factors = np.random.default_rng(0).random(shape, np.float32)
    factors *= 0.04
    factors += 0.98
    return factors

"""Where units lie, who neighbours whom, and the neighbourhood that ties them together."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from mixatlas._core.compute import kernel, thread_map
from mixatlas.options.map import LatticeKind

# The steps to a unit's neighbours, anticlockwise from the east. On a hexagonal lattice x counts
# half steps, so that all coordinates are whole numbers.
_STEPS = {
    "hex": np.array([(2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1)]),
    "rect": np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]),
}
_SPACING = {"hex": np.array([0.5, 0.75**0.5]), "rect": np.array([1.0, 1.0])}

# How many radii the neighbourhood reaches. Beyond that a Gaussian is under four millionths.
_REACH = 5
_LEAST_EXPONENT = -200  # Keeps the weight of the furthest unit above 0.
_STRIP = 512  # Columns of values for one thread to smooth. Fewer are not worth handing over.


@dataclass(frozen=True)
class Lattice:
    """A set of sites on a hexagonal or rectangular grid."""

    kind: LatticeKind
    sites: np.ndarray
    """Units x (column, row), in whole numbers."""

    @classmethod
    def grid(cls, kind: LatticeKind, n_rows: int, n_columns: int) -> Self:
        """Return a fixed map, numbered row by row."""
        rows, columns = np.divmod(np.arange(n_rows * n_columns), n_columns)
        if kind == "hex":
            columns = 2 * columns + rows % 2
        return cls(kind, np.column_stack([columns, rows]))

    @classmethod
    def seed(cls, kind: LatticeKind, max_units: int) -> Self:
        """Return one unit and its neighbours, where a growing map starts."""
        return cls(kind, np.vstack([(0, 0), _STEPS[kind]])[:max_units])

    def __len__(self) -> int:
        return len(self.sites)

    @cached_property
    def positions(self) -> np.ndarray:
        """Units x 2. Neighbours lie 1 apart."""
        return self.sites * _SPACING[self.kind]

    @cached_property
    def neighbours(self) -> np.ndarray:
        """Units x 6 or 4, anticlockwise from the east; -1 where there is none."""
        sites = self.sites - self.sites.min(axis=0) + 2
        unit_at = np.full(sites.max(axis=0) + 3, -1, np.int32)
        unit_at[sites[:, 0], sites[:, 1]] = np.arange(len(self))
        around = sites[:, None] + _STEPS[self.kind]
        return unit_at[around[..., 0], around[..., 1]]

    def free_sites(self) -> np.ndarray:
        """Return the empty sites that touch the map."""
        around = (self.sites[:, None] + _STEPS[self.kind])[self.neighbours < 0]
        _, first = np.unique(around[:, 0] + 1j * around[:, 1], return_index=True)
        return around[first]

    def extended(self, sites: np.ndarray) -> "Lattice":
        """Return the map with more units. The old ones keep their numbers."""
        return Lattice(self.kind, np.vstack([self.sites, sites]))

    def smooth(self, values: np.ndarray, radius: float) -> np.ndarray:
        """Return each unit's sum of ``values``, weighted by a Gaussian of lattice distance.

        ``values`` has a line for each of the first units; later ones count as zero. Its first
        column is their mass. Every unit gets some of that, so that none is left with 0 / 0.
        """
        sites = self._from_corner
        n_columns, n_rows = sites.max(axis=0) + 1
        radii = np.arange(max(n_columns, n_rows)) * _SPACING[self.kind][:, None] / radius
        weights = np.exp(np.maximum(-0.5 * radii**2, _LEAST_EXPONENT))
        for reach in (_REACH, np.inf):
            out = np.zeros((len(self), values.shape[1]))
            smooth = partial(_smooth, sites, weights * (radii <= reach), values, out)
            thread_map(smooth, range(0, values.shape[1], _STRIP))
            if out[:, 0].all():
                break
        return out

    @cached_property
    def _from_corner(self) -> np.ndarray:
        return np.ascontiguousarray(self.sites - self.sites.min(axis=0), np.int64)


@kernel
def _smooth(
    sites: np.ndarray, weights: np.ndarray, values: np.ndarray, out: np.ndarray, first: int
) -> None:
    """Spread each lattice row sideways, then up and down: a Gaussian is the product of the two.

    It fills one strip of ``out``, which begins at column ``first``.
    """
    start = np.uint64(first)  # A signed index might count from the end, and cannot be vectorised.
    width = np.uint64(min(_STRIP, values.shape[1] - first))
    line = np.empty((sites[:, 0].max() + 1, np.int64(width)))
    for row in range(sites[:, 1].max() + 1):
        for column in range(len(line)):
            for cell in range(width):
                line[column, cell] = 0
        for unit in range(len(values)):
            if sites[unit, 1] == row and values[unit, 0] > 0:
                for column in range(len(line)):
                    weight = weights[0, abs(column - sites[unit, 0])]
                    if weight > 0:
                        for cell in range(width):
                            line[column, cell] += weight * values[unit, start + cell]
        for unit in range(len(out)):
            weight, column = weights[1, abs(row - sites[unit, 1])], sites[unit, 0]
            if weight > 0:
                for cell in range(width):
                    out[unit, start + cell] += weight * line[column, cell]

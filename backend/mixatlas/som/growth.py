"""How large a map grows, and where."""

import math

import numpy as np

from mixatlas.data.tally import Rows
from mixatlas.options.map import LARGEST_DEFAULT, SPREAD_ROOM, MapOptions
from mixatlas.som.lattice import Lattice

_SMALLEST_DEFAULT = 7  # One hexagon and its neighbours.
# A map's width over its height: screens are wide, and the rows' widest direction starts along x.
_ASPECT = 1.3
_NEARBY = 1.5  # The radius within which a free site counts the units around it.


def largest_size(n_rows: int, sample: Rows, options: MapOptions) -> int:
    """Return ``max_units``, or else 3 sqrt(rows), or fewer if many units would stay empty."""
    if options.max_units:
        return options.max_units
    some = sample[: 4 * LARGEST_DEFAULT]
    n_distinct = len({row.tobytes() for row in np.hstack([some.numbers, some.codes])})
    size = min(round(3 * math.sqrt(n_rows)), n_rows // 4, 4 * n_distinct, LARGEST_DEFAULT)
    return max(size, _SMALLEST_DEFAULT) * (1 if options.spread_factor is None else SPREAD_ROOM)


def error_threshold(spread_factor: float | None, variance: float) -> float:
    """Return the error for each row that the average unit must hold for the map to grow.

    As in other growing maps it follows ``-ln(spread_factor)``. It is relative to the rows' total
    variance, so that one factor suits any number of rows and columns.
    """
    return -math.inf if spread_factor is None else -math.log(spread_factor) * variance / 500


def grow(lattice: Lattice, errors: np.ndarray, size: int) -> Lattice:
    """Add units until there are ``size``. ``errors`` holds each present unit's sum.

    A free site is wanted for the error of the units near it. To keep the map compact, it also
    scores for being surrounded and for being close to the middle.
    """
    while len(lattice) < size:
        free = lattice.free_sites()
        around = lattice.extended(free)
        measured = np.column_stack([np.ones(len(errors)), errors])
        mass, error = around.smooth(measured, _NEARBY)[len(lattice) :].T
        need = error / mass / (errors.mean() or 1) + 0.1
        cover = around.smooth(np.ones((len(lattice), 1)), _NEARBY)[len(lattice) :, 0]

        x, y = np.abs(around.positions[len(lattice) :] - lattice.positions.mean(axis=0)).T
        reach = np.cbrt(x**3 + (_ASPECT * y) ** 3) / math.sqrt(len(lattice))
        score = 0.5 * np.log(need) + np.log(cover) - 5 * reach
        count = min(size - len(lattice), len(free) // 4)
        lattice = lattice.extended(free[np.argsort(-score, kind="stable")[:count]])
    return lattice

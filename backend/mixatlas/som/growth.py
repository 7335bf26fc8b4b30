"""How large a map grows, and where."""

import math

import numpy as np

from mixatlas.som.lattice import Lattice
from mixatlas.tally import Rows

GROWTH = 1.2
_LARGEST_DEFAULT = 900


def default_size(n_rows: int, sample: Rows) -> int:
    """Return 3 sqrt(rows), or fewer where that would leave many units empty."""
    some = sample[: 4 * _LARGEST_DEFAULT]
    cells = np.hstack([some.numbers, some.codes])
    n_distinct = len({row.tobytes() for row in cells})
    size = min(round(3 * math.sqrt(n_rows)), n_rows // 4, 2 * n_distinct, _LARGEST_DEFAULT)
    return max(size, 7)


def error_threshold(spread_factor: float | None, total_error: float) -> float:
    """Return the error that some unit must hold for the map to grow.

    ``total_error`` is that of a map of one unit. The threshold is ``-ln(spread_factor)`` percent
    of it.
    """
    return -math.inf if spread_factor is None else -math.log(spread_factor) * total_error / 100


def grow(lattice: Lattice, errors: np.ndarray, size: int) -> Lattice:
    """Add units beside those with the most error, until there are ``size``."""
    while len(lattice) < size:
        free = lattice.free_sites()
        around = lattice.extended(free)
        known = np.column_stack([np.ones(len(errors)), errors])
        mass, error = around.smooth(known, 1.5)[len(lattice) :].T
        need = (error / mass + 1e-12) / (errors.mean() + 1e-12)
        offsets = around.positions[len(lattice) :] - lattice.positions.mean(axis=0)
        reach = np.hypot(*offsets.T) / math.sqrt(len(lattice))
        cover = around.smooth(np.ones((len(lattice), 1)), 1.5)[len(lattice) :, 0]
        score = 0.25 * np.log(need) + np.log(cover) - reach
        count = min(size - len(lattice), max(len(free) // 3, 1))
        lattice = lattice.extended(free[np.argsort(-score, kind="stable")[:count]])
    return lattice

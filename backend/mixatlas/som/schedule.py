"""Plan a map's training: its size, its neighbourhood's radius and its rows in each epoch."""

import math
from typing import Literal, NamedTuple

import numpy as np

from mixatlas.options.map import MapOptions

Phase = Literal["grow", "order", "tune"]

# The rows that an epoch sees, per unit: few while the map only needs its rough shape, and more as
# the units settle.
MOST_ROWS_PER_UNIT = 60
_LEAST_ROWS_PER_UNIT = 10
_LEAST_ROWS = 2000  # An epoch on fewer rows would be no quicker.
_GROWTH = 1.2  # Small steps let the new units settle before more are added.
# The share of epochs that order the map. They see few rows, so they are cheap.
_ORDERING_SHARE = 0.7
_WARM_EPOCHS = 3  # A refit starts close to where it will end.


class Step(NamedTuple):
    """One planned epoch: the map's size, the neighbourhood's radius and the rows to see."""

    phase: Phase
    units: int
    radius: float
    rows: int


def fixed(shape: tuple[int, int], options: MapOptions) -> list[Step]:
    """Plan a map of a given shape, from a neighbourhood wide enough to unfold all of it."""
    return _settling(math.prod(shape), max(shape) / 4, options)


def growing(first_size: int, last_size: int, options: MapOptions) -> list[Step]:
    """Plan a map that gains a fifth more units each round."""
    steps, size = [], first_size
    while size < last_size:
        radius = max(_growing_radius(size), _last_radius(size, options))
        steps.append(Step("grow", size, radius, _rows(size, _LEAST_ROWS_PER_UNIT)))
        size = math.ceil(size * _GROWTH)
    return steps + _settling(last_size, _growing_radius(last_size), options)


def warm(size: int, n_rows: int, options: MapOptions) -> list[Step]:
    """Plan a refit. The neighbourhood stays narrow, so that units do not trade places."""
    step = Step("tune", size, _last_radius(size, options), n_rows)
    return [step] * min(options.epochs, _WARM_EPOCHS)


def _settling(size: int, first_radius: float, options: MapOptions) -> list[Step]:
    """Narrow the neighbourhood on small samples, then hold it on ever larger ones."""
    last = _last_radius(size, options)
    n_ordering = int(_ORDERING_SHARE * options.epochs)
    radii = np.geomspace(max(first_radius, last), last, n_ordering)
    per_unit = np.geomspace(_LEAST_ROWS_PER_UNIT, MOST_ROWS_PER_UNIT, options.epochs - n_ordering)
    return [
        *(Step("order", size, r, _rows(size, _LEAST_ROWS_PER_UNIT)) for r in radii.tolist()),
        *(Step("tune", size, last, _rows(size, rows)) for rows in per_unit.tolist()),
    ]


def _rows(size: int, per_unit: float) -> int:
    return max(round(size * per_unit), _LEAST_ROWS)


def _growing_radius(size: int) -> float:
    """A quarter of the side, as for a fixed map: a narrower one freezes early mistakes."""
    return math.sqrt(size) / 4


def _last_radius(size: int, options: MapOptions) -> float:
    """Return the last radius: narrow so that a small map fits, wide so a large one is smooth."""
    radius = float(np.interp(size, (100, 400, 900), (0.6, 0.68, 1.25)))
    # A hexagonal lattice needs a smaller radius, since six neighbours pull harder than four.
    return options.radius or radius * (0.9 if options.lattice == "hex" else 1)

"""Some rows of a table, in the arrays that the experts work on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.compute import kernel, row_blocks, thread_map
from mixatlas._core.stats import draw_evenly
from mixatlas.data.coding import Coding, numbers_of
from mixatlas.data.holdout import deal_folds
from mixatlas.data.kinds import Kind
from mixatlas.selection.class_weights import N_FOLDS, class_weights

# Numbers are rounded to this many steps. Sums of their squares are then exact in float32, so
# that tied neighbours tie whatever the order in which columns are added.
STEPS = 256
_CELLS_PER_BLOCK = 250_000  # Bounds the memory that sorting takes.


@dataclass(frozen=True)
class ExpertSample:
    """Columns by rows. Experts and voters refer to a column by its position here."""

    names: np.ndarray
    categorical: np.ndarray
    serial: np.ndarray
    """Marks numbers that are whole, and neither repeat nor are missing in these rows."""
    values: np.ndarray
    """``float32``. Numbers lie in [0, 1], the median standing in for a missing one. Categories
    are codes, so ``min((a - b)², 1)`` is the squared distance for either kind."""
    bins: np.ndarray
    """``int16`` category codes, or bins of rank. Missing is a value of its own."""
    rows: np.ndarray
    """Each row's position in the table."""
    classes: np.ndarray
    groups: np.ndarray
    """Each row's group; its own position in the table where there are none."""
    folds: np.ndarray

    @property
    def n_columns(self) -> int:
        return len(self.names)

    @property
    def n_rows(self) -> int:
        return len(self.classes)

    @cached_property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's weight. They sum to 1 and even out the classes."""
        return class_weights(self.classes)[self.classes]

    def take_columns(self, columns: np.ndarray | list[int] | slice) -> Self:
        return replace(
            self,
            names=self.names[columns],
            categorical=self.categorical[columns],
            serial=self.serial[columns],
            values=self.values[columns],
            bins=self.bins[columns],
        )

    def take_rows(self, rows: np.ndarray, rng: np.random.Generator) -> Self:
        """Return some rows, dealt into new folds. A lone group has to be split."""
        classes, groups = self.classes[rows], self.groups[rows]
        if groups.min() == groups.max():
            groups = self.rows[rows]
        return replace(
            self,
            values=self.values.take(rows, axis=1),
            bins=self.bins.take(rows, axis=1),
            rows=self.rows[rows],
            classes=classes,
            groups=groups,
            folds=deal_folds(classes, groups, N_FOLDS, rng),
        )

    def at_most(self, n_rows: int, rng: np.random.Generator) -> Self:
        return self.take_rows(draw_evenly(self.classes, n_rows, rng), rng)


def encode(
    frame: pd.DataFrame,
    kinds: dict[str, Kind],
    rows: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
) -> ExpertSample:
    """Encode some rows of a table. The classes play no part in scaling or binning."""
    frame, classes, groups = frame.take(rows), classes[rows], groups[rows]
    names = np.array(list(kinds), object)
    categorical = np.array([kind == "categorical" for kind in kinds.values()])
    values = np.empty((len(names), len(frame)), np.float32)
    bins = np.empty(values.shape, np.int16)
    for column in np.flatnonzero(categorical):
        _, codes = Coding.learn_and_encode(frame[names[column]], "categorical")
        values[column] = bins[column] = codes

    numeric = np.flatnonzero(~categorical)
    serial = np.zeros(len(names), bool)
    n_bins = int(np.clip(np.log2(len(frame)) - 2, 2, 8))

    def scale(block: slice) -> None:
        columns = numeric[block]
        numbers = numbers_of(frame, {name: kinds[name] for name in names[columns]})
        order = np.argsort(numbers, axis=1)
        _scale_and_bin(numbers, order, columns, n_bins, values, bins, serial)

    thread_map(scale, row_blocks(len(numeric), _CELLS_PER_BLOCK // len(frame) + 1))
    classes = np.unique(classes, return_inverse=True)[1]
    folds = deal_folds(classes, groups, N_FOLDS, rng)
    return ExpertSample(names, categorical, serial, values, bins, rows, classes, groups, folds)


@kernel
def _scale_and_bin(
    numbers: np.ndarray,
    order: np.ndarray,
    columns: np.ndarray,
    n_bins: int,
    values: np.ndarray,
    bins: np.ndarray,
    serial: np.ndarray,
) -> None:
    """Fill ``values``, ``bins`` and ``serial`` at ``columns``. ``order`` has missing ones last."""
    for index in range(len(columns)):
        x, ranked, column = numbers[index], order[index], columns[index]
        n = 0  # Counts the numbers that are not missing.
        for row in range(len(x)):
            n += x[row] == x[row]
            values[column, row] = 0
            bins[column, row] = n_bins
        if n == 0:
            continue

        # One wild number would squeeze the rest into a single step. So the range reaches no further
        # beyond the middle 98% of the numbers than those are wide.
        low, high = x[ranked[0]], x[ranked[n - 1]]
        tail = min(1 + n // 100, (n - 1) // 2)
        inner_low, inner_high = x[ranked[tail]], x[ranked[n - 1 - tail]]
        if inner_high > inner_low:
            low = max(low, 2 * inner_low - inner_high)
            high = min(high, 2 * inner_high - inner_low)
        if high > low:
            for row in range(len(x)):
                number = x[row] if x[row] == x[row] else x[ranked[n // 2]]
                share = (min(max(number, low), high) - low) / (high - low)
                values[column, row] = int(share * STEPS + 0.5) / STEPS

        start, n_whole = 0, 0
        for stop in range(1, n + 1):
            if stop == n or x[ranked[stop]] != x[ranked[start]]:
                for position in range(start, stop):  # Equal numbers share their middle rank.
                    bins[column, ranked[position]] = (start + stop - 1) * n_bins // (2 * n)
                n_whole += x[ranked[start]] == np.floor(x[ranked[start]])
                start = stop
        serial[column] = n_whole == len(x)

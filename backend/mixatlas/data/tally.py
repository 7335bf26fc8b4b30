"""Rows as arrays, and their sums by group: by unit for a map, by value for a hierarchy."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np

from mixatlas._core.compute import kernel


@dataclass(frozen=True)
class Rows:
    """Encoded rows."""

    numbers: np.ndarray
    """``float32``, rows x numeric columns; NaN is missing."""
    codes: np.ndarray
    """``int16``, rows x categorical columns; a negative code is unknown."""
    starts: np.ndarray
    """Where each categorical column begins in one list of all values, then that list's length."""

    @classmethod
    def stack(
        cls, n_rows: int, numbers: list[np.ndarray], codes: list[np.ndarray], sizes: list[int]
    ) -> Self:
        """Put columns side by side. ``sizes`` counts each categorical column's values."""
        return cls(
            _side_by_side(numbers, n_rows, np.float32),
            _side_by_side(codes, n_rows, np.int16),
            np.array([0, *accumulate(sizes)], np.int64),
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: slice | np.ndarray) -> "Rows":
        return Rows(self.numbers[rows], self.codes[rows], self.starts)

    def unknown_cells(self) -> np.ndarray:
        """Return a mask of rows x columns, the numeric ones first."""
        return np.hstack([np.isnan(self.numbers), self.codes < 0])

    def columns_with_unknowns(self) -> np.ndarray:
        """Return a mask of the numeric columns, then the categorical ones."""
        # A scan by column is several times slower than one of the whole array, so do that first.
        masks = (np.isnan(self.numbers), self.codes < 0)
        return np.concatenate([mask[: None if mask.any() else 0].any(axis=0) for mask in masks])


@dataclass(frozen=True)
class Tally:
    """Sums for each group, in one array so that they can be added and smoothed at once."""

    cells: np.ndarray
    """Groups x (rows, each number's sum, each number's known rows, each value's rows)."""
    n_numeric: int

    @property
    def sizes(self) -> np.ndarray:
        return self.cells[:, 0]

    @property
    def counts(self) -> np.ndarray:
        """Groups x values."""
        return self.cells[:, 1 + 2 * self.n_numeric :]

    def means(self) -> np.ndarray:
        """Return groups x numbers. Where a group has no known number, it has the overall mean."""
        sums = self.cells[:, 1 : 1 + self.n_numeric]
        known = self.cells[:, 1 + self.n_numeric : 1 + 2 * self.n_numeric]
        if known.all():
            return sums / known
        overall = sums.sum(axis=0) / np.maximum(known.sum(axis=0), np.finfo(float).tiny)
        return np.divide(sums, known, out=np.tile(overall, (len(sums), 1)), where=known > 0)


def tally(rows: Rows, groups: np.ndarray, n_groups: int) -> Tally:
    """Add up the rows of each group. Rows with a negative group are left out."""
    n_numeric = rows.numbers.shape[1]
    cells = np.zeros((n_groups, 1 + 2 * n_numeric + rows.starts[-1]))
    _add_rows(
        rows.numbers, rows.codes, rows.starts, np.require(groups, np.int32, ["C", "W"]), cells
    )
    cells[:, 1 + n_numeric : 1 + 2 * n_numeric] += cells[:, :1]
    return Tally(cells, n_numeric)


def _side_by_side(columns: list[np.ndarray], n_rows: int, dtype: type) -> np.ndarray:
    return np.array(columns, dtype).reshape(len(columns), n_rows).T.copy()


@kernel
def _add_rows(
    numbers: np.ndarray, codes: np.ndarray, starts: np.ndarray, groups: np.ndarray, out: np.ndarray
) -> None:
    n_numeric = numbers.shape[1]
    for row in range(len(groups)):
        group = groups[row]
        if group < 0:
            continue
        out[group, 0] += 1
        for column in range(n_numeric):
            number = numbers[row, column]
            if number == number:
                out[group, 1 + column] += number
            else:  # Missing numbers are the rare case, so the caller adds the row count.
                out[group, 1 + n_numeric + column] -= 1
        for column in range(codes.shape[1]):
            if codes[row, column] >= 0:
                out[group, 1 + 2 * n_numeric + starts[column] + codes[row, column]] += 1

"""The units' prototypes, and the search for each row's nearest one."""

import warnings
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from mixatlas._core.compute import kernel, n_threads, row_blocks, thread_map
from mixatlas.data.tally import Rows

# The least work (rows x units x columns) to give a thread: about a third of a millisecond.
_WORK_WORTH_A_THREAD = 16_000_000
_CACHE_LINE = 64  # In bytes. Vectors load fastest from the start of a cache line.
_WIDEST_VECTOR = 32  # A multiple of `simd.LANES` on any processor.
_PLAIN_BLOCK_CELLS = 100_000  # This many distances fit in a core's cache.


class Found(NamedTuple):
    """Each row's nearest unit, and how far away it is."""

    units: np.ndarray
    errors: np.ndarray
    """Squared distances."""


@dataclass(frozen=True)
class Codebook:
    """What either trainer leaves behind. All arrays are ``float32``."""

    means: np.ndarray
    """Units x numeric columns."""
    shares: np.ndarray
    """Units x values: each column's shares add up to 1."""
    table: np.ndarray
    """Values x units: squared distances."""
    importance: np.ndarray
    """Each column's squared weight, numeric ones first, to make up for unknown cells."""

    def __getstate__(self) -> dict[str, np.ndarray]:
        """Leave the cached panel out of a pickle: it is large, and would lose its alignment."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def search(self, rows: Rows, excluded: np.ndarray | None = None) -> Found:
        """Find each row's nearest unit, other than its ``excluded`` one. Ties go to the first."""
        units = np.full(len(rows), -1, np.int32) if excluded is None else excluded.copy()
        errors = np.empty(len(rows), np.float32)
        find = self._find_by_vectors if _vectors_work() else self._find_plainly

        def search_block(block: slice) -> None:
            find(rows[block], units[block])
            cells = rows.numbers[block], rows.codes[block], rows.starts
            _errors(*cells, self.means, self.table, self.importance, units[block], errors[block])

        thread_map(search_block, self._blocks(len(rows)))
        return Found(units, errors)

    def add_squared_distances(self, rows: Rows, out: np.ndarray) -> None:
        """Fill ``out``, which is rows x units of zeros."""
        means = self.means.T.copy()

        def fill(block: slice) -> None:
            cells = rows.numbers[block], rows.codes[block], rows.starts
            _all_errors(*cells, means, self.table, self.importance, out[block])

        thread_map(fill, self._blocks(len(rows)))

    def column_errors(self, rows: Rows, units: np.ndarray) -> np.ndarray:
        """Return rows x columns of squared distance to the given units, 0 where unknown."""
        looked_up = self.table[rows.starts[:-1] + rows.codes, units[:, None]]
        numeric = np.nan_to_num(rows.numbers - self.means[units]) ** 2
        return np.hstack([numeric, np.where(rows.codes < 0, 0, looked_up)])

    def _find_by_vectors(self, rows: Rows, units: np.ndarray) -> None:
        """Replace each row's excluded unit, or -1, by its nearest."""
        # Imported here, since even the import may fail on a new numba.
        from mixatlas.som.simd import find_nearest

        panel = self._panel.reshape(-1), self._panel.shape[1]
        known = np.empty((rows.numbers.shape[1], 4), np.float32)
        lookups = np.empty((len(self.importance) + 1, 4), np.int64)
        find_nearest(rows.numbers, rows.codes, rows.starts, *panel, known, lookups, units)

    def _find_plainly(self, rows: Rows, units: np.ndarray) -> None:
        """Do the same from a table of all the distances."""
        for block in row_blocks(len(rows), _PLAIN_BLOCK_CELLS // len(self.means) + 1):
            excluded = units[block, None] == np.arange(len(self.means))
            squares = np.zeros(excluded.shape, np.float32)
            self.add_squared_distances(rows[block], squares)
            units[block] = np.where(excluded, np.inf, squares).argmin(axis=1)

    def _blocks(self, n_rows: int) -> list[slice]:
        n_blocks = min(
            n_rows * len(self.means) * len(self.importance) // _WORK_WORTH_A_THREAD, 4 * n_threads()
        )
        return row_blocks(n_rows, n_rows // max(n_blocks, 1) + 1)

    @cached_property
    def _panel(self) -> np.ndarray:
        """Everything that the search adds up, one line each, with units along the line.

        A row's score is its squared distance less its own squared length. That is the units'
        squared lengths, plus ``-2 * mean`` times each number, plus one line for each value, less
        ``mean ** 2`` for each missing number. The last two lines are zero but for one infinity,
        which a look-up can slide under any unit to exclude it.
        """
        n_units, n_numeric = self.means.shape
        shape = (
            2 * n_numeric + len(self.table) + 3,
            -(-n_units // _WIDEST_VECTOR) * _WIDEST_VECTOR,
        )
        memory = np.zeros(shape[0] * shape[1] + _CACHE_LINE, np.float32)
        skip = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
        panel = memory[skip : skip + shape[0] * shape[1]].reshape(shape)
        squares = self.means.T**2
        panel[:n_numeric, :n_units] = -2 * self.means.T
        panel[n_numeric : 2 * n_numeric, :n_units] = -squares
        panel[2 * n_numeric : -3, :n_units] = self.table
        panel[-3, :n_units] = squares.sum(axis=0)
        panel[-3, n_units:] = panel[-1, 0] = np.inf
        return panel


@cache
def _vectors_work() -> bool:
    """Try the search in vector instructions on one row, and warn if it fails or is wrong."""
    means, none = np.array([[0], [1]], np.float32), np.empty((0, 2), np.float32)
    codebook, unit = Codebook(means, none.T, none, means[1]), np.array([-1], np.int32)
    try:
        codebook._find_by_vectors(Rows.stack(1, [means[1]], [], []), unit)
        fault = "" if unit[0] == 1 else "it gave a wrong answer"
    except Exception as error:  # There is no telling how numba's internals will change.
        fault = repr(error)
    if fault:
        message = f"Maps will be slower: the fast search does not work with this numba ({fault})."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return not fault


@kernel
def _errors(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    means: np.ndarray,
    table: np.ndarray,
    importance: np.ndarray,
    units: np.ndarray,
    out: np.ndarray,
) -> None:
    """Measure each row against its unit anew: the search's scores lose small distances."""
    n_numeric = numbers.shape[1]
    for row in range(len(units)):
        unit = units[row]
        error = known = unknown = np.float32(0)
        for column in range(n_numeric):
            gap = numbers[row, column] - means[unit, column]
            weight = importance[column]
            error += gap * gap if gap == gap else np.float32(0)
            known += weight if gap == gap else np.float32(0)
            unknown += np.float32(0) if gap == gap else weight
        for column in range(codes.shape[1]):
            if codes[row, column] >= 0:
                error += table[starts[column] + codes[row, column], unit]
                known += importance[n_numeric + column]
            else:
                unknown += importance[n_numeric + column]
        out[row] = error * (1 + unknown / known) if known else 0


@kernel
def _all_errors(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    means: np.ndarray,
    table: np.ndarray,
    importance: np.ndarray,
    out: np.ndarray,
) -> None:
    n_numeric = numbers.shape[1]
    whole = importance.sum()
    for row in range(len(out)):
        known = 0.0
        for column in range(n_numeric):
            number = numbers[row, column]
            if number == number:
                known += importance[column]
                for unit in range(out.shape[1]):
                    out[row, unit] += (number - means[column, unit]) ** 2
        for column in range(codes.shape[1]):
            if codes[row, column] >= 0:
                known += importance[n_numeric + column]
                line = starts[column] + codes[row, column]
                for unit in range(out.shape[1]):
                    out[row, unit] += table[line, unit]
        for unit in range(out.shape[1]):
            out[row, unit] *= whole / known if known else 0

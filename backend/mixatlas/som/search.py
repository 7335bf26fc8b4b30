"""The units' prototypes, and the search for each row's nearest one."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixatlas._core.compute import exact_kernel, kernel, n_threads, row_blocks, thread_map
from mixatlas.data.tally import Rows
from mixatlas.som.simd import LANES, add, add_product, keep_lower, load, place_of_lowest, splat

_WORK_WORTH_A_THREAD = 16_000_000  # Rows x units x columns: about a third of a millisecond.
_CACHE_LINE = 64


class Found(NamedTuple):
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
        """Pickle only the fields. The cached panel is laid out for this processor's vector width,
        and a processor with wider vectors would read past its end."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def search(self, rows: Rows, excluded: np.ndarray | None = None) -> Found:
        """Find each row's nearest unit, other than its ``excluded`` one. Ties go to the first."""
        units = np.full(len(rows), -1, np.int32) if excluded is None else excluded.copy()
        errors = np.empty(len(rows), np.float32)
        panel, stride = self._panel.reshape(-1), self._panel.shape[1]

        def search_block(block: slice) -> None:
            cells = rows.numbers[block], rows.codes[block], rows.starts
            room = np.empty((rows.numbers.shape[1], 4), np.float32)
            lookups = np.empty((len(self.importance) + 1, 4), np.int64)
            _nearest(*cells, panel, stride, room, lookups, units[block])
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
        shape = (2 * n_numeric + len(self.table) + 3, -(-n_units // LANES) * LANES)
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


@exact_kernel
def _nearest(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    panel: np.ndarray,
    stride: int,
    known: np.ndarray,
    lookups: np.ndarray,
    units: np.ndarray,
) -> None:
    """Replace each row's excluded unit, or -1, by its nearest. Four rows share each load."""
    n_rows, n_numeric = numbers.shape
    spike = len(panel) - stride
    zeros, lengths = spike - stride, spike - 2 * stride
    last = n_rows - 1
    for first in range(0, n_rows, 4):
        n_lookups = 0
        for slot in range(4):
            row = first + slot if first + slot < last else last
            count = 0
            for column in range(codes.shape[1]):
                if codes[row, column] >= 0:
                    line = 2 * n_numeric + starts[column] + codes[row, column]
                    lookups[count, slot] = line * stride
                    count += 1
            for column in range(n_numeric):
                number = numbers[row, column]
                known[column, slot] = number
                if number != number:
                    known[column, slot] = 0
                    lookups[count, slot] = (n_numeric + column) * stride
                    count += 1
            if units[row] >= 0:
                lookups[count, slot] = spike - units[row]
                count += 1
            for spare in range(count, len(lookups)):
                lookups[spare, slot] = zeros
            if count > n_lookups:
                n_lookups = count

        best0 = best1 = best2 = best3 = splat(np.inf)
        at0 = at1 = at2 = at3 = splat(0)
        for tile in range(0, stride, LANES):
            sum0 = sum1 = sum2 = sum3 = load(panel, lengths + tile)
            for column in range(n_numeric):
                factors = load(panel, column * stride + tile)
                sum0 = add_product(sum0, known[column, 0], factors)
                sum1 = add_product(sum1, known[column, 1], factors)
                sum2 = add_product(sum2, known[column, 2], factors)
                sum3 = add_product(sum3, known[column, 3], factors)
            for lookup in range(n_lookups):
                sum0 = add(sum0, load(panel, lookups[lookup, 0] + tile))
                sum1 = add(sum1, load(panel, lookups[lookup, 1] + tile))
                sum2 = add(sum2, load(panel, lookups[lookup, 2] + tile))
                sum3 = add(sum3, load(panel, lookups[lookup, 3] + tile))
            here = splat(tile)
            best0, at0 = keep_lower(best0, at0, sum0, here)
            best1, at1 = keep_lower(best1, at1, sum1, here)
            best2, at2 = keep_lower(best2, at2, sum2, here)
            best3, at3 = keep_lower(best3, at3, sum3, here)

        units[first] = place_of_lowest(best0, at0)
        if first + 1 <= last:
            units[first + 1] = place_of_lowest(best1, at1)
        if first + 2 <= last:
            units[first + 2] = place_of_lowest(best2, at2)
        if first + 3 <= last:
            units[first + 3] = place_of_lowest(best3, at3)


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

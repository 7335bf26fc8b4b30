"""Every column added up by unit, so that planes and profiles never go back to the rows."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from mixatlas.archive import State
from mixatlas.coding import as_numbers
from mixatlas.compute import row_blocks, thread_map
from mixatlas.errors import ColumnError
from mixatlas.inputs import no_such_column
from mixatlas.insights.bins import cut_column
from mixatlas.kinds import MEASURED, Kind
from mixatlas.tables import Table

MAX_HISTOGRAMS = 200
"""Numbers off the map get a histogram only if they are among this many first columns."""

_BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Tallies:
    columns: list[str]
    kinds: list[Kind]
    measured: np.ndarray
    """The positions of the numeric and date columns, to which the next three belong."""
    known: np.ndarray
    """Measured columns x units: the rows that have a value."""
    sums: np.ndarray
    spreads: np.ndarray
    """The standard deviation over all rows."""
    counts: sparse.csr_array
    """Bins x units: the rows. A column's bins run from its start to the next column's."""
    starts: np.ndarray
    labels: list[str]
    """The text of each bin."""

    @classmethod
    def of(
        cls, table: Table, columns: list[str], on_map: list[str], units: np.ndarray, n_units: int
    ) -> Self:
        """Add up ``columns`` of a table whose rows lie in ``units``."""
        kinds = [table.kinds[name] for name in columns]
        measured = np.flatnonzero([kind in MEASURED for kind in kinds])
        known = np.empty((len(measured), n_units), np.int32)
        sums, spreads = np.empty(known.shape), np.empty(len(measured))
        rows = np.arange(len(units) + 1)
        members = sparse.csc_array((np.ones(len(units)), units, rows), (n_units, len(units)))
        for block, numbers in _number_blocks(table, [columns[index] for index in measured]):
            present = np.isfinite(numbers)
            numbers = np.where(present, numbers, 0)
            known[block], sums[block] = (members @ present).T, (members @ numbers).T
            n_known = np.maximum(known[block].sum(axis=1), 1)
            numbers -= sums[block].sum(axis=1) / n_known
            numbers *= present
            spreads[block] = np.sqrt(np.einsum("rc,rc->c", numbers, numbers) / n_known)

        def count(name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
            bins = cut_column(table.frame[name], table.kinds[name])
            cells = np.bincount(bins.codes.astype(np.int64) * n_units + units)
            filled = np.flatnonzero(cells)
            return bins.labels, filled, cells[filled]

        histograms = {*on_map, *columns[:MAX_HISTOGRAMS]}
        binned = np.flatnonzero(
            [name in histograms or table.kinds[name] not in MEASURED for name in columns]
        )
        labels, cells, tallies = zip(*thread_map(count, [columns[i] for i in binned]), strict=True)
        starts = np.zeros(len(columns) + 1, np.int64)
        starts[binned + 1] = [len(own) for own in labels]
        starts = starts.cumsum()
        flat = np.concatenate([c + s * n_units for c, s in zip(cells, starts[binned], strict=True)])
        counts = sparse.csr_array(
            (np.concatenate(tallies, dtype=np.int32), np.divmod(flat, n_units)),
            (starts[-1], n_units),
        )
        every_label = [label for own in labels for label in own]
        return cls(columns, kinds, measured, known, sums, spreads, counts, starts, every_label)

    def to_state(self) -> State:
        counts = [self.counts.data, self.counts.indices, self.counts.indptr]
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"counts": counts}

    @classmethod
    def from_state(cls, state: State) -> Self:
        shape = (len(state["labels"]), state["sums"].shape[1])
        return cls(**state | {"counts": sparse.csr_array(tuple(state["counts"]), shape)})

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.columns)}

    def position(self, name: str) -> int:
        if name not in self._positions:
            raise ColumnError(no_such_column(name, self.columns, "numeric or categorical column"))
        return self._positions[name]

    def bins(self, position: int) -> slice:
        return slice(self.starts[position], self.starts[position + 1])

    def measure(self, position: int) -> int:
        """Return a numeric or date column's row in ``known`` and ``sums``."""
        return int(np.searchsorted(self.measured, position))


def ratio(top: np.ndarray, bottom: np.ndarray | float) -> np.ndarray:
    """Divide, with NaN wherever there is nothing to divide by."""
    return top / np.where(bottom == 0, np.nan, bottom)


def _number_blocks(table: Table, names: list[str]) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield a few columns of a long table at a time, or thousands of a wide one."""
    for block in row_blocks(len(names), max(1, _BLOCK_CELLS // len(table.frame))):
        frame = table.frame[names[block]]
        for name in names[block]:
            if table.kinds[name] == "date":
                frame[name] = as_numbers(frame[name], "date")
        yield block, frame.to_numpy(np.float64, na_value=np.nan)

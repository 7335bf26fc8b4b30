"""Every column added up by unit, so that planes and profiles never go back to the rows."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy import sparse

from mixatlas._core.archive import State
from mixatlas._core.compute import row_blocks, thread_map
from mixatlas._core.stats import sample_rows
from mixatlas.data.coding import MISSING_LABEL, as_numbers
from mixatlas.data.inputs import no_such_column
from mixatlas.data.kinds import LARGEST_NUMBER, MEASURED, Kind
from mixatlas.errors import ColumnError
from mixatlas.segments.bins import cut_column
from mixatlas.tables import Table

if TYPE_CHECKING:
    from mixatlas.segments.rulers import Rulers

MAX_HISTOGRAMS = 200
"""Numbers off the map get a histogram only if they are among this many first columns."""

_BLOCK_CELLS = 2_000_000
_FENCE = 3
_FEWEST_NUMBERS = 20


class Extremes(NamedTuple):
    """Numbers that lie far from all others of their column, added up by column and unit.

    One such number can multiply a mean. It is extreme if it lies outside the column's middle 98%
    by over three times the width of that range.
    """

    measures: np.ndarray
    units: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    excess: np.ndarray
    """The part of ``sums`` that lies outside the middle 98%."""
    rows: np.ndarray
    """``counts`` without the rows' weights."""

    @classmethod
    def of(cls, cells: np.ndarray, n_units: int) -> Self:
        """Add up cells, which are columns of: measure, unit, weight, number and excess."""
        places, place_of = np.unique(cells[0] * n_units + cells[1], return_inverse=True)
        terms = cells[2], *cells[3:] * cells[2], cells[2] > 0
        totals = (np.bincount(place_of, term) for term in terms)
        return cls(*np.divmod(places.astype(np.int64), n_units), *totals)

    def plus(self, other: "Extremes", n_units: int) -> "Extremes":
        measures, units, *terms = map(np.concatenate, zip(self, other, strict=True))
        places, place_of = np.unique(measures * n_units + units, return_inverse=True)
        return Extremes(*np.divmod(places, n_units), *(np.bincount(place_of, t) for t in terms))


@dataclass(frozen=True)
class Tallies:
    """With row weights, a row adds its weight to every count and sum but ``bases``."""

    columns: list[str]
    kinds: list[Kind]
    measured: np.ndarray
    """The positions of the numeric and date columns, to which the next three belong."""
    known: np.ndarray
    """Measured columns x units: the rows that have a value."""
    sums: np.ndarray
    spreads: np.ndarray
    """The standard deviation over all rows, with extreme numbers pulled in to the middle 98%."""
    extremes: Extremes
    counts: sparse.csr_array
    """Bins x units: the rows. A column's bins run from its start to the next column's."""
    starts: np.ndarray
    labels: list[str]
    """The text of each bin."""
    bases: np.ndarray | None = None
    """Columns x units: how many rows have a value and a weight above 0. None without weights."""

    @classmethod
    def of(
        cls,
        table: Table,
        columns: list[str],
        on_map: list[str],
        units: np.ndarray,
        n_units: int,
        weights: np.ndarray | None = None,
        rulers: "Rulers | None" = None,
    ) -> Self:
        """Add up ``columns`` of a table whose rows lie in ``units``.

        Bins and extreme numbers are decided on these rows, unless ``rulers`` give them.
        """
        kinds = [table.kinds[name] for name in columns]
        measured = np.flatnonzero([kind in MEASURED for kind in kinds])
        count_type = np.int32 if weights is None else np.float64
        each = np.ones(len(units)) if weights is None else weights
        bases = None if weights is None else np.zeros((len(columns), n_units), np.int32)
        known = np.empty((len(measured), n_units), count_type)
        sums, spreads = np.empty(known.shape), np.empty(len(measured))
        rows = np.arange(len(units) + 1)
        members = sparse.csc_array((each, units, rows), (n_units, len(units)))
        far = [np.empty((5, 0))]
        for block, numbers in _number_blocks(table, [columns[index] for index in measured]):
            present = np.abs(numbers) <= LARGEST_NUMBER
            numbers = np.where(present, numbers, 0)
            known[block], sums[block] = (members @ present).T, (members @ numbers).T
            if bases is not None:
                bases[measured[block]] = (members.sign() @ present).T
            n_known = np.maximum(known[block].sum(axis=1), np.finfo(float).tiny)
            low, high, reach = rulers.fences[:, block] if rulers else _fences(numbers, present)
            row, column = np.nonzero(present & ((numbers < low - reach) | (numbers > high + reach)))
            wild = numbers[row, column]
            pulled_in = wild.clip(low[column], high[column])
            cells = block.start + column, units[row], each[row], wild, wild - pulled_in
            far.append(np.array(cells))
            numbers[row, column] = pulled_in
            spreads[block] = _spreads(numbers, present, n_known, weights)

        def count(position: int) -> tuple[list[str], np.ndarray, np.ndarray]:
            name, series = columns[position], table.frame[columns[position]]
            bins = (
                rulers.by_column[name].cut(series)
                if rulers
                else cut_column(series, kinds[position])
            )
            if bases is not None:
                answered = (bins.codes < len(bins.labels) - bins.has_missing) & (each > 0)
                bases[position] = np.bincount(units[answered], minlength=n_units)
            cells = np.bincount(bins.codes.astype(np.int64) * n_units + units, weights)
            filled = np.flatnonzero(cells)
            return bins.labels, filled, cells[filled]

        binned = with_histograms(table, columns, on_map)
        labels, cells, tallies = zip(*thread_map(count, binned.tolist()), strict=True)
        starts = np.zeros(len(columns) + 1, np.int64)
        starts[binned + 1] = [len(own) for own in labels]
        starts = starts.cumsum()
        flat = np.concatenate([c + s * n_units for c, s in zip(cells, starts[binned], strict=True)])
        counts = sparse.csr_array(
            (np.concatenate(tallies, dtype=count_type), np.divmod(flat, n_units)),
            (starts[-1], n_units),
        )
        every_label = [label for own in labels for label in own]
        extremes = Extremes.of(np.hstack(far), n_units)
        of_numbers = measured, known, sums, spreads, extremes
        return cls(columns, kinds, *of_numbers, counts, starts, every_label, bases)

    def plus(self, other: Self) -> Self:
        """Add the tallies of other rows, which were made with the same rulers."""
        (mine, my_mean), (theirs, their_mean) = self._pulled_in(), other._pulled_in()
        total = np.maximum(mine + theirs, np.finfo(float).tiny)
        between = mine * theirs / total * (my_mean - their_mean) ** 2
        squares = mine * self.spreads**2 + theirs * other.spreads**2 + between
        return replace(
            self,
            known=self.known + other.known,
            sums=self.sums + other.sums,
            spreads=np.sqrt(squares / total),
            extremes=self.extremes.plus(other.extremes, self.sums.shape[1]),
            counts=self.counts + other.counts,
            bases=None if self.bases is None or other.bases is None else self.bases + other.bases,
        )

    def _pulled_in(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each measured column's known rows, and its mean with extreme numbers clipped."""
        known = self.known.sum(axis=1, dtype=float)
        excess = np.bincount(self.extremes.measures, self.extremes.excess, len(known))
        return known, np.nan_to_num(ratio(self.sums.sum(axis=1) - excess, known))

    def to_state(self) -> State:
        counts = [self.counts.data, self.counts.indices, self.counts.indptr]
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"counts": counts}

    @classmethod
    def from_state(cls, state: State) -> Self:
        shape = (len(state["labels"]), state["sums"].shape[1])
        counts = sparse.csr_array(tuple(state["counts"]), shape)
        stored = state.get("extremes")  # Digests in format 1 store no extremes.
        extremes = Extremes(*stored) if stored else Extremes.of(np.empty((5, 0)), shape[1])
        parts: State = {"counts": counts, "extremes": extremes}
        return cls(**state | parts)

    def extreme_totals(self, weights: np.ndarray) -> list[np.ndarray]:
        """Return the extremes' four totals by measured column, given the units' weights."""
        measures, units, *totals = self.extremes
        return [np.bincount(measures, own * weights[units], len(self.measured)) for own in totals]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.columns)}

    @cached_property
    def missing_bins(self) -> np.ndarray:
        """A mask of the bins that hold the rows without a value."""
        return np.array([label == MISSING_LABEL for label in self.labels], bool)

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


def with_histograms(table: Table, columns: list[str], on_map: list[str]) -> np.ndarray:
    """Return the positions of those of the ``columns`` whose rows are counted by bin."""
    wanted = {*on_map, *columns[:MAX_HISTOGRAMS]}
    return np.flatnonzero([name in wanted or table.kinds[name] not in MEASURED for name in columns])


def fences_of(table: Table, names: list[str]) -> np.ndarray:
    """Return 3 x columns: the ends of the middle 98%, and how far beyond them is extreme."""
    blocks = _number_blocks(table.take(sample_rows(table.n_rows), names), names)
    found = (_fences(numbers, np.abs(numbers) <= LARGEST_NUMBER) for _, numbers in blocks)
    return np.hstack([np.empty((3, 0)), *found])


def _spreads(
    numbers: np.ndarray, present: np.ndarray, totals: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """Return each column's standard deviation. ``numbers`` is 0 where absent, and is used up."""
    sums = numbers.sum(axis=0) if weights is None else np.einsum("rc,r->c", numbers, weights)
    numbers -= sums / totals
    numbers *= present if weights is None else present * np.sqrt(weights)[:, None]
    return np.sqrt(np.einsum("rc,rc->c", numbers, numbers) / totals)


def _fences(numbers: np.ndarray, present: np.ndarray) -> np.ndarray:
    sample = sample_rows(len(numbers))
    ordered = np.sort(np.where(present[sample], numbers[sample], np.nan), axis=0)
    last = present[sample].sum(axis=0) - 1
    tail, columns = np.ceil(last / 100).astype(int), np.arange(len(last))
    low, high = ordered[tail, columns], ordered[last - tail, columns]
    # Set no fence where nearly all numbers are equal, as with a rare amount: the few others are the
    # column's only information.
    reach = np.where((high > low) & (last >= _FEWEST_NUMBERS), _FENCE * (high - low), np.inf)
    return np.array([low, high, reach])


def _number_blocks(table: Table, names: list[str]) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield a few columns of a long table at a time, or thousands of a wide one."""
    for block in row_blocks(len(names), max(1, _BLOCK_CELLS // len(table.frame))):
        frame = table.frame[names[block]]
        for name in names[block]:
            if table.kinds[name] == "date":
                frame[name] = as_numbers(frame[name], "date")
        yield block, frame.to_numpy(np.float64, na_value=np.nan)

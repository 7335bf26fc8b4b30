"""A table that stays in its Parquet files, and reads only the rows that it is asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixatlas._core.archive import File
from mixatlas.tables.findings import Finding
from mixatlas.tables.table import Rows, Table, write_batches
from mixatlas.tables.table_file import TableFile
from mixatlas.tables.value_counts import ValueCounts
from mixatlas.tables.versions import answers_to, join


@dataclass(frozen=True)
class Part:
    """A range of the rows in a stored file."""

    file: TableFile
    first_row: int
    n_rows: int

    def take(self, rows: np.ndarray | slice, columns: Iterable[str]) -> Table:
        """Return rows by rising position in the part, in those of ``columns`` that it has."""
        about, first = self.file.about, self.first_row
        kinds = {name: about.kinds[name] for name in columns if name in about.kinds}
        in_file = (
            slice(first + rows.start, first + rows.stop)
            if isinstance(rows, slice)
            else rows + first
        )
        frame, originals = self.file.read(in_file, list(kinds))
        return Table(frame, kinds, about.findings, about.reading, about.target, originals)


class StoredTable(Table):
    """Parts one after another, as :func:`join` would put them in memory.

    A table that is not long is loaded at first use, and then answers from memory.
    """

    def __init__(
        self, parts: Sequence[Part], findings: list[Finding], columns: Iterable[str] | None = None
    ) -> None:
        abouts = [part.file.about for part in parts]
        last = abouts[-1]
        kinds = {name: last.kinds[name] for about in abouts for name in about.kinds}
        self._parts = parts
        self._starts = np.cumsum([0, *(part.n_rows for part in parts)])
        vars(self).update(  # Set the fields directly, since Table is a frozen dataclass.
            kinds=kinds if columns is None else {name: kinds[name] for name in columns},
            findings=findings,
            reading=last.reading.only(kinds) if last.reading and len(parts) > 1 else last.reading,
            target=next((about.target for about in abouts if about.target), None),
        )

    def __repr__(self) -> str:
        return f"StoredTable(n_rows={self.n_rows}, kinds={self.kinds})"

    @property
    def frame(self) -> pd.DataFrame:
        return self._whole.frame

    @property
    def originals(self) -> dict:
        return self._whole.originals

    @property
    def n_rows(self) -> int:
        return int(self._starts[-1])

    def select(self, columns: Iterable[str]) -> Table:
        if not self.is_long:
            return self._whole.select(columns)
        return StoredTable(self._parts, self.findings, columns)

    def take(self, rows: Rows, columns: Iterable[str] | None = None) -> Table:
        if not self.is_long:
            return self._whole.take(rows, columns)
        names = list(self.kinds if columns is None else columns)
        if isinstance(rows, slice):
            start, stop, step = rows.indices(self.n_rows)
            if step == 1:
                return self._read(slice(start, max(start, stop)), names)
            rows = np.arange(start, stop, step)
        positions = self._positions(np.asarray(rows))
        if (positions[1:] >= positions[:-1]).all():
            return self._read(positions, names)
        rising, order = np.unique(positions, return_inverse=True)
        return self._read(rising, names).take(order)

    def plain_files(self) -> list[TableFile]:
        is_plain = all(
            part.n_rows == part.file.n_rows
            and not part.file.about.packs
            and self.kinds.items() <= part.file.about.kinds.items()
            for part in self._parts
        )
        return [part.file for part in self._parts] if is_plain else []

    def save(self, file: File, counts_values: bool = False) -> None:
        write_batches(file, self.batches() if self.n_rows else [self._whole], counts_values)

    def _value_counts(self, names: list[str]) -> Iterable[ValueCounts]:
        if not self.is_long:
            return super()._value_counts(names)
        found: dict[str, list[ValueCounts]] = {name: [] for name in names}
        for part, start, stop in zip(self._parts, self._starts, self._starts[1:], strict=False):
            stored = part.file.value_counts if part.n_rows == part.file.n_rows else {}
            for name in found.keys() & stored.keys():
                found[name].append(ValueCounts.from_json(stored[name]))
            others = [name for name in names if name not in stored]
            for batch in self.batches(others, start, stop) if others else ():
                for name in others:
                    found[name].append(ValueCounts.in_short(batch.frame[name]))
        return [self._in_own_type(name, ValueCounts.sum(found[name])) for name in names]

    def _in_own_type(self, name: str, found: ValueCounts) -> ValueCounts:
        """Give the values their column's categories, and so their order."""
        dtype = self._empty.frame[name].dtype
        if not isinstance(dtype, pd.CategoricalDtype):
            return found
        counts = found.counts.set_axis(found.counts.index.astype("str").astype(dtype))
        return ValueCounts(counts.sort_index(), found.n_filled)

    def _positions(self, rows: np.ndarray) -> np.ndarray:
        if rows.dtype == bool and len(rows) == self.n_rows:
            return np.flatnonzero(rows)
        if len(rows) and (
            rows.dtype == bool or not -self.n_rows <= rows.min() <= rows.max() < self.n_rows
        ):
            raise IndexError(f"These positions or this mask do not fit {self.n_rows:,} rows.")
        return rows.astype(np.int64, copy=False) % self.n_rows

    @cached_property
    def _whole(self) -> Table:
        names = self._with_answers(self.kinds)
        pieces = [part.take(slice(0, part.n_rows), names) for part in self._parts]
        return self._described(join(pieces, self.findings), list(self.kinds))

    @cached_property
    def _empty(self) -> Table:
        """No rows, in the types and categories that hold those of every part."""
        names = self._with_answers(self.kinds)
        empty = join([part.take(slice(0, 0), names) for part in self._parts], self.findings)
        for name, dtype in empty.frame.dtypes.items():
            kinds = (part.file.about.kinds.get(name) for part in self._parts)
            if dtype.kind == "i" and any(kind != "numeric" for kind in kinds):
                empty.frame[name] = empty.frame[name].astype(float)
        return empty

    def _read(self, rows: np.ndarray | slice, names: list[str]) -> Table:
        if isinstance(rows, slice):
            cuts = self._starts.clip(rows.start, rows.stop)
        else:
            cuts = np.searchsorted(rows, self._starts)
        needed, pieces = self._with_answers(names), []
        for at in np.flatnonzero(np.diff(cuts)).tolist():
            low, high, start = cuts[at], cuts[at + 1], self._starts[at]
            own = (
                slice(low - start, high - start)
                if isinstance(rows, slice)
                else rows[low:high] - start
            )
            pieces.append(self._parts[at].take(own, needed))
        if len(self._parts) > 1 or not pieces:
            pieces.append(self._empty.select(needed))
        return self._described(join(pieces, self.findings), names)

    def _with_answers(self, names: Iterable[str]) -> list[str]:
        """Add the columns by which :func:`join` fills in an option that earlier parts lack."""
        names, rules = list(names), self.reading.columns if self.reading else {}
        sources = {rules[name].source for name in names if name in rules} - {""}
        if not sources or len(self._parts) == 1:
            return names
        abouts = (part.file.about for part in self._parts)
        answers = [answers_to(s, about.reading) for about in abouts for s in sources]
        return list(dict.fromkeys([*names, *sources, *answers]))

    def _described(self, rows: Table, names: list[str]) -> Table:
        rows = rows if list(rows.kinds) == names else rows.select(names)
        return Table(
            rows.frame, rows.kinds, self.findings, self.reading, self.target, rows.originals
        )

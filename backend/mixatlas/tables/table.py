"""A frame together with what its columns mean."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.archive import File
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError
from mixatlas.tables import storage
from mixatlas.tables.findings import Finding
from mixatlas.tables.histograms import display, summarise
from mixatlas.tables.reading import Reading
from mixatlas.tables.summary import ColumnSummary
from mixatlas.tables.table_file import TableFile
from mixatlas.tables.table_writer import Writer
from mixatlas.tables.value_counts import ValueCounts

Rows = Sequence[int] | np.ndarray | slice


@dataclass(frozen=True)
class Table:
    """Typed rows, the kind of each column, and notes on how they were read.

    A table from :meth:`open` stays in its file, and may be larger than memory. :meth:`sample`,
    :meth:`batches` and :meth:`take` read only what they return, while ``frame`` loads everything.

    Examples
    --------
    >>> table = Table.from_frame(pd.DataFrame({"x": range(5), "y": list("abcde")}))
    >>> table.take([3, 1], ["y"]).frame["y"].tolist()
    ['d', 'b']
    >>> sum(batch.n_rows for batch in table.batches(start=2))
    3
    """

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    findings: list[Finding] = field(default_factory=list, repr=False)
    """The notes, each with its columns and the changes that it offers."""
    reading: Reading | None = field(default=None, repr=False)
    """The decisions taken, if the table was read and not merely wrapped."""
    target: str | None = None
    """The class column, if the file's format declares one."""
    originals: dict[str, Any] = field(default_factory=dict, repr=False)
    """By column, the cells that ``frame`` lost, cut or respelled: "n/a", "90+", "OSLO"."""

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Wrap a frame without copying it, taking each column's kind from its dtype."""
        frame = frame.set_axis(frame.columns.map(str), axis="columns")
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()][0]
            raise ColumnError(f"Two columns are named {repeated!r}; rename one.")
        return cls(frame, {name: _kind_of(frame, name, t) for name, t in frame.dtypes.items()})

    @property
    def notes(self) -> list[str]:
        """What was decided while reading, and what deserves a second look."""
        return [finding.text for finding in self.findings]

    @property
    def n_rows(self) -> int:
        """The number of rows. Unlike ``len(table.frame)``, it loads no stored table."""
        return len(self.frame)

    @property
    def batch_rows(self) -> int:
        """The most rows that one of :meth:`batches` has."""
        return storage.batch_rows(len(self.kinds))

    @property
    def is_long(self) -> bool:
        """Whether the rows fill more than one batch."""
        return self.n_rows > self.batch_rows

    def select(self, columns: Iterable[str]) -> "Table":
        """Return some columns."""
        kinds = {name: self.kinds[name] for name in columns}
        originals = {name: cells for name, cells in self.originals.items() if name in kinds}
        return replace(self, frame=self.frame[list(kinds)], kinds=kinds, originals=originals)

    def take(self, rows: Rows, columns: Iterable[str] | None = None) -> "Table":
        """Return the rows at some positions or under a boolean mask, in memory."""
        table = self if columns is None else self.select(columns)
        originals = {name: cells[rows] for name, cells in table.originals.items()}
        frame = table.frame.iloc[rows].reset_index(drop=True)
        return replace(table, frame=frame, originals=originals)

    def sample_rows(self, n: int, seed: int = 0) -> np.ndarray:
        """Return the rising positions of ``n`` random rows, or of all if there are no more."""
        if n >= self.n_rows:
            return np.arange(self.n_rows)
        return np.sort(np.random.default_rng(seed).choice(self.n_rows, n, replace=False))

    def sample(self, n: int, columns: Iterable[str] | None = None, seed: int = 0) -> "Table":
        """Return the rows of :meth:`sample_rows`, in memory."""
        return self.take(self.sample_rows(n, seed), columns)

    def batches(
        self, columns: Iterable[str] | None = None, start: int = 0, stop: int | None = None
    ) -> Iterator["Table"]:
        """Yield the rows from ``start`` up to ``stop``, in order, a batch in memory at a time.

        Each has the whole table's types and categories. Batches end at multiples of
        :attr:`batch_rows`, so sums over them do not depend on how the table is stored.
        """
        names, size = None if columns is None else list(columns), self.batch_rows
        start, stop, _ = slice(start, stop).indices(self.n_rows)
        while start < stop:
            end = min(start - start % size + size, stop)
            yield self.take(slice(start, end), names)
            start = end

    def as_written(self) -> pd.DataFrame:
        """Return the frame with its ``originals`` put back, so that an export loses no cell."""
        if not self.originals:
            return self.frame.copy(deep=False)
        columns = {
            name: _restored(values, self.originals[name]) if name in self.originals else values
            for name, values in self.frame.items()
        }
        return pd.DataFrame(columns, copy=False)

    def summary(self, columns: Iterable[str] | None = None) -> list[ColumnSummary]:
        """Describe some columns, or all."""
        rules = self.reading.columns if self.reading else {}
        names = list(self.kinds if columns is None else columns)
        return [
            summarise(name, self.kinds[name], rules.get(name), counts, self.n_rows)
            for name, counts in zip(names, self._value_counts(names), strict=True)
        ]

    def _value_counts(self, names: list[str]) -> Iterable[ValueCounts]:
        return (ValueCounts.of(self.frame[name]) for name in names)

    def preview(self, rows: slice, columns: slice) -> list[list[str | None]]:
        """Return some rows as short texts, with None for missing."""
        part = self.take(rows, list(self.kinds)[columns]).frame
        return [list(row) for row in zip(*(display(part[name]) for name in part), strict=True)]

    def plain_files(self) -> list[TableFile]:
        """Return the files that hold just these rows, if any Parquet reader could read them so.

        There are none unless the table is stored, and each part has every column under its name.
        """
        return []

    def save(self, file: File, counts_values: bool = False) -> None:
        """Write the table as Parquet, with its kinds, notes and reading.

        With ``counts_values``, the :meth:`summary` of the opened table will need no rows.
        """
        write_batches(file, [self], counts_values)

    @staticmethod
    def open(file: File) -> "Table":
        """Open what :meth:`save` wrote, without reading its rows."""
        from mixatlas.tables.stored import Part, StoredTable

        opened = TableFile.of(file)
        return StoredTable([Part(opened, 0, opened.n_rows)], opened.about.findings)

    @classmethod
    def load(cls, file: File, columns: Iterable[str] | None = None) -> Self:
        """Read into memory what :meth:`save` wrote, or some of its columns."""
        opened = TableFile.of(file)
        about = opened.about
        kinds = about.kinds if columns is None else {name: about.kinds[name] for name in columns}
        frame, originals = opened.read(slice(0, opened.n_rows), list(kinds))
        return cls(frame, kinds, about.findings, about.reading, about.target, originals)


def write_batches(file: File, batches: Iterable[Table], counts_values: bool = False) -> None:
    """Save one or more batches as one table, holding no more than two at a time.

    The first sets the columns' types, and which have ``originals``. The last gives the notes, the
    reading and the order of the categories.

    Examples
    --------
    >>> import io
    >>> batches = (Table.from_frame(pd.DataFrame({"x": [n, n + 1]})) for n in (0, 2))
    >>> write_batches(file := io.BytesIO(), batches)  # Or give a path.
    >>> Table.load(file).frame["x"].tolist()
    [0, 1, 2, 3]
    """
    with Writer(file, counts_values) as writer:
        for batch in batches:
            about = storage.About(
                kinds=batch.kinds,
                findings=batch.findings,
                reading=batch.reading,
                target=batch.target,
            )
            writer.add(batch.frame, batch.originals, about)


def _restored(values: pd.Series, originals: Any) -> pd.Series:
    """Put texts among numbers or dates, which keep their type, or among other texts."""
    texts = pa.array(originals)
    if values.dtype.kind not in "iufM":
        others = pa.array(values).cast(texts.type)
        return pd.Series(pd.array(pc.coalesce(texts, others), "str"), values.index)
    cells = values.to_numpy(object, copy=True)
    cells[np.asarray(texts.is_valid())] = texts.drop_null().to_numpy(zero_copy_only=False)
    return pd.Series(cells, values.index, object, copy=False)


def _kind_of(frame: pd.DataFrame, name: str, dtype: Any) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered" if dtype.ordered else "categorical"
    if dtype.kind in "iufm":
        return "numeric"
    if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
        return "date"
    held = pd.api.types.infer_dtype(frame[name])
    return "numeric" if held == "decimal" else "date" if held == "date" else "categorical"

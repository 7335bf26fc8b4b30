"""A frame together with what its columns mean."""

from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class Table:
    """Typed rows, the kind of each column, and notes on how they were read."""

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

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> Self:
        """Return the rows at some positions, or under a boolean mask."""
        originals = {name: cells[rows] for name, cells in self.originals.items()}
        return replace(
            self, frame=self.frame.iloc[rows].reset_index(drop=True), originals=originals
        )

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
        return [
            summarise(self.frame[name], self.kinds[name], rules.get(name))
            for name in (self.kinds if columns is None else columns)
        ]

    def preview(self, rows: slice, columns: slice) -> list[list[str | None]]:
        """Return some rows as short texts, with None for missing."""
        part = self.frame.iloc[rows, columns]
        return [list(row) for row in zip(*(display(part[name]) for name in part), strict=True)]

    def save(self, file: File) -> None:
        """Write the table as Parquet, with its kinds, notes and reading."""
        about = storage.About(
            kinds=self.kinds, findings=self.findings, reading=self.reading, target=self.target
        )
        storage.write(file, self.frame, self.originals, about)

    @classmethod
    def load(cls, file: File, columns: Iterable[str] | None = None) -> Self:
        """Read what :meth:`save` wrote, or some of its columns."""
        frame, originals, about = storage.read(file, columns)
        kinds = {name: about.kinds[name] for name in frame.columns}
        return cls(frame, kinds, about.findings, about.reading, about.target, originals)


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

"""What a format's reader is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.limits import check_text
from mixatlas.tables.reader.columns.arrays import as_texts
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.source import Source
from mixatlas.tables.reader.text import UNICODE, Text, decode
from mixatlas.tables.reading import ColumnRule, Reading


@dataclass(frozen=True)
class Request:
    """A file to read, and how."""

    source: Source
    options: ReadOptions
    limits: Limits
    like: Reading
    """The reading of an earlier version, or an empty one."""
    given: ReadOptions
    """The options that were set for this file, without those that it inherits."""
    settled: dict[str, Any] = field(default_factory=dict)
    """The options that have been worked out so far."""
    remarks: list[Remark] = field(default_factory=list)

    @cached_property
    def text(self) -> Text:
        earlier = self.like.given.encoding or self.like.options.encoding
        text = decode(self.source.data, self.options.encoding, earlier)
        check_text(text.n_lines, 0, self.limits)
        self.settled["encoding"] = text.encoding
        if text.encoding not in (*UNICODE, self.options.encoding, self.like.given.encoding):
            guess = f"The encoding was guessed, as {text.encoding}. If letters look wrong, set it"
            self.remarks.append(Remark(guess, level="hint"))
        return text


@dataclass(frozen=True)
class Sheet:
    """Named columns, with whatever the format declares about them."""

    names: list[str]
    """A column's name is "" if the file gives it none."""
    cells: Grid | list[pa.ChunkedArray]
    """Text, or the arrays of a source that has types."""
    declared: dict[str, ColumnRule] = field(default_factory=dict)
    target: str | None = None
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    stores_numbers: bool = False
    """The format has a number type, so 1.234 has a decimal point whatever its neighbours show."""
    labels: dict[str, str] = field(default_factory=dict)
    """By name, a column's question or description."""
    markers: tuple[str, ...] = ()
    """What the format writes for a missing value, in any column."""
    is_survey: bool = False
    spaced: Grid | None = None
    """The cells with the rows of empty cells that lay among them, if any did."""

    @property
    def shape(self) -> tuple[int, int]:
        if isinstance(self.cells, Grid):
            return self.cells.shape
        return len(self.cells[0]) if self.cells else 0, len(self.cells)

    def texts(self, columns: slice = slice(None), step: int = 1) -> Grid:
        """Return some columns as text, in every row or in one of every ``step``."""
        if isinstance(self.cells, Grid):
            return self.cells.select(slice(None, None, step), columns)
        return Grid.from_columns(as_texts([array[::step] for array in self.cells[columns]]))


def unnamed(position: int) -> str:
    return f"Column {position + 1}"


def unique_names(names: Sequence[str], remarks: list[Remark]) -> list[str]:
    """Name the columns that have no name, and number those whose name is taken."""
    taken = set(names)
    counts: dict[str, int] = {}
    result, renamed = [], []
    for position, name in enumerate(names):
        unique = base = name or unnamed(position)
        while unique in counts or (unique != name and unique in taken):
            counts[base] = counts.get(base, 1) + 1
            unique = f"{base} ({counts[base]})"
        counts.setdefault(unique, 1)
        result.append(unique)
        if unique != name:
            renamed.append(unique)
    if renamed and any(names):
        remarks.append(Remark(f"Empty or repeated column names became {listed(renamed)}"))
    return result

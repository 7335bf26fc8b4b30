"""What a format's reader is given, and what it hands back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.tables import storage
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.packs import is_packed
from mixatlas.tables.reader.columns.arrays import as_texts
from mixatlas.tables.reader.columns.column import Block, Excerpt
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.input_file import KEPT_BYTES, InputFile
from mixatlas.tables.reader.text import UNICODE, FileText
from mixatlas.tables.reading import ColumnRule, Reading


class StartOver(Exception):
    """A batch of a long file has shown that the file must be read otherwise than it was begun."""

    def __init__(self, needs_whole: str = "", filled: frozenset[int] = frozenset()) -> None:
        self.needs_whole = needs_whole
        """What the file has that can only be read with all rows in memory, if anything."""
        self.filled = filled
        """The columns without a name that have turned out to hold something."""


@dataclass(frozen=True)
class Request:
    """A file to read, and how."""

    source: InputFile
    options: ReadOptions
    limits: Limits
    """Those of a table that is held in memory."""
    like: Reading
    """The reading of an earlier version, or an empty one."""
    given: ReadOptions
    """The options that were set for this file, without those that it inherits."""
    settled: dict[str, Any] = field(default_factory=dict)
    """The options that have been worked out so far."""
    remarks: list[Remark] = field(default_factory=list)
    long_limits: Limits | None = None
    """Set if a long file may be read in batches, and then its limits."""
    filled: frozenset[int] = frozenset()
    """See :class:`StartOver`."""

    def batch_rows(self, n_rows: int, n_columns: int, n_bytes: int) -> int:
        """Return how many rows of a file to read at a time, or 0 if it is to be read whole."""
        size = storage.batch_rows(n_columns)
        is_short = n_rows <= 2 * size and n_bytes <= 4 * KEPT_BYTES
        # Batches cost time for each column, so a very wide table is read whole if the limits allow.
        fits = n_rows * n_columns <= self.limits.cells and n_bytes <= self.limits.file_bytes
        is_whole = is_short or (is_packed(n_columns) and fits) or self.options.transpose
        return 0 if is_whole or not self.long_limits else size

    @cached_property
    def text(self) -> FileText:
        earlier = self.like.given.encoding or self.like.options.encoding
        text = FileText(self.source, self.options.encoding, earlier)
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
    batches: "Callable[[], Iterator[Sheet]] | None" = None
    """Set if these are only the first rows of a long file. It yields all, from the first again.

    Once the last has been yielded, the request has the remarks and settings of the whole file.
    """
    n_lines: int = 0
    """With ``batches``, about how many rows they hold."""
    excerpts: Sequence[Excerpt] = ()
    """By position, the cells that stand for a long column. ``cells`` then has a sample of rows."""
    scanned: dict[int, tuple[Block, int]] = field(default_factory=dict)
    """By position, the columns that have been scanned already: their block, and place in it."""

    @property
    def has_types(self) -> bool:
        return not isinstance(self.cells, Grid)

    @cached_property
    def arrays(self) -> list[pa.ChunkedArray]:
        """The columns of a source that has types."""
        assert not isinstance(self.cells, Grid)
        return [excerpt.cells for excerpt in self.excerpts] or self.cells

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


def in_batches(batches: Callable[[], Iterator[Sheet]], n_lines: int) -> Sheet:
    """Return the first batch of a long file, with the way to all of them."""
    return replace(next(batches()), batches=batches, n_lines=n_lines)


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

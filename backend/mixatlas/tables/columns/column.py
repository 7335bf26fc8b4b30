"""One column's cells on their way to values."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.compute import row_blocks
from mixatlas.errors import ColumnError
from mixatlas.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.columns.traits import BLANK, MARKER, WORD, Scan, scan, scan_alike
from mixatlas.tables.findings import Remark, as_kind, listed
from mixatlas.tables.grid import TEXT, Grid, gather, matches
from mixatlas.tables.reading import ColumnRule
from mixatlas.wording import count

MOST_STRAYS = 0.2
"""The largest share of a column of numbers or dates that may be something else."""
_QUALIFIER = r"^[<>≤≥]=? ?|(?:\+| or (?:more|less|over|older)|\*+| [bdefpu]{1,2})$"
"""A bound, a footnote's star, or a statistics office's flag such as p for provisional."""


@dataclass(frozen=True)
class Block:
    """Neighbouring columns, scanned at once: a call for each would be slow in a wide table."""

    grid: Grid
    cells: pa.Array
    texts: pa.Array
    """What was scanned: the distinct cells if they repeat, or else all."""
    codes: np.ndarray | None
    found: Scan

    @classmethod
    def of(cls, grid: Grid) -> "Block":
        cells = grid.flat()
        sample = cells.take(np.arange(0, len(cells), len(cells) // 2000 + 1))
        if len(sample.unique()) > len(sample) / 2:
            found = scan_alike(cells, sample) if len(grid.columns) == 1 else None
            return cls(grid, cells, cells, None, found or scan(cells))
        encoded = cells.dictionary_encode()
        texts = encoded.dictionary
        return cls(grid, cells, texts, encoded.indices.to_numpy(), scan(texts))

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Turn a value for each scanned text into columns x rows."""
        cells = values if self.codes is None else gather(values, self.codes)
        return cells.reshape(self.grid.shape[::-1])

    @cached_property
    def traits(self) -> np.ndarray:
        return self.spread(self.found.traits)

    @cached_property
    def seen(self) -> list[int]:
        """The traits that occur in each column."""
        if len(self.grid.columns) == 1:
            return [int(np.bitwise_or.reduce(self.found.traits))]
        return np.bitwise_or.reduce(self.traits, axis=1).tolist()

    @cached_property
    def point(self) -> np.ndarray:
        return self.spread(self.found.point)

    @cached_property
    def comma(self) -> np.ndarray:
        return self.spread(self.found.comma)

    @cached_property
    def units(self) -> np.ndarray:
        return self.spread(self.found.units)

    @cached_property
    def bare(self) -> Scan | None:
        """Words such as 90+ without their qualifiers, as columns x rows. None if there are none."""
        rows = np.flatnonzero(self.found.traits == WORD)
        rows = rows[matches(self.texts.take(rows), f".*(?:{_QUALIFIER}).*")]
        if not len(rows):
            return None
        stripped = pc.replace_substring_regex(self.texts.take(rows), _QUALIFIER, "")
        found = scan(pa.concat_arrays([pa.array([""], TEXT), stripped]))
        places = np.zeros(len(self.texts), np.intp)
        places[rows] = np.arange(len(rows)) + 1
        at = self.spread(places)
        return Scan(
            found.traits[at], found.point[at], found.comma[at], found.units[at], found.unit_names
        )


@dataclass
class Column:
    """A column of a block, what is known of it beforehand, and what has been said of it."""

    name: str
    block: Block
    position: int
    options: ReadOptions
    stored: ColumnRule | None
    """Its rule in an earlier version."""
    declared: ColumnRule | None
    """What the file's format says of it."""
    strict: bool
    """Whether a single word among numbers or dates is an error."""
    remarks: list[Remark] = field(default_factory=list)

    @property
    def seen(self) -> int:
        return self.block.seen[self.position]

    @property
    def traits(self) -> np.ndarray:
        return self.block.traits[self.position]

    @property
    def cells(self) -> pa.Array:
        height = len(self.block.grid.rows)
        return self.block.cells.slice(self.position * height, height)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, pa.Array]:
        """A code for each row, and the text of each code."""
        if self.block.codes is not None and len(self.block.grid.columns) == 1:
            return self.block.codes, self.block.texts
        encoded = self.cells.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary

    @property
    def asked_kind(self) -> Kind | None:
        if self.options.kinds and self.name in self.options.kinds:
            return self.options.kinds[self.name]
        return "ordered" if self.options.orders and self.name in self.options.orders else None

    @property
    def known_kind(self) -> Kind | None:
        rule = self.stored if self.stored and self.stored.kind else self.declared
        return self.asked_kind or (rule.kind if rule else None)

    @property
    def markers(self) -> tuple[str, ...]:
        """The values that the user, an earlier version or the format says are missing."""
        rule = self.stored or self.declared
        own = (self.options.markers or {}).get(self.name, rule.markers if rule else ())
        if not own and not self.options.missing:
            return ()
        return tuple(dict.fromkeys(map(str.strip, [*own, *(self.options.missing or ())])))

    def marked(self) -> np.ndarray:
        """Tell which cells are one of :attr:`markers`."""
        found = pc.is_in(self.cells, pa.array(self.markers, TEXT))
        return found.to_numpy(zero_copy_only=False)

    def unfilled(self) -> np.ndarray:
        """Tell which cells would be missing among numbers or dates."""
        unfilled = self.traits & (BLANK | MARKER) > 0
        return unfilled | self.marked() if self.markers else unfilled

    def texts(self, rows: np.ndarray) -> list[str]:
        """Return the distinct cells under a mask."""
        return self.cells.filter(rows).unique().to_pylist()

    def example(self, rows: np.ndarray) -> str:
        """Quote the first cell under a mask, with its line."""
        row = rows.argmax()
        return f"{listed([self.cells[row].as_py()])} on line {self.block.grid.lines[row]:,}"

    def originals(self, rows: np.ndarray) -> Any:
        """Return the cells under a mask, with the others missing, or None if there are none."""
        return pd.array(pc.if_else(rows, self.cells, None), "str") if rows.any() else None

    def say(self, text: str, **details: Any) -> None:
        self.remarks.append(Remark(text, self.name, **details))

    def report_missing(self, missing: np.ndarray, **details: Any) -> None:
        """Say which cells were read as missing although they hold something."""
        missing = missing & (self.traits != BLANK)
        if n_cells := np.count_nonzero(missing):
            self.say(
                f"{listed(sorted(self.texts(missing)))} read as missing", cells=n_cells, **details
            )

    def report_strays(self, strays: np.ndarray, what: str, missing: np.ndarray) -> None:
        """Say which cells are not numbers or dates. Many of them break a stored rule."""
        strays = strays & ~missing
        n_cells, n_present = np.count_nonzero(strays), np.count_nonzero(~missing)
        if n_cells and self.strict:
            value, row = listed(self.texts(strays), 1), strays.argmax() + 1
            raise ColumnError(f"Column {self.name!r} holds {what}, but row {row:,} has {value}.")
        if n_cells and n_cells == n_present and self.asked_kind:
            raise ColumnError(
                f"Column {self.name!r} cannot be read as {what}: it has {self.example(strays)}."
            )
        if self.stored and not self.asked_kind and n_cells > MOST_STRAYS * n_present:
            raise ColumnError(
                f"Column {self.name!r} held {what} before, but now has {self.example(strays)}. "
                "Correct the file, or set the column's kind."
            )
        if n_cells:
            self.say(
                f"among {what}, {listed(self.texts(strays))} could not be read, so "
                f"{count(int(n_cells), 'cell')} became missing, first {self.example(strays)}",
                level="hint",
                offers={
                    "Read as categories": as_kind(self.name, "categorical"),
                    "Keep as text": as_kind(self.name, "text"),
                },
            )


@dataclass(slots=True)
class Typed:
    """A column's values, the rule that gave them, and what was said on the way."""

    values: Any
    rule: ColumnRule
    remarks: list[Remark]
    proves: dict[str, Any] | None = None
    """The decimal mark or day order that its cells prove, by the option's name."""
    needs: str | None = None
    """The option that its cells leave open, so that its neighbours must settle it."""
    originals: Any = None
    """The cells that its values do not fully hold, such as 90+, and missing elsewhere."""


def column_blocks(width: int, height: int, n_cells: int) -> list[slice]:
    """Split columns into runs of about ``n_cells`` cells."""
    return row_blocks(width, max(n_cells // max(height, 1), 1))

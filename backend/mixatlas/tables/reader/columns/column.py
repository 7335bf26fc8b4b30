"""A column's cells as they are read, with what is known about them so far."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.compute import row_blocks
from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import Remark, as_kind, listed
from mixatlas.tables.reader.columns.traits import BLANK, MARKER, WORD, Scan, scan, scan_alike
from mixatlas.tables.reader.grid import TEXT, Grid, gather, matches, trimmed
from mixatlas.tables.reading import ColumnRule

_STR = pd.StringDtype("pyarrow", np.nan)
_NO_TEXT = pa.scalar(None, TEXT)
MOST_STRAYS = 0.2
"""The largest share of a column of numbers or dates that may be something else."""
_QUALIFIER = r"^[<>≤≥]=? ?|(?:\+| or (?:more|less|over|older)|\*+| [bdefpu]{1,2})$"
"""A bound, a footnote's star, or a statistics office's flag such as p for provisional."""


@dataclass(frozen=True)
class Block:
    """Neighbouring columns, scanned at once: a call for each would be slow in a wide table."""

    lines: np.ndarray
    """Where each row stands in the file."""
    width: int
    texts: pa.Array
    """What was scanned: the distinct cells if they repeat, or else all."""
    codes: np.ndarray | None
    found: Scan

    @classmethod
    def of(cls, grid: Grid) -> "Block":
        cells, width = grid.flat(), len(grid.columns)
        sample = _spread_sample(cells)
        if len(sample.unique()) > len(sample) / 2:
            found = scan_alike(cells, sample) if width == 1 else None
            return cls(grid.lines, width, cells, None, found or scan(cells))
        encoded = cells.dictionary_encode()
        texts = encoded.dictionary
        return cls(grid.lines, width, texts, encoded.indices.to_numpy(), scan(texts))

    @classmethod
    def coded(cls, cells: pa.DictionaryArray) -> "Block":
        """Scan one column that is already coded, without writing out its cells."""
        used = cells.indices.dictionary_encode(null_encoding="encode")
        tidy = trimmed(cells.dictionary.take(used.dictionary).fill_null("")).dictionary_encode()
        codes = gather(tidy.indices.to_numpy(), used.indices.to_numpy())
        return cls(np.arange(len(cells)) + 1, 1, tidy.dictionary, codes, scan(tidy.dictionary))

    @cached_property
    def cells(self) -> pa.Array:
        """All cells, one column after another."""
        return self.texts if self.codes is None else self.texts.take(self.codes)

    @cached_property
    def has_separators(self) -> bool:
        return bool(matches(_spread_sample(self.texts), "(?s).*[;|,].*").any())

    @cached_property
    def has_clocks(self) -> bool:
        """Whether any cell may be a time of day or a duration."""
        pattern = r"[-\d.]+(?:[:.]\d\d[:.]\d\d| ?[dhm]|:).*|P[\dT].*"
        return bool(matches(_spread_sample(self.texts), pattern).any())

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Turn a value for each scanned text into columns x rows."""
        cells = values if self.codes is None else gather(values, self.codes)
        return cells.reshape(self.width, len(self.lines))

    @cached_property
    def traits(self) -> np.ndarray:
        return self.spread(self.found.traits)

    @cached_property
    def seen(self) -> list[int]:
        """The traits that occur in each column."""
        if self.width == 1:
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


def _spread_sample(cells: pa.Array) -> pa.Array:
    return cells.take(np.arange(0, len(cells), len(cells) // 2000 + 1))


@dataclass(frozen=True)
class Excerpt:
    """Some cells of a long column, in the file's order, that stand for all of them."""

    cells: pa.ChunkedArray
    lines: np.ndarray
    weights: np.ndarray
    """How many of the column's cells each stands for."""
    is_sampled: np.ndarray
    """Which were drawn at random, from the same rows in every column."""
    n_unseen: int
    """About how many distinct values the column has besides these."""


@dataclass
class Known:
    """What is known of a column before its cells are seen, and what has been said of it."""

    name: str
    options: ReadOptions
    stored: ColumnRule | None
    """Its rule in an earlier version."""
    declared: ColumnRule | None
    """What the file's format says of it, which is believed. With no kind, it holds text."""
    strict: bool
    """Whether a single word among numbers or dates is an error."""
    remarks: list[Remark]
    _: KW_ONLY
    excerpt: Excerpt | None = None
    """Set if the cells at hand stand for more."""
    settled: "TypedColumn | None" = None
    """Set if the cells are one batch of a column whose reading has been decided, as this was."""

    @property
    def weights(self) -> np.ndarray | None:
        return self.excerpt.weights if self.excerpt else None

    @property
    def n_unseen(self) -> int:
        return self.excerpt.n_unseen if self.excerpt else 0

    def count(self, rows: np.ndarray) -> int:
        """Count the cells that those under a mask stand for."""
        return count_rows(rows, self.weights)

    @property
    def rule(self) -> ColumnRule | None:
        """The stored rule, or else the declared one."""
        return self.stored if self.stored and self.stored.kind else self.declared

    @property
    def asked_kind(self) -> Kind | None:
        if self.options.kinds and self.name in self.options.kinds:
            return self.options.kinds[self.name]
        return "ordered" if self.options.orders and self.name in self.options.orders else None

    @property
    def known_kind(self) -> Kind | None:
        return self.asked_kind or (self.rule.kind if self.rule else None)

    @property
    def known_unit(self) -> str:
        return self.rule.unit if self.rule else ""

    @property
    def known_separator(self) -> str:
        """What stands between the options in its cells, or "" if they are not known to be lists."""
        if self.asked_kind not in (None, "text"):
            return ""
        return (self.options.lists or {}).get(self.name, self.rule.separator if self.rule else "")

    @property
    def markers(self) -> tuple[str, ...]:
        """The values that the user, an earlier version or the format says are missing."""
        own = [*(self.stored.markers if self.stored else ())]
        own += self.declared.markers if self.declared else ()
        own = (self.options.markers or {}).get(self.name, own)
        if not own and not self.options.missing:
            return ()
        return tuple(dict.fromkeys(map(str.strip, [*own, *(self.options.missing or ())])))

    def say(self, text: str, **details: Any) -> None:
        self.remarks.append(Remark(text, self.name, **details))


@dataclass
class TextColumn(Known):
    """A column of text cells in a block."""

    block: Block
    position: int

    @property
    def height(self) -> int:
        return len(self.block.lines)

    @property
    def sampled(self) -> np.ndarray:
        """Tell which cells make a fair sample of the column."""
        return self.excerpt.is_sampled if self.excerpt else np.ones(self.height, bool)

    @property
    def seen(self) -> int:
        return self.block.seen[self.position]

    @property
    def traits(self) -> np.ndarray:
        return self.block.traits[self.position]

    @property
    def cells(self) -> pa.Array:
        return self.block.cells.slice(self.position * self.height, self.height)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, pa.Array]:
        """A code for each row, and the text of each code."""
        if self.block.codes is not None and self.block.width == 1:
            return self.block.codes, self.block.texts
        encoded = self.cells.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary

    def count_distinct(self) -> list[int]:
        """Count the cells with each of the :attr:`distinct` texts."""
        return np.bincount(self.distinct[0], self.weights).round().astype(int).tolist()

    def sample(self) -> pa.Array:
        """Return up to 2,000 cells, from all parts of the column."""
        rows = np.flatnonzero(self.sampled)
        at = rows[:: len(rows) // 2000 + 1] + self.position * self.height
        return self.block.texts.take(at if self.block.codes is None else self.block.codes[at])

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
        return f"{listed([self.cells[row].as_py()])} on line {self.block.lines[row]:,}"

    def originals(self, rows: np.ndarray) -> Any:
        """Return the filled cells under a mask, with the others missing. None if there are none."""
        rows = rows & (self.traits != BLANK)
        return as_originals(pc.if_else(rows, self.cells, _NO_TEXT)) if rows.any() else None

    def report_missing(self, missing: np.ndarray, **details: Any) -> None:
        """Say which cells were read as missing although they hold something."""
        missing = missing & (self.traits != BLANK)
        if not self.settled and (n_cells := self.count(missing)):
            self.say(
                f"{listed(sorted(self.texts(missing)))} read as missing", cells=n_cells, **details
            )

    def report_strays(self, strays: np.ndarray, what: str, missing: np.ndarray) -> None:
        """Say which cells are not numbers or dates. Many of them break a stored rule."""
        if self.settled:
            return
        strays = strays & ~missing
        n_cells, n_present = self.count(strays), self.count(~missing)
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
            lost = f"{self.example(strays)} could not be read, and became missing"
            if n_cells > 1:
                lost = (
                    f"{listed(self.texts(strays))} could not be read, so "
                    f"{n_cells:,} cells became missing, first {self.example(strays)}"
                )
            self.say(
                f"among {what}, {lost}",
                level="hint",
                offers={
                    "Read as categories": as_kind(self.name, "categorical"),
                    "Keep as text": as_kind(self.name, "text"),
                },
            )


@dataclass(slots=True)
class TypedColumn:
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
    derived: dict[str, pa.DictionaryArray] | None = None
    """If its cells are lists, the yes/no cells of each option."""
    bare_percentages: float = 0
    """Among percentages, numbers up to this size were read as such although they had no sign."""
    weights: np.ndarray | None = None
    """If the values are those of an :class:`Excerpt`, its weights."""

    @property
    def n_rows(self) -> int:
        return len(self.values) if self.weights is None else round(self.weights.sum())


def count_rows(rows: np.ndarray, weights: np.ndarray | None) -> int:
    return int(np.count_nonzero(rows)) if weights is None else round(weights[rows].sum())


def as_originals(cells: pa.Array) -> Any:
    return pd.arrays.ArrowStringArray(cells, dtype=_STR)


def written_numbers(values: np.ndarray, rows: np.ndarray, originals: Any = None) -> Any:
    """Add the numbers under a mask, which are about to be blanked, to a column's originals."""
    texts = pa.array(values, mask=~rows).cast(TEXT)
    return as_originals(texts if originals is None else pc.coalesce(pa.array(originals), texts))


def column_blocks(width: int, height: int, n_cells: int) -> list[slice]:
    """Split columns into runs of about ``n_cells`` cells."""
    return row_blocks(width, max(n_cells // max(height, 1), 1))

"""Keep enough of a long file's columns, batch by batch, to decide how each is read.

A column's cells fall into groups by what they could be: whole numbers, words, dates that must have
the day first, and so on. Each group's distinct cells are listed with their counts and first lines,
so a single odd cell in the last batch is seen. Once a group has too many, only its lowest and
highest are still listed, and a random sample of rows stands for the rest. The outcome is an
:class:`Excerpt` of each column, which the usual rules then read as if it were the whole.
"""

from dataclasses import dataclass, replace
from typing import Self
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.compute import thread_map
from mixatlas.data.kinds import LARGEST_NUMBER
from mixatlas.tables import storage
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.columns.arrays import plain_numbers
from mixatlas.tables.reader.columns.column import Block, Excerpt, Known, TextColumn
from mixatlas.tables.reader.columns.date_spellings import is_never
from mixatlas.tables.reader.columns.dates import parse_column
from mixatlas.tables.reader.columns.interpret import BlockTask, block_tasks, known_columns
from mixatlas.tables.reader.columns.labels import MOST_CATEGORIES
from mixatlas.tables.reader.columns.numeric import marker_numbers
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.sheet import Request, Sheet

MOST_NUMBERS = 1000
"""How many distinct numbers or dates a group lists."""
_MOST_WORDS = 10_000_000
"""How many words are listed for all columns together."""
_N_EXTREMES = 3
"""A stand-in for missing is judged against the values next to it, and there may be two."""

# Cells are grouped by an integer: their traits in the low bits, then these bits, then a hash of
# their unit.
_MARKED, _NO_DAY_FIRST, _NO_MONTH_FIRST, _EITHER_ORDER, _NEVER = (1 << bit for bit in range(16, 21))
_UNIT_SHIFT = 21


class Excerpts:
    """Takes in the batches of a long sheet, and gives the sheet of their excerpts."""

    def __init__(self, sheet: Sheet, request: Request) -> None:
        self._known = known_columns(sheet, request.options, request.like, False, {})
        most_words = min(MOST_CATEGORIES, _MOST_WORDS // len(self._known))
        self._columns = [_ColumnExcerpt(most_words) for _ in self._known]
        self._share = storage.batch_rows(len(self._known)) / 2 / sheet.n_lines
        self._rng = np.random.default_rng(0)
        self._n_rows, self._has_types = 0, sheet.has_types

    def add(self, batch: Sheet) -> Sheet:
        """Count a batch, and return it with its columns scanned."""
        height = batch.shape[0]
        grid = batch.cells if isinstance(batch.cells, Grid) else None
        lines = grid.lines if grid else np.arange(height) + self._n_rows + 1
        n_drawn = min(int(np.ceil(self._share * height)), height)
        drawn = np.sort(self._rng.choice(height, n_drawn, replace=False))
        scanned: dict[int, tuple[Block, int]] = {}

        def add_values(at: int) -> bool:
            cells = None if grid else _typed_cells(self._known[at], batch.arrays[at], lines)
            if cells:
                self._columns[at].add(cells, cells.take(drawn))
            return bool(cells)

        def add_texts(task: BlockTask) -> None:
            block = task[1]()
            for at, place in task[0].items():
                scanned[at] = block, place
                column = TextColumn(**vars(self._known[at]), block=block, position=place)
                self._columns[at].add(*_text_cells(column, lines, drawn))

        positions = range(len(self._known))
        has_values = thread_map(add_values, positions)
        thread_map(add_texts, block_tasks(batch, [at for at in positions if not has_values[at]]))
        self._n_rows, self._last = self._n_rows + height, replace(batch, cells=[])
        return replace(batch, scanned=scanned)

    def sheet(self) -> Sheet:
        samples = [_Cells.joined(column.samples).values for column in self._columns]
        cells = [pa.chunked_array([each]) for each in samples]
        return replace(
            self._last,
            cells=cells if self._has_types else Grid.from_columns(samples),
            excerpts=thread_map(_ColumnExcerpt.excerpt, self._columns),
        )


@dataclass(frozen=True)
class _Cells:
    """Values, each of which stands for one or more equal cells."""

    values: pa.Array
    groups: np.ndarray
    numbers: np.ndarray
    """What the values are ranked by, or NaN."""
    counts: np.ndarray
    lines: np.ndarray
    """Where the first of those cells stands."""

    def take(self, at: np.ndarray) -> Self:
        arrays = self.groups, self.numbers, self.counts, self.lines
        return type(self)(self.values.take(at), *(array[at] for array in arrays))

    @classmethod
    def joined(cls, several: list[Self]) -> Self:
        values, *arrays = zip(*(vars(each).values() for each in several), strict=True)
        return cls(pa.concat_arrays(values), *map(np.concatenate, arrays))

    def distinct(self) -> Self:
        """Merge equal values into the first of them."""
        codes = self.values.dictionary_encode(null_encoding="encode").indices.to_numpy()
        counts = np.bincount(codes, self.counts).astype(np.int64)
        return replace(self.take(_first_rows(codes, len(counts))), counts=counts)


class _ColumnExcerpt:
    def __init__(self, most_words: int) -> None:
        self.samples: list[_Cells] = []
        self._most_words = most_words
        self._listed: dict[int, _Cells] = {}
        self._totals: dict[int, int] = {}

    def add(self, cells: _Cells, sample: _Cells) -> None:
        self.samples.append(sample)
        is_alike = cells.groups.min() == cells.groups.max()
        for group in (cells.groups[:1] if is_alike else np.unique(cells.groups)).tolist():
            own = cells if is_alike else cells.take(np.flatnonzero(cells.groups == group))
            self._totals[group] = self._totals.get(group, 0) + int(own.counts.sum())
            is_words = group & traits.CODE or group & (traits.WORD | traits.DATE) == traits.WORD
            most = self._most_words if is_words else MOST_NUMBERS
            listed = self._listed.get(group)
            if listed and len(listed.values) > most:
                own = own.take(np.flatnonzero(_is_extreme(own.numbers, listed.numbers)))
            if len(own.values):
                listed = _Cells.joined([listed, own] if listed else [own]).distinct()
                is_kept = np.arange(len(listed.values)) <= most
                if not is_kept.all():
                    is_kept |= _is_extreme(listed.numbers, listed.numbers)
                self._listed[group] = listed.take(np.flatnonzero(is_kept))

    def excerpt(self) -> Excerpt:
        sample = _Cells.joined(self.samples)
        sample_weights, listed_weights, n_unseen = np.zeros(len(sample.values)), [], 0
        for group, listed in self._listed.items():
            listed_weights.append(weights := listed.counts.astype(float))
            if not (n_others := self._totals[group] - int(listed.counts.sum())):
                continue
            is_listed = pc.is_in(sample.values, listed.values).to_numpy(zero_copy_only=False)
            others = np.flatnonzero((sample.groups == group) & ~is_listed)
            if len(others):
                sample_weights[others] = n_others / len(others)
                n_unseen += _n_unseen(sample.take(others).distinct().counts, n_others)
            else:
                weights[0] += n_others
        cells = _Cells.joined([sample, *self._listed.values()])
        lines, firsts, places = np.unique(cells.lines, return_index=True, return_inverse=True)
        weights = np.bincount(places, np.concatenate([sample_weights, *listed_weights]))
        values = pa.chunked_array([cells.values.take(firsts)])
        return Excerpt(values, lines, weights, firsts < len(sample.values), n_unseen)


def _n_unseen(counts: np.ndarray, n_cells: int) -> int:
    """Estimate how many values a sample missed, from those it has once and twice (Chao, 1984)."""
    n_once, n_twice = int(np.sum(counts == 1)), int(np.sum(counts == 2))
    n_undrawn = n_cells - int(counts.sum())
    if n_once == len(counts):
        return n_undrawn
    return min(n_once**2 // (2 * max(n_twice, 1)), n_undrawn)


def _is_extreme(numbers: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """Tell which numbers are as extreme as the few lowest or highest of those ``listed``."""
    values = np.unique(listed[~np.isnan(listed)])
    if not len(values):
        return ~np.isnan(numbers)
    return (numbers <= values[:_N_EXTREMES][-1]) | (numbers >= values[-_N_EXTREMES:][0])


def _first_rows(codes: np.ndarray, n_codes: int) -> np.ndarray:
    firsts = np.full(n_codes, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts


def _text_cells(column: TextColumn, lines: np.ndarray, drawn: np.ndarray) -> tuple[_Cells, _Cells]:
    """Return all cells of a column, the repeated ones only once, and those in the drawn rows."""
    block, codes = column.block, None
    counts, sample_lines = np.ones(len(lines), np.int64), lines[drawn]
    if block.codes is not None and block.width == 1:
        codes, counts = block.codes, np.bincount(block.codes)
        lines = lines[_first_rows(codes, len(counts))]
        once = Block(lines, 1, block.texts, None, block.found)
        column = replace(column, block=once)
    block, at = column.block, column.position
    groups, numbers = column.traits.astype(np.int64), block.point[at]
    if column.seen & traits.COMMA:
        numbers = np.where(np.isnan(numbers), block.comma[at], numbers)
    if column.seen & traits.UNIT:
        hashes = np.array([crc32(name.encode()) for name in block.found.unit_names])
        groups |= hashes[block.units[at]] << _UNIT_SHIFT
    if column.markers:
        groups |= _MARKED * (column.marked() | _is_marker(column, numbers))
    if column.seen & traits.DATE:
        dates = parse_column(replace(column, remarks=[]))
        no_day, no_month = np.isnat(dates.day_first), np.isnat(dates.month_first)
        stamps = np.where(no_day, dates.month_first, dates.day_first)
        bits = _NO_DAY_FIRST * no_day | _NO_MONTH_FIRST * no_month | _NEVER * is_never(stamps)
        bits |= _EITHER_ORDER * (dates.day_first != dates.month_first)
        groups |= bits * (column.traits & traits.DATE > 0)
    cells = _Cells(column.cells, groups, numbers, counts, lines)
    return cells, replace(
        cells.take(drawn if codes is None else codes[drawn]),
        counts=np.ones(len(drawn), np.int64),
        lines=sample_lines,
    )


def _typed_cells(column: Known, array: pa.ChunkedArray, lines: np.ndarray) -> _Cells | None:
    """Return the cells of a column of numbers or dates, or None if it holds something else."""
    numbers = plain_numbers(array)
    if numbers is None:
        return None
    if numbers.dtype.kind == "M":
        groups = np.where(np.isnat(numbers), traits.BLANK, traits.DATE | _NEVER * is_never(numbers))
        numbers = np.full(len(numbers), np.nan)
    else:
        groups = np.where(np.floor(numbers) < numbers, traits.FRACTION, traits.WHOLE)
        groups[~(np.abs(numbers) <= LARGEST_NUMBER)] = traits.BLANK
        if column.markers:
            groups |= _MARKED * _is_marker(column, numbers)
    return _Cells(array.combine_chunks(), groups, numbers, np.ones(len(lines), np.int64), lines)


def _is_marker(column: Known, numbers: np.ndarray) -> np.ndarray:
    return np.isin(numbers, [marker_numbers(column.markers, mark) for mark in (".", ",")])

"""Decide what each column of a sheet means, and turn its cells into values."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from mixatlas.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.progress import Progress, silent
from mixatlas.tables.columns import scan as traits
from mixatlas.tables.columns.column import Block, Column, Typed, blocks
from mixatlas.tables.columns.dates import guess_order, holds_dates, read_dates
from mixatlas.tables.columns.labels import (
    label_kind,
    names_codes,
    names_rows,
    read_categories,
    read_nothing,
    read_text,
)
from mixatlas.tables.columns.numeric import guess_mark, holds_numbers, read_numbers
from mixatlas.tables.findings import Remark
from mixatlas.tables.grid import BLOCK_CELLS, matches
from mixatlas.tables.reading import Reading
from mixatlas.tables.sheet import Sheet


@dataclass(frozen=True)
class Interpretation:
    columns: dict[str, Typed]
    remarks: list[Remark]


def interpret(
    sheet: Sheet,
    options: ReadOptions,
    like: Reading,
    progress: Progress = silent,
    strict: bool = False,
) -> Interpretation:
    """Type every column: by the options, else as stored or declared, else by its cells.

    If ``strict``, a single word among numbers or dates is an error.
    """
    stored = like.columns
    typed: dict[str, Typed] = {}
    remarks: dict[str, list[Remark]] = {}
    undecided: list[Column] = []
    shown: dict[str, set[Any]] = defaultdict(set)

    def read_block(span: slice) -> list[tuple[str, Typed, list[Remark], Column | None]]:
        block = Block.of(sheet.grid.select(columns=span))
        results = []
        for position, name in enumerate(sheet.names[span]):
            column = Column(
                name, block, position, options, stored.get(name), sheet.declared.get(name), strict
            )
            result = _read(column, sheet.stores_numbers)
            # A column holds on to its whole block, so only the undecided are kept.
            results.append((name, result, column.remarks, column if result.needs else None))
        return results

    height, width = sheet.grid.shape
    for results in _in_threads(read_block, list(blocks(width, height, BLOCK_CELLS // 4))):
        for name, result, said, column in results:
            typed[name], remarks[name] = result, said
            undecided += [column] if column else []
            for option, value in (result.shows or {}).items():
                shown[option].add(value)
        progress(len(typed) / width)

    # Such as a file of decimal commas that came back through a program that writes points.
    resaved = {
        column.rule.decimal
        for name, column in typed.items()
        if column.shows
        and name in stored
        and stored[name].decimal not in (None, column.rule.decimal)
    }
    for column in undecided:
        column.remarks.clear()
        if typed[column.name].needs == "day_first":
            order = guess_order(column, sheet.names, sheet.grid, shown)
            typed[column.name] = read_dates(column, order)
        else:
            earlier = (column.stored and column.stored.decimal) or like.options.decimal
            mark = _only(resaved) or earlier or _only(shown["decimal"])
            typed[column.name] = read_numbers(column, mark or guess_mark(column, sheet.separator))
    return Interpretation(typed, [remark for said in remarks.values() for remark in said])


def _in_threads(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
    """Map in order. Arrow and NumPy release the interpreter's lock while they work."""
    if len(items) == 1:
        yield work(items[0])
        return
    pool = ThreadPoolExecutor(min(pa.cpu_count(), 4))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _only(values: set[Any]) -> Any:
    return next(iter(values)) if len(values) == 1 else None


def _read(column: Column, stores_numbers: bool) -> Typed:
    kind = column.known_kind or _kind(column)
    if kind is None:
        return read_nothing(column)
    if kind == "numeric":
        is_plain = stores_numbers and not column.seen & traits.EITHER_COMMA
        return read_numbers(column, "." if is_plain else column.options.decimal)
    if kind == "date":
        return read_dates(column, None)
    if kind in ("categorical", "ordered"):
        return read_categories(column, kind)
    return read_text(column, kind)


def _kind(column: Column) -> Kind | None:
    seen = column.seen
    if not seen & (traits.NUMBER | traits.WORD):
        is_void = matches(column.distinct[1], f"|NA|(?i:{traits.SURE_MARKERS})").all()
        return None if is_void else "categorical"
    if holds_dates(column):
        return "date"
    if seen & traits.NUMBER and not seen & traits.FRACTION:
        if names_codes(column.name) and not seen & traits.UNIT:
            return label_kind(column)
        numbers = column.block.point[column.position]
        # The name alone would also catch "calls by phone".
        if "phone" in column.name.lower() and np.fmin.reduce(numbers) > 1e6:
            return label_kind(column)
        if names_rows(column.name) and _numbers_rows(numbers):
            return "identifier"
    return "numeric" if holds_numbers(column) else label_kind(column)


def _numbers_rows(numbers: np.ndarray) -> bool:
    """Tell row numbers, which may have been shuffled, from measurements."""
    steps = np.diff(np.sort(numbers))
    return len(steps) > 1 and bool((steps == 1).all())

"""Decide what each column of a sheet means, and turn its cells into values."""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np

from mixatlas.compute import thread_map
from mixatlas.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.progress import Progress, silent
from mixatlas.tables.columns import traits
from mixatlas.tables.columns.column import Block, Column, Typed, column_blocks
from mixatlas.tables.columns.dates import guess_order, holds_dates, read_dates
from mixatlas.tables.columns.labels import (
    is_code_name,
    is_counter_name,
    label_kind,
    read_categories,
    read_nothing,
    read_text,
)
from mixatlas.tables.columns.numeric import guess_mark, holds_numbers, read_numbers
from mixatlas.tables.grid import BLOCK_CELLS, matches
from mixatlas.tables.reading import Reading
from mixatlas.tables.sheet import Sheet


def interpret(
    sheet: Sheet,
    options: ReadOptions,
    like: Reading,
    progress: Progress = silent,
    strict: bool = False,
) -> dict[str, Typed]:
    """Type every column: by the options, else as stored or declared, else by its cells.

    If ``strict``, a single word among numbers or dates is an error.
    """
    stored, declared = like.columns, sheet.declared
    # A column holds on to its whole block, so only these are kept.
    undecided: dict[str, Column] = {}

    def read_block(span: slice) -> list[Typed]:
        block = Block.of(sheet.grid.select(columns=span))
        results = []
        for at, name in enumerate(sheet.names[span]):
            column = Column(name, block, at, options, stored.get(name), declared.get(name), strict)
            results.append(_read(column, sheet.stores_numbers))
            if results[-1].needs:
                undecided[name] = column
        return results

    height, width = sheet.grid.shape
    results = thread_map(read_block, column_blocks(width, height, BLOCK_CELLS // 4), progress)
    typed = dict(zip(sheet.names, chain.from_iterable(results), strict=True))
    if undecided:
        typed |= _settled(
            [undecided[name] for name in typed if name in undecided], typed, sheet, like
        )
    return typed


def _settled(
    undecided: list[Column], typed: dict[str, Typed], sheet: Sheet, like: Reading
) -> dict[str, Typed]:
    """Read some columns again, by the decimal mark or day order that the others prove."""
    proved: dict[str, set[Any]] = defaultdict(set)
    # Such as a file of decimal commas that came back through a program that writes points.
    new_marks = set()
    for name, result in typed.items():
        for option, value in (result.proves or {}).items():
            proved[option].add(value)
            if name in like.columns and like.columns[name].decimal not in (
                None,
                result.rule.decimal,
            ):
                new_marks.add(result.rule.decimal)
    settled = {}
    for column in undecided:
        column.remarks.clear()
        if typed[column.name].needs == "day_first":
            order = guess_order(column, sheet.names, sheet.grid, proved)
            settled[column.name] = read_dates(column, order)
        else:
            earlier = (column.stored and column.stored.decimal) or like.options.decimal
            mark = _only(new_marks) or earlier or _only(proved["decimal"])
            settled[column.name] = read_numbers(column, mark or guess_mark(column, sheet.separator))
    return settled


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
        if is_code_name(column.name) and not seen & traits.UNIT:
            return label_kind(column)
        numbers = column.block.point[column.position]
        # The name alone would also catch "calls by phone".
        if "phone" in column.name.lower() and np.fmin.reduce(numbers) > 1e6:
            return label_kind(column)
        if is_counter_name(column.name) and _are_row_numbers(numbers):
            return "identifier"
    return "numeric" if holds_numbers(column) else label_kind(column)


def _are_row_numbers(numbers: np.ndarray) -> bool:
    """Tell row numbers, which may have been shuffled, from measurements."""
    steps = np.diff(np.sort(numbers))
    return len(steps) > 1 and bool((steps == 1).all())

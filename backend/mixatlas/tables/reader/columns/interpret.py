"""Decide what each column of a sheet means, and turn its cells into values."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa

from mixatlas._core.compute import thread_map
from mixatlas._core.progress import Progress, silent
from mixatlas.data.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import AmbiguityError, as_kind
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.columns.arrays import as_text, as_texts, read_array
from mixatlas.tables.reader.columns.choices import (
    find_separator,
    find_tick,
    option_rule,
    read_lists,
    tick_rule,
)
from mixatlas.tables.reader.columns.clock import (
    clock_kind,
    has_durations,
    is_whole_day,
    read_durations,
    read_times,
)
from mixatlas.tables.reader.columns.column import (
    Block,
    Excerpt,
    Known,
    TextColumn,
    TypedColumn,
    column_blocks,
)
from mixatlas.tables.reader.columns.dates import guess_order, holds_dates, read_dates
from mixatlas.tables.reader.columns.labels import (
    holds_scale,
    kind_of_whole_numbers,
    label_kind,
    read_categories,
    read_nothing,
    read_text,
)
from mixatlas.tables.reader.columns.numeric import guess_mark, holds_numbers, read_numbers
from mixatlas.tables.reader.grid import BLOCK_CELLS, Grid, matches
from mixatlas.tables.reader.sheet import Sheet
from mixatlas.tables.reading import SECONDS, TIME_OF_DAY, Reading

_TEXT_CELLS = BLOCK_CELLS // 4
"""How many cells are scanned at once."""
_TALL = 2**15
"""Beyond this many rows, each column is scanned alone, which allows shortcuts."""
_ANSWERS = traits.BLANK | traits.WORD | traits.COMMA
"""Ticks and lists have at least one of these traits."""

BlockTask = tuple[dict[int, int], Callable[[], Block]]
"""Some columns' positions in their sheet, each with its position in a block; and that block."""


def interpret(
    sheet: Sheet,
    options: ReadOptions,
    like: Reading,
    progress: Progress = silent,
    strict: bool = False,
    settled: dict[str, TypedColumn] | None = None,
) -> dict[str, TypedColumn]:
    """Type every column: by the options, else as stored or declared, else by its cells.

    A multiple-choice column is followed by one for each option. If ``strict``, a single word
    among numbers or dates is an error. The ``settled`` columns are read as decided, without
    question.
    """
    known = known_columns(sheet, options, like, strict, settled or {})
    typed: dict[str, TypedColumn] = {}
    if sheet.has_types:
        for column, array in zip(known, sheet.arrays, strict=True):
            if result := read_array(column, array):
                typed[column.name] = result
    rest = [at for at, column in enumerate(known) if column.name not in typed]
    # A column holds on to its whole block, so only these are kept.
    undecided: dict[str, TextColumn] = {}

    def read_block(task: BlockTask) -> list[tuple[str, TypedColumn]]:
        block, results = task[1](), []
        for position, at in task[0].items():
            column = TextColumn(**vars(known[position]), block=block, position=at)
            results.append((column.name, result := _read(column, sheet)))
            if result.needs:
                undecided[column.name] = column
        return results

    typed.update(chain.from_iterable(thread_map(read_block, block_tasks(sheet, rest), progress)))
    if undecided:
        typed |= _settled([undecided[n] for n in sheet.names if n in undecided], typed, sheet, like)
    in_order = {}
    for column in known:
        in_order[column.name] = result = typed[column.name]
        result.weights = column.weights
        label = sheet.labels.get(column.name) or (column.stored.label if column.stored else "")
        _label(result, label)
        for option, cells in (result.derived or {}).items():
            if (name := f"{column.name}: {option}") not in typed:
                rules = like.columns.get(name), option_rule(column.name)
                made = TextColumn(
                    name,
                    column.options,
                    *rules,
                    strict,
                    [],
                    Block.coded(cells),
                    0,
                    excerpt=column.excerpt,
                )
                in_order[name] = _read(made, sheet)
                _label(in_order[name], label and f"{label} - {option}", source=column.name)
    return in_order


def known_columns(
    sheet: Sheet, options: ReadOptions, like: Reading, strict: bool, settled: dict[str, TypedColumn]
) -> list[Known]:
    if sheet.markers:
        options = options.changed({"missing": [*(options.missing or ()), *sheet.markers]})
    return [
        Known(
            name,
            options,
            like.columns.get(name),
            sheet.declared.get(name),
            strict,
            [],
            excerpt=sheet.excerpts[at] if sheet.excerpts else None,
            settled=settled.get(name),
        )
        for at, name in enumerate(sheet.names)
    ]


def _label(typed: TypedColumn, label: str, source: str = "") -> None:
    if label or source:
        typed.rule = typed.rule.model_copy(update={"label": label, "source": source})


def block_tasks(sheet: Sheet, positions: Sequence[int]) -> list[BlockTask]:
    """Group some columns into blocks of text, which have yet to be scanned."""
    if sheet.excerpts:
        return [({at: 0}, partial(_excerpt_block, sheet.excerpts[at])) for at in positions]
    tasks: list[BlockTask] = []
    rest, height = [], sheet.shape[0]
    for at in positions:
        if at in sheet.scanned:
            block, place = sheet.scanned[at]
            tasks.append(({at: place}, partial(lambda scanned: scanned, block)))
        elif (
            sheet.has_types
            and pa.types.is_dictionary(sheet.arrays[at].type)
            and height > _TEXT_CELLS // 16
        ):
            tasks.append(({at: 0}, partial(_coded_block, sheet.arrays[at])))
        else:
            rest.append(at)
    for span in column_blocks(len(rest), height, 0 if height > _TALL else _TEXT_CELLS):
        places = {at: place for place, at in enumerate(rest[span])}
        if isinstance(sheet.cells, Grid):
            tasks.append((places, partial(Block.of, sheet.cells.select(columns=rest[span]))))
        else:
            tasks.append((places, partial(_text_block, [sheet.cells[at] for at in places])))
    return tasks


def _excerpt_block(excerpt: Excerpt) -> Block:
    return replace(_text_block([excerpt.cells]), lines=excerpt.lines)


def _text_block(arrays: list[pa.ChunkedArray]) -> Block:
    return Block.of(Grid.from_columns(as_texts(arrays)))


def _coded_block(array: pa.ChunkedArray) -> Block:
    whole = array.combine_chunks()
    texts = as_text(pa.chunked_array([whole.dictionary])).combine_chunks()
    return Block.coded(pa.DictionaryArray.from_arrays(whole.indices, texts, safe=False))


def _settled(
    undecided: list[TextColumn], typed: dict[str, TypedColumn], sheet: Sheet, like: Reading
) -> dict[str, TypedColumn]:
    """Read some columns again, by the decimal mark or day order that the others prove."""
    proved: dict[str, set[Any]] = defaultdict(set)
    # Look for a decimal mark that has changed since the earlier version, as when a file of decimal
    # commas has passed through a program that writes points.
    new_marks = set()
    for name, result in typed.items():
        for option, value in (result.proves or {}).items():
            proved[option].add(value)
            before = like.columns.get(name)
            if before and before.decimal not in (None, result.rule.decimal):
                new_marks.add(result.rule.decimal)
    settled = {}
    for column in undecided:
        needs = typed[column.name].needs
        if needs == "lists":
            if "," in proved["decimal"]:
                raise _list_or_number(column)
            continue
        column.remarks.clear()
        if needs == "day_first":
            settled[column.name] = read_dates(column, guess_order(column, sheet, proved))
        else:
            earlier = (column.stored and column.stored.decimal) or like.options.decimal
            mark = _only(new_marks) or earlier or _only(proved["decimal"])
            result = read_numbers(column, mark or guess_mark(column, sheet.separator))
            # A customer number such as 1.584 is known to be whole only once the decimal mark is
            # settled.
            if (
                not column.known_kind
                and kind_of_whole_numbers(column, result.values) == "identifier"
            ):
                result = read_text(column, "identifier")
            settled[column.name] = result
    return settled


def _only(values: set[Any]) -> Any:
    return next(iter(values)) if len(values) == 1 else None


def _list_or_number(column: TextColumn) -> AmbiguityError:
    example = column.example(column.traits & traits.COMMA > 0)
    return AmbiguityError(
        f"In column {column.name!r}, {example} may be a number or a list of choices.",
        {
            "It is a number": as_kind(column.name, "numeric"),
            "It lists choices": {"lists": {column.name: ","}},
        },
        "Set its kind to numeric, or its separator in lists to ','.",
    )


def _read(column: TextColumn, sheet: Sheet) -> TypedColumn:
    if separator := column.known_separator:
        return read_lists(column, separator)
    kind, unit = column.known_kind, column.known_unit
    if kind is None and not column.settled:
        if column.seen & _ANSWERS and (typed := _read_answers(column, sheet)):
            return typed
        kind, unit = _kind(column)
    elif column.asked_kind and column.seen & traits.WORD and not (column.stored and unit):
        unit = clock_kind(column) or unit
    if kind is None:
        return read_nothing(column)
    if kind == "numeric" and unit in (SECONDS, TIME_OF_DAY) and has_durations(column):
        return read_durations(column)
    if kind == "numeric":
        is_plain = sheet.stores_numbers and not column.seen & traits.EITHER_COMMA
        return read_numbers(column, "." if is_plain else column.options.decimal)
    if kind == "date":
        return read_dates(column, None)
    order = (column.options.orders or {}).get(column.name)
    if kind == "ordered" and unit == TIME_OF_DAY and (not order or is_whole_day(order)):
        return read_times(column)
    if kind in ("categorical", "ordered"):
        return read_categories(column, kind)
    return read_text(column, kind)


def _read_answers(column: TextColumn, sheet: Sheet) -> TypedColumn | None:
    """Read a column of ticks or of multiple choices, if it is one."""
    if tick := find_tick(column, sheet.labels.get(column.name, column.name)):
        column.declared = tick_rule(tick)
        offers = {"Empty cells are missing": as_kind(column.name, "categorical")}
        column.say("read as ticks, so an empty cell is no", offers=offers)
        return read_categories(column, "categorical")
    may_be_numbers = not column.seen & traits.WORD and not column.declared
    if (may_be_numbers and column.options.decimal == ",") or not (mark := find_separator(column)):
        return None
    typed = read_lists(column, mark)
    typed.needs = "lists" if may_be_numbers else None
    return typed


def _kind(column: TextColumn) -> tuple[Kind | None, str]:
    """Work out a column's kind, and whether it holds durations or times of day."""
    seen = column.seen
    if not seen & (traits.NUMBER | traits.WORD):
        markers = "" if column.declared else f"|NA|(?i:{traits.SURE_MARKERS})"
        return None if matches(column.distinct[1], markers).all() else "categorical", ""
    if not column.declared and holds_dates(column):
        return "date", ""
    if seen & traits.WORD and (unit := clock_kind(column)):
        return "numeric" if unit == SECONDS else "ordered", unit
    if seen & traits.WORD and holds_scale(column):
        return "ordered", ""
    kind: Kind | None = None  # What a typed source declares as text is never read as a number.
    if not column.declared and seen & traits.NUMBER:
        kind = "numeric"
        if not seen & (traits.FRACTION | traits.UNIT):
            kind = kind_of_whole_numbers(column, column.block.point[column.position])
        if kind == "numeric" and not holds_numbers(column):
            kind = None
    return kind or label_kind(column), ""

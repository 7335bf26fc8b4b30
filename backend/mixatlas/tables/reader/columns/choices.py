"""Multiple choice: cells that list several options, and columns that tick one."""

import re
from collections import Counter
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa

from mixatlas._core.wording import count
from mixatlas.errors import ColumnError
from mixatlas.tables.findings import as_kind, listed
from mixatlas.tables.reader.columns.column import TextColumn, TypedColumn
from mixatlas.tables.reader.columns.labels import fold, in_natural_order, read_text
from mixatlas.tables.reader.columns.traits import (
    BLANK,
    COMMA,
    EITHER_COMMA,
    FRACTION,
    MARKER,
    NUMBER,
    WORD,
)
from mixatlas.tables.reader.grid import TEXT
from mixatlas.tables.reading import ColumnRule

_NO_YES = ("no", "yes")
_TICKS = {"x", "✓", "✔", "☑", "1", "y", "yes", "true", "on", "checked", "selected", "ticked"}
_MOST_OPTIONS = 100


def tick_rule(*ticks: str) -> ColumnRule:
    """Return the rule of a column in which some texts mean yes, and an empty cell no."""
    codes = {"": "no", **dict.fromkeys(map(fold, ticks), "yes")}
    return ColumnRule(kind="categorical", values=_NO_YES, codes=codes)


def find_tick(column: TextColumn, label: str) -> str | None:
    """Return a column's only text, if that is a tick or the option that its heading ends with."""
    if not column.seen & BLANK or column.seen & (FRACTION | MARKER):
        return None
    if column.seen & NUMBER and np.fmax.reduce(column.block.point[column.position]) != 1:
        return None
    texts = column.distinct[1]
    if len(texts) != 2:
        return None
    tick = max(texts.to_pylist())
    is_option = column.seen & WORD and re.search(rf"\b{re.escape(fold(tick))}\W*$", fold(label))
    is_tick = fold(tick) in _TICKS and column.count(column.traits != BLANK) > 1
    return tick if is_option or is_tick else None


def find_separator(column: TextColumn) -> str | None:
    """Return the character between a column's options, or None if its cells are no lists.

    In lists, a few options recur, and most of them stand first in one cell and later in another.
    That is not so in "Paris, France", in sentences, or in numbers such as 2,5.
    """
    if not column.block.has_separators or not column.seen & (WORD | COMMA):
        return None
    cells = [cell for cell in column.sample().to_pylist() if cell]
    for separator in ";|,":
        if not any(separator in cell for cell in cells):
            continue
        lists = [_parts(cell, separator) for cell in cells]
        counts = Counter(chain.from_iterable(map(dict.fromkeys, lists)))
        common = {part: n for part, n in counts.most_common(_MOST_OPTIONS) if n > 1}
        first = {parts[0] for parts in lists if parts}
        movable = first & common.keys() & {part for parts in lists for part in parts[1:]}
        is_uneven = len(set(map(len, lists))) > 3
        is_lists = len(movable) >= max(2, 3 if is_uneven else len(common) / 3)
        if is_lists and sum(common.values()) >= 0.8 * counts.total():
            may_be_numbers = separator == "," and column.seen & (COMMA | EITHER_COMMA)
            return None if may_be_numbers and not _are_picks(lists) else separator
    return None


def _are_picks(lists: list[list[str]]) -> bool:
    """Tell 3,5 from a number: an option is not picked twice, and picks are mostly in order."""
    several = [tuple(parts) for parts in lists if len(parts) > 1]
    is_each_once = all(len(set(parts)) == len(parts) for parts in several)
    if not is_each_once or not all(re.fullmatch(r"[1-9]?\d", p) for p in chain(*several)):
        return False
    are_rising = all(int(a) < int(b) for parts in several for a, b in pairwise(parts))
    is_long = any(len(parts) > 2 for parts in several)
    return is_long or (len(set(several)) >= 5 and (are_rising or len(several) >= 100))


def read_lists(column: TextColumn, separator: str) -> TypedColumn:
    """Keep lists as text, and give the cells of a yes/no column for each of their options."""
    codes, distinct = column.distinct
    texts = distinct.to_pylist()
    lists = [_parts(text, separator) for text in texts]
    known = column.stored.values if column.stored and column.stored.separator else ()
    options = known if column.settled else _options(column, lists, separator, known)
    is_missing = np.zeros(len(texts), bool)
    is_missing[codes[(column.traits == MARKER) | column.marked()]] = True
    is_missing &= [text.lower() not in ("none", "-") for text in texts]
    cells = [_key(parts) for parts in lists]
    answers = pa.array([*_NO_YES, ""], TEXT)
    typed = read_text(column, "text", is_quiet=True)
    typed.derived = {}
    for option in options:
        key = _key(_parts(option, separator))
        states = np.where(is_missing, 2, [key in cell for cell in cells]).astype(np.int8)
        typed.derived[option] = pa.DictionaryArray.from_arrays(states[codes], answers)
    typed.rule = typed.rule.model_copy(update={"separator": separator, "values": options})
    if not known:
        offers = {"Keep each cell whole": as_kind(column.name, "categorical")}
        if column.seen & NUMBER and not column.seen & WORD:
            offers["Read as numbers"] = as_kind(column.name, "numeric")
        if column.seen & BLANK and "" not in column.markers:
            offers["Empty cells are missing"] = {"markers": {column.name: [*column.markers, ""]}}
        column.say("multiple choice, with a yes/no column for each option", offers=offers)
    return typed


def option_rule(source: str) -> ColumnRule:
    return ColumnRule(kind="categorical", values=_NO_YES, source=source)


def _options(
    column: TextColumn,
    lists: list[list[str]],
    separator: str,
    known: tuple[str, ...],
) -> tuple[str, ...]:
    """Return the known options, then those that two rows or more have chosen."""
    counts: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for parts, n_rows in zip(lists, column.count_distinct(), strict=True):
        counts.update(dict.fromkeys(parts, n_rows))
        pairs.update(dict.fromkeys(pairwise(parts), n_rows))
    # Parts that never come apart are one option with a comma in it: "Apps (iOS, Android)".
    follower = {
        a: b for (a, b), n in pairs.items() if separator == "," and counts[a] == n == counts[b]
    }
    taken = {fold(part) for option in known for part in _parts(option, separator)}
    taken |= set(map(fold, [*follower.values(), *column.texts(column.unfilled())]))
    new: list[str] = []
    rare: list[str] = []
    for part, n_rows in counts.most_common():
        if fold(part) not in taken:
            taken.add(fold(part))
            parts = [part]
            while parts[-1] in follower and not part.isdigit():
                parts.append(follower[parts[-1]])
            (new if n_rows > 1 and len(new) < _MOST_OPTIONS else rare).append(", ".join(parts))
    if not new and not known:
        raise ColumnError(
            f"Column {column.name!r} cannot be read as multiple choice: "
            "no option occurs in two rows."
        )
    if rare:
        column.say(f"no column was made for {count(len(rare), 'rare option')}: {listed(rare)}")
    return (*known, *in_natural_order(new))


def _parts(cell: str, separator: str) -> list[str]:
    is_bracketed = cell.startswith("[") and cell.endswith("]")  # A list as JSON or Python has it.
    parts = cell[1:-1].split(",") if is_bracketed else cell.split(separator)
    return [text for part in parts if (text := part.strip(" \"'" if is_bracketed else " "))]


def _key(parts: list[str]) -> str:
    """Join parts so that one key lies inside another only if its parts all do, whole."""
    return "\n".join(["", *map(fold, parts), ""])

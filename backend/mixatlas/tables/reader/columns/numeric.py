"""Columns of numbers."""

from functools import lru_cache

import numpy as np
import pyarrow as pa

from mixatlas.errors import ColumnError
from mixatlas.options.reading import DecimalMark
from mixatlas.tables.findings import AmbiguityError, as_kind, listed
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.columns.column import (
    MOST_STRAYS,
    TextColumn,
    TypedColumn,
    written_numbers,
)
from mixatlas.tables.reader.grid import TEXT
from mixatlas.tables.reading import ColumnRule

_CLEAN = traits.BLANK | traits.WHOLE | traits.POINT | traits.EITHER_POINT | traits.FRACTION
_EITHER = traits.EITHER_POINT | traits.EITHER_COMMA
_MOST_STRAY_WORDS = 5
_PROVES_POINT = {"decimal": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


@lru_cache(maxsize=256)
def numeric_rule(
    markers: tuple[str, ...], decimal: DecimalMark | None, unit: str, largest: float | None = None
) -> ColumnRule:
    """Return a rule that the thousands of like columns of a wide table share."""
    return ColumnRule(markers=markers, decimal=decimal, unit=unit, largest=largest)


@lru_cache(maxsize=256)
def marker_numbers(markers: tuple[str, ...], decimal: DecimalMark | None) -> np.ndarray:
    """Return the markers that are numbers, so that -200 also stands for -200,0."""
    found = traits.scan(pa.array(markers, TEXT))
    numbers = _either(found.point, found.comma, decimal or ".")
    return numbers[~np.isnan(numbers)]


def holds_numbers(column: TextColumn) -> bool:
    """Tell a column of numbers, perhaps with a few stray words, from codes and categories."""
    seen = column.seen
    if not seen & traits.NUMBER or (seen & traits.CODE and not seen & traits.FRACTION):
        return False
    if not seen & (traits.WORD | traits.UNIT):
        return True
    present = ~column.unfilled()
    strays = present & _strays(column)[0]
    n_strays, n_present = column.count(strays), column.count(present)
    if not n_strays:
        return True
    qualified = _qualified(column, strays, ".")
    if n_strays - column.count(~np.isnan(qualified)) > n_present / 2:
        return False
    # Few distinct numbers beside words, as in 0, 1, 2, 3+, are categories and not measurements.
    n_numbers = len(column.cells.filter(present & ~strays)[:1000].unique())
    are_measures = n_numbers > min(12, (n_present - n_strays) / 2) or n_strays < n_present / 100
    words = strays & np.isnan(qualified)
    are_few = len(column.texts(words)) <= max(_MOST_STRAY_WORDS, n_present / 1000)
    if are_measures and are_few and column.count(words) <= MOST_STRAYS * n_present:
        return True
    if n_strays > n_present / 2:
        return False
    column.say(
        f"mostly numbers, but not read as such because of {column.example(strays)}",
        level="hint",
        offers={"Read as numbers, the rest as missing": as_kind(column.name, "numeric")},
    )
    return False


def read_numbers(column: TextColumn, decimal: DecimalMark | None) -> TypedColumn:
    """Read a column as numbers. ``decimal`` decides only where its own cells do not."""
    seen, markers = column.seen, column.markers
    before = column.stored if column.stored and column.stored.kind == "numeric" else None
    point = column.block.point[column.position]
    unit = before.unit if before else ""
    earlier_mark = before.decimal if before else None
    is_clean = not seen & ~_CLEAN and not markers and unit != "%"
    shows_point = seen & traits.POINT and not (column.settled and earlier_mark == ",")
    if is_clean and (shows_point or not seen & _EITHER):  # The usual case, kept quick.
        is_whole = not seen & (traits.BLANK | traits.FRACTION)
        values = point.astype(np.int64 if is_whole else float, copy=not point.flags.writeable)
        if seen & traits.POINT:
            return TypedColumn(values, numeric_rule((), ".", unit), column.remarks, _PROVES_POINT)
        return TypedColumn(values, numeric_rule((), earlier_mark, unit), column.remarks)

    shown = earlier_mark or "." if column.settled else _shown_mark(column)
    settled = shown or (decimal if seen & _EITHER else earlier_mark)
    needs = "decimal" if settled is None and seen & _EITHER else None
    mark = settled or "."
    values = _either(point, column.block.comma[column.position], mark)
    originals = None
    if seen & (traits.MARKER | traits.WORD | traits.UNIT) or markers:
        missing = column.unfilled()
        # Match markers by value too, so that "-200,0" is missing under the marker "-200".
        is_plain = ~missing & np.isin(values, marker_numbers(markers, mark))
        missing |= is_plain
        column.report_missing(missing)
        strays, unit = _strays(column)
        originals = column.originals((strays | missing) & ~is_plain)
        if is_plain.any():
            originals = written_numbers(values, is_plain, originals)
        if strays.any():
            qualified = _qualified(column, strays & ~missing, mark)
            is_read = ~np.isnan(qualified)
            values[is_read], strays[is_read] = qualified[is_read], False
            _report_qualified(column, is_read)
        column.report_strays(strays, "numbers", missing)
        values[missing | strays] = np.nan
    largest, bare = _settle_percentages(column, values, before) if unit == "%" else (None, 0)
    _describe(column, mark, unit)
    proves = {"decimal": shown} if shown else None
    rule = numeric_rule(markers, settled, unit, largest)
    return TypedColumn(
        narrowed(values), rule, column.remarks, proves, needs, originals, bare_percentages=bare
    )


def check_fractions(name: str, numbers: np.ndarray, rule: ColumnRule) -> None:
    """Refuse a bare 5 among stored percentages, since it may mean 5% or 500%."""
    if rule.largest and (is_beyond := np.abs(numbers) > rule.largest).any():
        number = numbers[is_beyond.argmax()]
        raise ColumnError(
            f"Column {name!r} holds percentages, so {number:g} could mean {number:g}% or "
            f"{100 * number:g}%. Write it with its percent sign."
        )


def largest_of(fractions: np.ndarray) -> float:
    return float(np.fmax.reduce(np.abs(fractions), initial=1))


def _settle_percentages(
    column: TextColumn, values: np.ndarray, before: ColumnRule | None
) -> tuple[float | None, float]:
    """Decide, in place, what the numbers with no percent sign mean.

    Return the largest value, and the size up to which such numbers were read as percentages.
    """
    # The earlier reading kept no largest value, so bare numbers stay fractions.
    if before and before.largest is None:
        return None, 0
    is_bare = column.traits & (traits.UNIT | traits.WORD) == 0
    largest, limit = max(largest_of(values[~is_bare]), (before and before.largest) or 1), 0.0
    if column.settled:
        limit = column.settled.bare_percentages
    elif before and not column.asked_kind and (column.strict or not column.seen & traits.UNIT):
        check_fractions(column.name, values[is_bare], before)
    elif column.seen & traits.UNIT:
        is_bare &= np.abs(values) <= 100 * largest  # Not a stand-in such as -999.
        if (is_beyond := is_bare & (np.abs(values) > largest)).any():
            bare = f"bare numbers such as {column.example(is_beyond)}"
            if column.count(is_beyond) > column.count(is_bare & (values != 0)) / 2:
                limit = 100 * largest
                column.say(f"{bare} were read as percentages too", level="hint")
            else:
                column.say(f"{bare} were read as fractions, in which 1 is 100%", level="hint")
    values[is_bare & (np.abs(values) <= limit)] /= 100
    return max(largest, largest_of(values)), limit


def guess_mark(column: TextColumn, separator: str | None) -> DecimalMark:
    """Settle 1,234 or 1.234 when no column proves the decimal mark, or refuse to."""
    either = column.traits & _EITHER > 0
    # A program that writes decimals pads every cell (5,000 for 5) or none. So a cell ending in 0,
    # such as 1,250, beside whole numbers shows that the mark separates thousands.
    has_short = bool(column.seen & traits.WHOLE)
    is_grouped = has_short and any(text.endswith("0") for text in column.texts(either))
    if not column.seen & traits.EITHER_COMMA:
        if separator == ";" and is_grouped:
            return ","
        if separator == ";" or column.seen & traits.UNIT:
            column.say(
                "the point in numbers such as 1.234 was taken as a decimal point",
                level="hint",
                offers={"It separates thousands": {"decimal": ","}},
            )
        return "."
    if (
        is_grouped
        or _strays(column)[1] in tuple("$£¥₹")
        or (has_short and column.count(either) >= 5)
    ):
        return "."
    raise AmbiguityError(
        f"In column {column.name!r}, the comma of {column.example(either)} may separate thousands "
        "or decimals.",
        {"It separates thousands": {"decimal": "."}, "It is a decimal comma": {"decimal": ","}},
        "Set decimal to '.' for thousands, or to ',' for decimals.",
    )


def narrowed(values: np.ndarray) -> np.ndarray:
    """Return whole numbers as integers, if none is missing."""
    is_whole = float(values[0]).is_integer() and (np.floor(values) == values).all()
    is_whole = is_whole and np.abs(values).max() <= 2**53
    return values.astype(np.int64) if is_whole else values


def _either(point: np.ndarray, comma: np.ndarray, mark: DecimalMark) -> np.ndarray:
    first, second = (point, comma) if mark == "." else (comma, point)
    return np.where(np.isnan(first), second, first)


def _shown_mark(column: TextColumn) -> DecimalMark | None:
    point, comma = column.seen & traits.POINT, column.seen & traits.COMMA
    if not (point and comma):
        return "." if point else "," if comma else None
    points, commas = column.traits & traits.POINT > 0, column.traits & traits.COMMA > 0
    column.say(
        f"both decimal marks occur, as in {column.example(points)} and {column.example(commas)}, "
        "and each number was read by its own",
        level="hint",
    )
    return column.options.decimal or ("." if column.count(points) >= column.count(commas) else ",")


def _strays(column: TextColumn) -> tuple[np.ndarray, str]:
    """Return the cells that are words or have another unit than the column, and its unit."""
    strays = column.traits & traits.WORD > 0
    unit = column.stored.unit if column.stored else ""
    if column.seen & traits.UNIT:
        units, names = column.block.units[column.position], column.block.found.unit_names
        weights = None if column.weights is None else column.weights[~strays]
        unit = unit or names[np.bincount(units[~strays], weights)[1:].argmax() + 1]
        strays |= np.array([name not in ("", unit) for name in names])[units]
    return strays, unit


def _qualified(column: TextColumn, strays: np.ndarray, mark: DecimalMark) -> np.ndarray:
    """Return the number in each stray such as 90+ or <0.01, and NaN elsewhere.

    Blanking these would take away just the highest or the lowest values.
    """
    at, bare = column.position, column.block.bare
    if bare is None:
        return np.full(len(strays), np.nan)
    unit = _strays(column)[1]
    fits = np.array([name in ("", unit) for name in bare.unit_names])[bare.units[at]]
    return np.where(strays & fits, _either(bare.point[at], bare.comma[at], mark), np.nan)


def _report_qualified(column: TextColumn, rows: np.ndarray) -> None:
    if rows.any():
        column.say(
            f"only the number was kept of {listed(column.texts(rows))}",
            level="hint",
            cells=column.count(rows),
            offers={"Read as categories": as_kind(column.name, "categorical")},
        )


def _describe(column: TextColumn, mark: DecimalMark, unit: str) -> None:
    if column.seen & traits.UNIT:
        column.say(
            "percentages were read as fractions, 25% as 0.25"
            if unit == "%"
            else f"read as numbers, without {unit!r}"
        )
    if column.seen & (traits.COMMA | _EITHER if mark == "," else traits.EITHER_COMMA):
        thousands = "" if mark == "," else ", so that commas separate thousands"
        other = "." if mark == "," else ","
        is_proved = column.seen & (traits.POINT | traits.COMMA)
        offers = {} if is_proved else {f"Use a decimal {_MARK_NAMES[other]}": {"decimal": other}}
        column.say(f"read with a decimal {_MARK_NAMES[mark]}{thousands}", offers=offers)

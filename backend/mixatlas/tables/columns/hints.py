"""Numbers that may not be what they seem: stand-ins for missing, codes, counters and totals."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from mixatlas.options.reading import ReadOptions
from mixatlas.tables.columns.column import Typed, column_blocks
from mixatlas.tables.columns.numeric import largest_of, numeric_rule
from mixatlas.tables.findings import Remark, as_kind
from mixatlas.tables.grid import BLOCK_CELLS

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-999\.25")
_MOST_CODES = 12


@dataclass(frozen=True)
class _Extreme:
    """A column's lowest or highest number, seen against its other numbers."""

    column: str
    count: int
    is_far: bool
    """Further from the others than they are from one another."""
    is_apart: bool
    """Far, or the only negative number, or alone in its column."""


def review_numbers(typed: dict[str, Typed], names: list[str], options: ReadOptions) -> list[Remark]:
    """Blank unmistakable stand-ins in the named numeric columns, and point out what is doubtful."""
    remarks: list[Remark] = []
    extremes: dict[float, list[_Extreme]] = defaultdict(list)
    height = len(typed[names[0]].values) if names else 0
    for span in column_blocks(len(names), height, BLOCK_CELLS):
        columns = [typed[name].values for name in names[span]]
        numbers = np.array(columns) if len(columns) > 1 else columns[0][None]
        lows, highs = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
        for name, row, low, high in zip(
            names[span], numbers, map(float, lows), map(float, highs), strict=True
        ):
            if name not in (options.markers or ()):
                for value in {low, high}:
                    if (value < 0 and value == low and value.is_integer()) or _is_nines(value):
                        extremes[value].append(_extreme(name, row, value))
            if low.is_integer() and high.is_integer():
                remarks += _whole_number_hints(name, row, high - low, options)
    for value, found in extremes.items():
        apart = [extreme for extreme in found if extreme.is_apart]
        if options.stand_ins is not False and _is_unmistakable(value, found, len(names)):
            for extreme in apart:
                remarks.append(_blank(typed, extreme, value))
                # Without its 99, a scale from 1 to 5 shows as one.
                rest = typed[extreme.column].values
                spread = np.fmax.reduce(rest) - np.fmin.reduce(rest)
                remarks += _whole_number_hints(extreme.column, rest, spread, options)
        else:
            remarks += [_doubt(typed, e, value) for e in apart if _is_doubtful(value, e)]
    return remarks


def review_last_row(typed: dict[str, Typed], skipped: int) -> list[Remark]:
    """Point out a last row of totals that has no label to tell it by."""
    columns = [column.values for column in typed.values() if column.rule.kind == "numeric"][:20]
    sums = [
        abs(values[-1]) > np.fmax.reduce(np.abs(values[:-1][:1000]))
        and np.isclose(values[-1], np.nansum(values[:-1]), rtol=1e-4)
        for values in columns
        if len(values) > 4
    ]
    if sum(sums) <= len(sums) / 2:
        return []
    text = "The last row holds the sums of the rows above it, so it may be a row of totals"
    return [Remark(text, level="hint", offers={"Leave it out": {"skip_footer": skipped + 1}})]


def _text(value: float) -> str:
    return f"{value:.15g}"


def _is_nines(value: float) -> bool:
    return abs(value) >= 9 and bool(_NINES.fullmatch(_text(value)))


def _extreme(name: str, numbers: np.ndarray, value: float) -> _Extreme:
    others = numbers[numbers != value]
    low, high = (np.fmin.reduce(others), np.fmax.reduce(others)) if len(others) else (np.nan,) * 2
    is_far = 0 < high - low < max(low - value, value - high)
    is_apart = is_far or (value < 0 <= low if high > low else abs(value) >= 99)
    return _Extreme(name, len(numbers) - len(others), bool(is_far), bool(is_apart))


def _is_unmistakable(value: float, found: list[_Extreme], n_columns: int) -> bool:
    n_far = sum(extreme.is_far for extreme in found)
    if abs(value) < 9 or n_far < len(found) / 3:
        return False
    if _is_nines(value) and abs(value) > 9:
        # Among thousands of skewed counts, a few peak at 99 by chance.
        by_chance = n_columns / 20 if value > -999 else 0
        return n_far >= max(2 if value < 0 else 3, by_chance)
    # Any other number must recur, and in a fair share of the columns, or it is a chance outlier.
    n_repeated = sum(extreme.is_apart and extreme.count > 1 for extreme in found)
    return n_far >= 2 and n_repeated >= max(3, n_columns / 10)


def _is_doubtful(value: float, extreme: _Extreme) -> bool:
    if _is_nines(value):
        return extreme.is_far or extreme.count > 1 or value < -9
    return extreme.count >= 5 and (extreme.is_far or value == -1 or value % 100 == 0)


def _blank(typed: dict[str, Typed], extreme: _Extreme, value: float) -> Remark:
    column = typed[extreme.column]
    rule = column.rule
    column.values = np.where(column.values == value, np.nan, column.values)
    largest = largest_of(column.values) if rule.unit == "%" else None
    column.rule = numeric_rule((*rule.markers, _text(value)), rule.decimal, rule.unit, largest)
    return Remark(
        f"{_text(value)} lies far outside the other values, and was read as missing",
        extreme.column,
        offers={"Keep as a number": {"markers": {extreme.column: list(rule.markers)}}},
        cells=extreme.count,
    )


def _doubt(typed: dict[str, Typed], extreme: _Extreme, value: float) -> Remark:
    markers = [*typed[extreme.column].rule.markers, _text(value)]
    return Remark(
        f"{_text(value)} lies outside the other values and may stand for missing, but was kept",
        extreme.column,
        "hint",
        {"Read as missing": {"markers": {extreme.column: markers}}},
        extreme.count,
    )


def _whole_number_hints(
    name: str, numbers: np.ndarray, span: float, options: ReadOptions
) -> list[Remark]:
    if name in (options.kinds or ()):
        return []
    if span == len(numbers) - 1 >= 20 and (np.diff(numbers) == 1).all():
        offers = {"Read as an identifier": as_kind(name, "identifier")}
        return [Remark("rises by one each row, so it may only number them", name, "hint", offers)]
    if (
        not 0 < span <= min(_MOST_CODES + 1, len(numbers) / 3)
        or (np.floor(numbers) < numbers).any()
    ):
        return []
    offers = {
        "Read as categories": as_kind(name, "categorical"),
        "Read as ordered categories": as_kind(name, "ordered"),
    }
    return [Remark("a few whole numbers, which may be codes for categories", name, "hint", offers)]

"""Numbers that may not be what they seem: stand-ins for missing, codes, counters and totals."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from mixatlas._core.wording import listing
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import Remark, as_kind
from mixatlas.tables.reader.columns.column import (
    TypedColumn,
    column_blocks,
    count_rows,
    written_numbers,
)
from mixatlas.tables.reader.columns.numeric import largest_of
from mixatlas.tables.reader.grid import BLOCK_CELLS

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-999\.25")
_MOST_CODES = 12
_REFUSAL = re.compile(r"-[1-37-9]|-?(?:9+[5-9]|66+|77+|88+)")
"""What surveys write for "don't know", "refused" and the like."""


@dataclass(frozen=True)
class _Extreme:
    """A column's lowest or highest number, seen against its other numbers."""

    column: str
    count: int
    is_far: bool
    """Further from the others than they are from one another."""
    is_apart: bool
    """Far, or the only negative number, or alone in its column."""


def review_numbers(
    typed: dict[str, TypedColumn],
    names: list[str],
    options: ReadOptions,
    blanks: bool,
    known: Container[str],
) -> list[Remark]:
    """Point out what is doubtful in the named numeric columns.

    A survey's refusal codes are read as missing, and if ``blanks`` so are other numbers that
    unmistakably stand for missing. The ``known`` columns have earlier rows, and a few more rows do
    not show what range a scale has.
    """
    remarks: list[Remark] = []
    scales: dict[str, list[float]] = {}
    extremes: dict[float, list[_Extreme]] = defaultdict(list)
    height = len(typed[names[0]].values) if names else 0
    # Excerpts of a long file differ in length, so each is examined alone.
    n_cells = BLOCK_CELLS if names and typed[names[0]].weights is None else 0
    for span in column_blocks(len(names), height, n_cells):
        columns = [typed[name].values for name in names[span]]
        numbers = np.array(columns) if len(columns) > 1 else columns[0][None]
        lows, highs = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
        for name, row, low, high in zip(
            names[span], numbers, map(float, lows), map(float, highs), strict=True
        ):
            is_whole = low.is_integer() and high.is_integer()
            if name not in (options.markers or ()):
                codes = _refusal_codes(row, low, high) if is_whole else []
                if codes and (name not in known or min(map(abs, codes)) > 9):
                    scales[name] = codes
                for value in {low, high}:
                    if (value < 0 and value == low and value.is_integer()) or _is_nines(value):
                        extremes[value].append(_extreme(name, typed[name], value))
            if is_whole and name not in known:
                remarks += _whole_number_hints(name, typed[name], high - low, options)
    # A single code may be an outlier, so require several. Codes 7, 8 and 9 lie close to the scale,
    # so they count only if three columns have them.
    several = [codes for codes in scales.values() if len(codes) > 1]
    near = [codes for codes in several if set(codes) <= {7, 8, 9}]
    used = {code for codes in several if codes not in near or len(near) > 2 for code in codes}
    refusals = {name: codes for name, codes in scales.items() if used >= set(codes)}
    stand_ins: dict[str, list[float]] = defaultdict(list)
    doubts: dict[str, list[float]] = defaultdict(list)
    (doubts if options.stand_ins is False else stand_ins).update(refusals)
    for value, found in extremes.items():
        is_sure = _is_unmistakable(value, found, len(names))
        for extreme in found:
            if not extreme.is_apart or value in refusals.get(extreme.column, ()):
                continue
            if is_sure and blanks:
                stand_ins[extreme.column].append(value)
            elif is_sure or _is_doubtful(value, extreme):
                doubts[extreme.column].append(value)
    for name, values in stand_ins.items():
        remarks.append(_blank(name, typed[name], values))
        # Look again at what is left: a scale from 1 to 5 is only recognised once its 99 is gone.
        rest = typed[name].values
        spread = np.fmax.reduce(rest) - np.fmin.reduce(rest)
        remarks += [] if name in known else _whole_number_hints(name, typed[name], spread, options)
    remarks += [_doubt(name, typed[name], values) for name, values in doubts.items()]
    return remarks


def summed_columns(typed: dict[str, TypedColumn]) -> list[str]:
    """Name the columns by which :func:`review_last_row` judges."""
    return [name for name, column in typed.items() if column.rule.kind == "numeric"][:20]


def review_last_row(
    typed: dict[str, TypedColumn], skipped: int, earlier: Mapping[str, float]
) -> list[Remark]:
    """Point out a last row of totals that has no label to tell it by.

    ``earlier`` has the columns' sums over the batches before this one.
    """
    sums = [
        abs(values[-1]) > np.fmax.reduce(np.abs(values[:-1][:1000]))
        and np.isclose(values[-1], np.nansum(values[:-1]) + earlier.get(name, 0), rtol=1e-4)
        for name in summed_columns(typed)
        if len(values := typed[name].values) > 4
    ]
    if sum(sums) <= len(sums) / 2:
        return []
    text = "The last row holds the sums of the rows above it, so it may be a row of totals"
    return [Remark(text, level="hint", offers={"Leave it out": {"skip_footer": skipped + 1}})]


def _text(value: float) -> str:
    return f"{value:.15g}"


def _is_nines(value: float) -> bool:
    return abs(value) >= 9 and bool(_NINES.fullmatch(_text(value)))


def _refusal_codes(numbers: np.ndarray, low: float, high: float) -> list[float]:
    """Return the codes, such as 98 and 99, of a column that is otherwise a scale within 0 to 11."""
    if not (high in (7, 8, 9) or _REFUSAL.fullmatch(_text(high)) or _REFUSAL.fullmatch(_text(low))):
        return []
    if len(np.unique(numbers[:200])) > 2 * _MOST_CODES:
        return []
    values = [float(value) for value in np.unique(numbers) if value == value]
    top = 5 if high <= 9 and 6 not in values and 0 not in values else 11
    scale = [value for value in values if 0 <= value <= top]
    codes = [value for value in values if value not in scale]
    is_scale = len(scale) > 1 and all(map(float.is_integer, scale))
    # -2 and -1 belong to the scale if it includes 0, or runs from -2 to 2.
    is_apart = low >= 0 or low <= -7 or (0 not in scale and max(scale, default=0) > -low)
    are_codes = all(code in (7, 8, 9) or _REFUSAL.fullmatch(_text(code)) for code in codes)
    return codes if is_scale and is_apart and are_codes else []


def _extreme(name: str, column: TypedColumn, value: float) -> _Extreme:
    is_extreme = column.values == value
    others = column.values[~is_extreme]
    low, high = (np.fmin.reduce(others), np.fmax.reduce(others)) if len(others) else (np.nan,) * 2
    is_far = 0 < high - low < max(low - value, value - high)
    is_apart = is_far or (value < 0 <= low if high > low else abs(value) >= 99)
    return _Extreme(name, count_rows(is_extreme, column.weights), bool(is_far), bool(is_apart))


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


def _blank(name: str, column: TypedColumn, values: list[float]) -> Remark:
    rule, texts = column.rule, list(map(_text, values))
    is_blanked = np.isin(column.values, values)
    column.originals = written_numbers(column.values, is_blanked, column.originals)
    column.values = np.where(is_blanked, np.nan, column.values)
    largest = largest_of(column.values) if rule.unit == "%" else None
    column.rule = rule.model_copy(update={"markers": (*rule.markers, *texts), "largest": largest})
    lie, was = ("lies", "was") if len(values) == 1 else ("lie", "were")
    return Remark(
        f"{listing(texts)} {lie} far outside the other values, and {was} read as missing",
        name,
        offers={"Keep as a number": {"markers": {name: list(rule.markers)}}},
        cells=count_rows(is_blanked, column.weights),
    )


def _doubt(name: str, column: TypedColumn, values: list[float]) -> Remark:
    texts = list(map(_text, values))
    lie, was = ("lies", "was") if len(values) == 1 else ("lie", "were")
    return Remark(
        f"{listing(texts)} {lie} outside the other values and may stand for missing, "
        f"but {was} kept",
        name,
        "hint",
        {"Read as missing": {"markers": {name: [*column.rule.markers, *texts]}}},
        count_rows(np.isin(column.values, values), column.weights),
    )


def _whole_number_hints(
    name: str, column: TypedColumn, span: float, options: ReadOptions
) -> list[Remark]:
    if name in (options.kinds or ()):
        return []
    numbers = column.values
    if span == column.n_rows - 1 >= 20 and (np.diff(numbers) >= 1).all():
        offers = {"Read as an identifier": as_kind(name, "identifier")}
        return [Remark("rises by one each row, so it may only number them", name, "hint", offers)]
    if (
        not 0 < span <= min(_MOST_CODES + 1, column.n_rows / 3)
        or (np.floor(numbers) < numbers).any()
    ):
        return []
    offers = {
        "Read as categories": as_kind(name, "categorical"),
        "Read as ordered categories": as_kind(name, "ordered"),
    }
    return [Remark("a few whole numbers, which may be codes for categories", name, "hint", offers)]

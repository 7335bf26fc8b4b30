"""Times of day, which wrap at midnight, and durations, which are numbers of seconds."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.tables.findings import as_kind
from mixatlas.tables.reader.columns.column import TextColumn, TypedColumn
from mixatlas.tables.reader.columns.numeric import narrowed, numeric_rule
from mixatlas.tables.reader.columns.traits import UNIT, WORD
from mixatlas.tables.reader.grid import matches
from mixatlas.tables.reading import SECONDS, TIME_OF_DAY, ColumnRule

_DAY = 24 * 60
_TIME = (
    r"(?:[01]?\d|2[0-3])(?::[0-5]\d(?::[0-5]\d(?:\.\d+)?)?|\.[0-5]\d\.[0-5]\d)(?i:\pZ?[ap]m)?"
    r"|24:00(?::00)?"
)
_TWO_FIELDS = r"\d+:[0-5]\d(?:\.\d+)?"
_PIECE = r"[\d.]+ ?(?:d|days?|h|hr|hours?|m|min|minutes?|s|sec|seconds?),? ?"
_SURE_DURATION = (
    rf"-?(?:\d+ days?,? \+?)?\d+:[0-5]\d:[0-5]\d(?:\.\d+)?|P(?:\d+D)?T[\d.HMS]+|(?:{_PIECE}){{2,}}"
)
_DURATION_NAME = re.compile(
    r"(?i)duration|elapsed|spent|length|taken|took|latency|delay|(?:up|down)time|wait|worked"
    r"|(?:\b|_)(?:lap|pace)|dauer|dur[ée]e"
    r"|(?:run|talk|hold|handle|handling|response|finish|chip)[ _]?time"
)


def clock_kind(column: TextColumn) -> str | None:
    """Return TIME_OF_DAY or SECONDS if all cells are times or durations. 1:30 may be either."""
    if not column.block.has_clocks:
        return None
    sample = column.sample()
    if not matches(sample, f"{_SURE_DURATION}|{_TWO_FIELDS}|{_TIME}").any():
        return None
    texts = column.cells.filter(~column.unfilled()).unique()
    is_named = _DURATION_NAME.search(column.name)
    is_time = matches(texts, _TIME).all()
    if matches(texts, f"{_SURE_DURATION}|{_TWO_FIELDS}|{_PIECE}").all():
        is_sure = matches(texts, _SURE_DURATION).any() or "time" in column.name.lower()
        if (is_named and matches(texts, r".*:.*").any()) or (is_sure and not is_time):
            return SECONDS
    return TIME_OF_DAY if is_time else None


def has_durations(column: TextColumn) -> bool:
    """Tell whether any cell is a duration that is more than a number of seconds."""
    pattern = f"{_SURE_DURATION}|{_TWO_FIELDS}|[\\d.]+ ?[dhm].*"
    return bool(column.seen & (WORD | UNIT) and matches(column.distinct[1], pattern).any())


def read_durations(column: TextColumn) -> TypedColumn:
    """Read 26:30:00, "1 day, 2:30:00", PT26H30M, "1h 30m" and bare numbers as seconds."""
    codes, texts = column.distinct
    is_short = matches(texts, _TWO_FIELDS)
    texts = pc.replace_substring_regex(texts, f"^({_TWO_FIELDS})$", r"0:\1")
    texts = pc.replace_substring_regex(texts, r"(days?),? (\d)", r"\1 +\2")
    texts = pc.if_else(matches(texts, f"{_SURE_DURATION}|0:{_TWO_FIELDS}|{_PIECE}"), texts, None)
    seconds = pd.to_timedelta(texts.to_pylist(), errors="coerce").total_seconds().to_numpy()[codes]
    is_bare = column.traits & (WORD | UNIT) == 0
    values = np.where(is_bare, column.block.point[column.position], seconds)
    missing = column.unfilled()
    values[missing] = np.nan
    column.report_missing(missing)
    column.report_strays(np.isnan(values), "durations", missing)
    if is_short.any():
        text = "durations were read as seconds, and those such as 1:30 as 90 of them"
        column.say(f"{text}. If that is an hour and a half, the numbers are minutes", level="hint")
    else:
        column.say("durations were read as seconds")
    rule = numeric_rule(column.markers, ".", SECONDS)
    return TypedColumn(
        narrowed(values), rule, column.remarks, originals=column.originals(~is_bare | missing)
    )


def is_whole_day(order: list[str]) -> bool:
    """Tell whether an order that the user gave is the steps of a day, as read_times writes them."""
    return len(order) >= 24 and not _DAY % len(order) and order[0] in _steps(0, 60)


def _steps(start: int, step: int) -> tuple[str, ...]:
    return tuple(f"{at // 60 % 24:02}:{at % 60:02}" for at in range(start, start + _DAY, step))


def read_times(column: TextColumn) -> TypedColumn:
    """Read times of day as ordered steps of a day that starts when the fewest rows fall.

    Every step is a category, whether or not a row has it, so that ranks measure time. The order
    passes through midnight, which puts 23:50 beside 00:10.
    """
    codes, texts = column.distinct
    minutes = _minutes(texts)[codes]
    missing = column.unfilled()
    column.report_missing(missing)
    column.report_strays(minutes < 0, "times of day", missing)
    is_known = (minutes >= 0) & ~missing
    earlier = column.stored.values if column.stored and column.stored.unit == TIME_OF_DAY else ()
    earlier = tuple((column.options.orders or {}).get(column.name, earlier))
    counts = np.bincount(np.where(is_known, minutes, _DAY), column.weights, _DAY + 1)[:_DAY]
    step = int(np.gcd.reduce([60, _DAY // (len(earlier) or 1), *np.flatnonzero(counts)]))
    start = 60 * (int(earlier[0][:2]) if earlier else _quietest_hour(counts))
    values = _steps(start, step)
    ranks = np.where(is_known, (minutes - start) % _DAY // step, -1)
    if not earlier:
        offers = {"Read as durations": as_kind(column.name, "numeric")}
        column.say(f"times of day, in order from {values[0]} through midnight", offers=offers)
    is_respelt = ~matches(texts, r"(?:[01]\d|2[0-3]):[0-5]\d")[codes] | missing
    return TypedColumn(
        pd.Categorical.from_codes(ranks, pd.Index(values, dtype="str"), ordered=True),
        ColumnRule(kind="ordered", markers=column.markers, unit=TIME_OF_DAY, values=values),
        column.remarks,
        originals=column.originals(is_respelt),
    )


def _minutes(texts: pa.Array) -> np.ndarray:
    """Return the minutes since midnight, or -1 for what is no time."""
    is_time = matches(texts, _TIME)
    parts = pc.extract_regex(texts.filter(is_time), r"^(?P<hour>\d+).(?P<minute>\d+)")
    hour, minute = (parts.field(at).cast(pa.int64()).to_numpy() for at in (0, 1))
    is_am, is_pm = (matches(texts.filter(is_time), f"(?i).*{half}") for half in ("am", "pm"))
    minutes = np.full(len(texts), -1)
    minutes[is_time] = np.where(is_am | is_pm, hour % 12 + 12 * is_pm, hour % 24) * 60 + minute
    return minutes


def _quietest_hour(counts: np.ndarray) -> int:
    """Return the hour nearest 04:00 that has, within chance, the fewest rows in 4 hours around it.

    Midnight itself is never chosen.
    """
    by_hour = counts.reshape(24, 60).sum(axis=1)
    around = np.sum([np.roll(by_hour, shift) for shift in (-1, 0, 1, 2)], axis=0)
    least = np.min(around[1:])
    quiet = [hour for hour in range(1, 24) if around[hour] <= least + 4 * least**0.5]
    return min(quiet, key=lambda hour: abs(hour - 4))

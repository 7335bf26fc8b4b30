"""Dates in their usual spellings, even several in one column."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from babel.dates import get_month_names

from mixatlas.tables.reader.grid import TEXT, matches

_LANGUAGES = ("en", "de", "de_AT", "nl", "da", "nb", "sv", "fr", "es", "it", "pt")
FIRST_SHORT_YEAR = 1940
"""A year of two digits lies in the hundred years from this one."""
STAMP = pa.timestamp("us")
NOT_A_DATE = np.datetime64("NaT", "us")

_MONTH = "<month>"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_CALENDAR = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d{4}(?:年|년|\.) ?\d\d?(?:月|월|\.) ?\d\d?(?:日|일|\.)?",
        rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
        r"\d\d?\. ?\d\d?\. ?\d{4}|\d\d\.\d\d\.\d\d",  # 1.2.10 is a version number.
        rf"{_DAY}(?:[-/ ]| de )?{_MONTH},?(?:[-/ ]| de )?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
        rf"(?:19|20)\d\d[-/]\d\d|\d\d?/(?:19|20)\d\d|{_MONTH}(?:[-/ ]\d{{4}}|-\d\d)",
    ]
)
_CLOCK = (
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[a-z]{2,3}t)?"
    r" ?(?:(?P<zone>[-+]\d\d?):?(?P<zone_minute>\d\d)?)?"
)
_DATE = (
    rf"(?i:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<calendar>{_CALENDAR})"
    rf"(?:(?:t|,? +|:){_CLOCK})?)"
)
_PARTS = r"^(?P<a>\d+|\p{Ll}+)(?:st|nd|rd|th|er| de )?[^\p{Ll}\d]*(?P<b>\d+|\p{Ll}+)\D*(?P<c>\d*)"


@cache
def _months() -> dict[str, int]:
    """Return each month's number by its names, full and short."""
    return {"mrz": 3} | {  # German Excel writes March as "Mrz".
        name.lower().rstrip("."): number
        for language in _LANGUAGES
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }


@cache
def date_pattern() -> str:
    """Return a regular expression for a date in any spelling, with or without a time."""
    return _DATE.replace(_MONTH, rf"(?:{'|'.join(sorted(_months()))})\.?")


def is_never(stamps: np.ndarray) -> np.ndarray:
    """Tell which dates are what databases write for "never"."""
    return (stamps >= np.datetime64("9999-01-01")) | (stamps < np.datetime64("0001-01-02"))


@dataclass(frozen=True)
class Dates:
    """Each cell's date under either order of day and month, or NaT."""

    day_first: np.ndarray
    month_first: np.ndarray
    has_short_years: bool = False
    has_zones: bool = False


def parse_dates(texts: pa.Array) -> Dates:
    """Read cells that match :func:`date_pattern`. Times with a zone become UTC."""
    with suppress(pa.ArrowInvalid):  # Not all are ISO dates, or one is 30 February.
        texts[:1000].cast(STAMP)  # Failing is slow, so fail early.
        stamps = texts.cast(STAMP).to_numpy()
        return Dates(stamps, stamps)
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    found = pc.extract_regex(texts, f"^{date_pattern()}$")
    parts = pc.extract_regex(found.field("calendar"), _PARTS)
    (a, a_named), (b, b_named), (c, _) = (_part(parts.field(name)) for name in "abc")
    a_size, c_size = (pc.binary_length(parts.field(name)).to_numpy() for name in "ac")

    year_first, no_day = (a_size == 4) & ~a_named, c_size == 0
    year = np.select([year_first, no_day], [a, b], c)
    short = np.where(no_day, b < 100, c_size == 2) & ~year_first
    year = np.where(short, FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100, year)
    fixed = [year_first, no_day | a_named, b_named]
    fixed_days = [np.where(no_day, 1, c), np.where(no_day, 1, b), a]
    clock = _clock(found)
    day_first, month_first = (
        _calendar(year, np.select(fixed, [b, a, b], month), np.select(fixed, fixed_days, day))
        + clock
        for day, month in ((a, b), (b, a))
    )
    return Dates(day_first, month_first, bool(short.any()), bool(_int(found.field("zone")).any()))


def dates_from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Read 20240131, a year, a spreadsheet's day count, or Unix seconds or milliseconds."""
    stamps = np.full(len(numbers), NOT_A_DATE)
    for low, high, zero, unit in (
        (3000, 80_000, 25_569, 86_400_000),
        (1e8, 1e10, 0, 1000),
        (1e11, 1e13, 0, 1),
    ):
        inside = (numbers > low) & (numbers < high)
        stamps[inside] = np.rint((numbers[inside] - zero) * unit).astype("datetime64[ms]")
    numbers, is_year = numbers.copy(), (numbers >= 1000) & (numbers < 3000)
    numbers[is_year] = numbers[is_year] * 10_000 + 101
    inside = (numbers > 1e7) & (numbers < 3e7) & (np.floor(numbers) == numbers)
    digits = numbers[inside].astype(int)
    stamps[inside] = _calendar(digits // 10_000, digits // 100 % 100, digits % 100)
    return stamps


def month_numbers(texts: pa.Array) -> np.ndarray:
    """Return 1 to 12 for a month's name or number, and another number for anything else."""
    return _part(pc.utf8_lower(texts))[0]


def _part(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    named = pc.index_in(pc.utf8_rtrim(texts, "."), pa.array(list(_months()), TEXT))
    month = pa.array(list(_months().values())).take(named).fill_null(0).to_numpy()
    return np.where(month > 0, month, _int(texts)), month > 0


def _int(texts: pa.Array) -> np.ndarray:
    digits = pc.if_else(matches(texts, r"[-+]?\d{1,9}"), texts, pa.scalar("0", TEXT))
    return digits.cast(pa.float64()).to_numpy().astype(np.int64)


def _calendar(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    start = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    date = start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    valid = (year > 0) & (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == start)
    return np.where(valid, date, NOT_A_DATE)


def _clock(found: pa.StructArray) -> np.ndarray:
    hour, minute, second, zone, zone_minute = (
        _int(found.field(name)) for name in ("hour", "minute", "second", "zone", "zone_minute")
    )
    valid = (hour <= 24) & (minute < 60) & (second <= 60)
    half = found.field("half")
    hour = np.where(matches(half, ""), hour, hour % 12 + 12 * matches(half, "pm"))
    offset = zone * 60 + np.where(matches(found.field("zone"), "-.*"), -zone_minute, zone_minute)
    micro = _int(pc.utf8_rpad(pc.utf8_slice_codeunits(found.field("fraction"), 0, 6), 6, "0"))
    since = ((hour * 60 + minute - offset) * 60 + second) * 10**6 + micro
    return np.where(valid, since.astype("timedelta64[us]"), np.timedelta64("NaT", "us"))

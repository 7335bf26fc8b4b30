"""Columns of dates, and whether their day or their month comes first."""

import re

import numpy as np

from mixatlas.errors import ColumnError
from mixatlas.tables.findings import AmbiguityError, as_kind
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.columns.column import MOST_STRAYS, TextColumn, TypedColumn
from mixatlas.tables.reader.columns.date_spellings import (
    FIRST_SHORT_YEAR,
    NOT_A_DATE,
    Dates,
    dates_from_numbers,
    is_never,
    month_numbers,
    parse_dates,
)
from mixatlas.tables.reader.grid import matches
from mixatlas.tables.reader.sheet import Sheet
from mixatlas.tables.reading import ColumnRule

_DATE_NAME = re.compile(r"(?:\b|_)(?i:date|datum|fecha|dob|timestamp)(?:\b|_)|[a-z]Date\b")
_MONTH_NAME = re.compile(r"(?i)month|monat|mois|\bmes\b|\bmnth\b")
_ORDERS = {True: "day first", False: "month first"}


def holds_dates(column: TextColumn) -> bool:
    if not column.seen & traits.DATE:
        return _holds_numbered_dates(column)
    present = ~column.unfilled()
    if column.count(present & (column.traits & traits.DATE == 0)) > MOST_STRAYS * column.count(
        present
    ):
        return False
    # Times such as 18.00.00 and seasons such as 2012-13 match the pattern, but most are not valid
    # dates.
    rows = np.flatnonzero(column.traits & traits.DATE)
    sample = column.cells.take(rows[:: len(rows) // 5000 + 1]).unique()
    # SET-01 and OUT-02 could be Italian or Portuguese months. Read them as codes unless the column
    # also has a month that is not such an English word.
    if matches(sample, r"(?i:set|gen|out|mag|des|ago)\W\d+").all():
        return False
    dates = parse_dates(sample)
    return float((np.isnat(dates.day_first) & np.isnat(dates.month_first)).mean()) <= MOST_STRAYS


def read_dates(column: TextColumn, day_first: bool | None) -> TypedColumn:
    """Read a column as dates. ``day_first`` decides only where its own cells do not."""
    dates = parse_column(column)
    no_day_first, no_month_first = np.isnat(dates.day_first), np.isnat(dates.month_first)
    only_day, only_month = no_month_first & ~no_day_first, no_day_first & ~no_month_first
    is_open = ~no_day_first & ~no_month_first & (dates.day_first != dates.month_first)
    shown = bool(only_day.any()) if only_day.any() != only_month.any() else None
    given, stored = column.options.day_first, column.stored.day_first if column.stored else None
    if column.settled:
        shown, given = None, bool(stored)
    if given is None and only_day.any() and only_month.any() and is_open.any():
        raise _ambiguity(
            f"Column {column.name!r} has the day first in {column.example(only_day)} and the month "
            f"first in {column.example(only_month)}, so {column.example(is_open)} may be either."
        )
    if given is None and stored is not None and shown == (not stored):
        raise ColumnError(
            f"Column {column.name!r} had the {_ORDERS[stored]} before, but now has "
            f"{column.example(only_day | only_month)}. Correct the file, or set day_first."
        )
    order = next((order for order in (shown, given, stored, day_first) if order is not None), None)
    values = np.where(only_day | (is_open & bool(order)), dates.day_first, dates.month_first)

    missing = column.unfilled()
    values[missing] = NOT_A_DATE
    column.report_missing(missing)
    column.report_strays(np.isnat(values), "dates", missing)
    markers = column.markers + _blank_stand_ins(column, values)
    originals = column.originals(np.isnat(values))
    if order is not None and (shown is not None or is_open.any()):
        other = {f"Read the {_ORDERS[not order]}": {"day_first": not order}}
        column.say(f"dates were read {_ORDERS[order]}", offers=other if shown is None else {})
    if dates.has_short_years:
        column.say(
            f"years of two digits were read as {FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
        )
    if dates.has_zones:
        column.say("times with a zone were converted to UTC")
    return TypedColumn(
        values,
        ColumnRule(kind="date", markers=markers, day_first=order),
        column.remarks,
        None if shown is None else {"day_first": shown},
        "day_first" if order is None and is_open.any() else None,
        originals,
    )


def guess_order(column: TextColumn, sheet: Sheet, proved: dict[str, set[object]]) -> bool:
    """Settle dates such as 01/02/2024 by the columns beside them, or refuse to."""
    dates = parse_column(column)
    known = ~np.isnat(dates.day_first) & ~np.isnat(dates.month_first)
    months = {
        order: stamps[known].astype("datetime64[M]").astype(int)
        for order, stamps in ((True, dates.day_first), (False, dates.month_first))
    }
    for position in (at for at, name in enumerate(sheet.names) if _MONTH_NAME.search(name)):
        cells = sheet.texts(slice(position, position + 1)).select(known[column.sampled]).flat()
        beside, sampled = month_numbers(cells), column.sampled[known]
        fits = [order for order in months if (months[order][sampled] % 12 + 1 == beside).all()]
        if len(fits) == 1:
            return fits[0]
    if len(proved["day_first"]) == 1:
        return True in proved["day_first"]
    # No country puts the month first and writes dates with points, or decimals with commas.
    if proved["decimal"] == {","} or matches(column.cells.filter(known), r"\d+\..*").all():
        return True
    # The first of each month over several years, rather than only the start of each January.
    for order in months:
        if not (months[not order] % 12).any() and np.ptp(months[order] // 12) > 0:
            return order
    is_open = known & (dates.day_first != dates.month_first)
    raise _ambiguity(
        f"In column {column.name!r}, {column.example(is_open)} may have the day or the month "
        "first, and no other cell settles it."
    )


def _blank_stand_ins(column: TextColumn, values: np.ndarray) -> tuple[str, ...]:
    """Blank the dates that databases write for "never", and return them as markers."""
    options = column.options
    is_kept = column.settled or (column.stored and column.stored.kind and not column.stored.markers)
    if is_kept or options.stand_ins is False or column.name in (options.markers or ()):
        return ()
    never = is_never(values)
    if not never.any():
        return ()
    values[never] = NOT_A_DATE
    undo = {"markers": {column.name: list(column.markers)}}
    column.report_missing(never, offers={"Keep as a date": undo})
    return tuple(column.texts(never))


def _ambiguity(message: str) -> AmbiguityError:
    return AmbiguityError(
        message,
        {"The day is first": {"day_first": True}, "The month is first": {"day_first": False}},
        "Set day_first to true or false.",
    )


def parse_column(column: TextColumn) -> Dates:
    """Read each cell under both orders of day and month."""
    is_coded = column.block.codes is not None
    codes, texts = column.distinct if is_coded else (np.arange(column.height), column.cells)
    written = np.zeros(len(texts), bool)
    written[codes[column.traits & traits.DATE > 0]] = True
    found = parse_dates(texts.filter(written))
    both = np.full((2, len(texts)), NOT_A_DATE)
    both[0, written], both[1, written] = found.day_first, found.month_first
    both = both.take(codes, axis=1)
    if column.seen & traits.NUMBER:
        numbered = column.traits & traits.NUMBER > 0
        both[:, numbered] = dates_from_numbers(column.block.point[column.position][numbered])
        offers = {"Keep as numbers": as_kind(column.name, "numeric")}
        column.say("numbers were read as dates", offers=offers)
    return Dates(both[0], both[1], found.has_short_years, found.has_zones)


def _holds_numbered_dates(column: TextColumn) -> bool:
    """Tell 20240131 or 45322 under a name such as "date" from an ordinary number."""
    if column.seen & traits.WORD or not _DATE_NAME.search(column.name):
        return False
    numbers = column.block.point[column.position][~column.unfilled()]
    if not len(numbers) or numbers.min() < 10_000:
        return False
    return not np.isnat(dates_from_numbers(numbers)).any()

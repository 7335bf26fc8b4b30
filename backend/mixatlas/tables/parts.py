"""Read one file of a dataset, by the dataset's settings and like the file before it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from mixatlas.errors import MixatlasError
from mixatlas.options.reading import BY_COLUMN, Limits, ReadOptions
from mixatlas.tables.findings import AmbiguityError, listed
from mixatlas.tables.reader.decide import type_sheet
from mixatlas.tables.reader.find import find_sheet
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import Reading
from mixatlas.tables.scopes import OF_DATASET, of_dataset
from mixatlas.tables.table import Table

_MOST_CHOICES = 12

Find = Callable[..., tuple[Sheet, Request]]
"""Finds the table in a file, given further reading options by name."""


def options_for_new_file(settings: ReadOptions, like: Reading) -> ReadOptions:
    """Return those of a dataset's settings by which its next file is read.

    Known columns follow their stored rules instead. A rule, unlike a setting, refuses words in a
    column of numbers, and finds a place in an order for a new category.
    """
    unknown = {
        option: {name: value for name, value in given.items() if name not in like.columns}
        for option, given in settings.stated().items()
        if option in BY_COLUMN and option != "markers"
    }
    has_order = any(rule.day_first is not None for rule in like.columns.values())
    day_first = None if has_order else like.given.day_first
    return ReadOptions(**settings.stated() | unknown, day_first=day_first)


def with_whole_orders(settings: ReadOptions, reading: Reading) -> ReadOptions:
    """Add to the orders that were set the categories that later files have brought."""
    rules = {name: reading.columns.get(name) for name in settings.orders or ()}
    orders = {name: list(rule.values) for name, rule in rules.items() if rule and rule.values}
    return settings.changed({"orders": orders}) if orders else settings


def with_renamed_columns(settings: ReadOptions, old: Reading, new: Reading) -> ReadOptions:
    """Let settings follow their columns, where another encoding has respelled the names."""
    if len(old.columns) != len(new.columns):
        return settings
    pairs = zip(old.columns, new.columns, strict=True)
    names = {before: after for before, after in pairs if before not in new.columns}
    renamed = {
        option: {names.get(name, name): value for name, value in given.items()}
        for option, given in settings.stated().items()
        if option in BY_COLUMN
    }
    return ReadOptions(**settings.stated() | renamed)


def without_settings(reading: Reading) -> Reading:
    """Take out of a reading what its dataset's settings put there, since those may change."""
    everywhere = set(reading.given.missing or ())
    columns = {
        name: rule.model_copy(update={"markers": tuple(set(rule.markers) - everywhere)})
        for name, rule in reading.columns.items()
        if not everywhere.isdisjoint(rule.markers)
    }
    given = reading.given.changed(dict.fromkeys(OF_DATASET))
    return reading.model_copy(update={"given": given, "columns": reading.columns | columns})


def sheet_to_append(find: Find, sheets: Sequence[str]) -> str | None:
    """Return the one sheet of a file that has the table's columns, or ask which is meant."""

    def fits(name: str) -> bool:
        # A sheet that cannot be read as a table, such as a page of notes, does not fit.
        with suppress(MixatlasError):
            # Only the column names matter, so these options prevent questions about the rows.
            sheet, request = find(sheet=name, skip_footer=0, ragged="pad")
            return set(request.like.written) <= set(sheet.names)
        return False

    fitting = list(filter(fits, sheets))
    if len(fitting) > 1:
        raise AmbiguityError(
            f"The file holds {listed(fitting)}, and each may have the rows to append.",
            {f"Append {name!r}": {"sheet": name} for name in fitting[:_MOST_CHOICES]},
            "Set sheet to the one that has.",
        )
    return fitting[0] if fitting else None


def read_again(table: Table, settings: ReadOptions, like: Reading, limits: Limits) -> Table:
    """Read a table's values by other settings, where its file no longer gives the same rows."""
    assert table.reading
    options = ReadOptions(**of_dataset(settings.stated()), transpose=False)
    written = table.frame[table.reading.written]
    like = like if like.columns else table.reading
    again = type_sheet(*find_sheet(written, options, None, like, limits))
    assert again.reading
    reading = table.reading.model_copy(update={"columns": again.reading.columns})
    return replace(again, reading=reading)

"""The decisions that were taken about a file, and what the user is told of them."""

from collections.abc import Iterable
from typing import Literal, Self

from mixatlas.kinds import Kind
from mixatlas.options.reading import DecimalMark, ReadOptions
from mixatlas.records import Record


class ColumnRule(Record):
    """How one column's cells become values."""

    kind: Kind = "numeric"
    markers: tuple[str, ...] = ()
    """The values that mean missing, besides an empty cell."""
    decimal: DecimalMark | None = None
    """The decimal mark, if the column showed one."""
    day_first: bool | None = None
    """The order of day and month, if the column needed one."""
    values: tuple[str, ...] = ()
    """The categories as they are spelled, from lowest to highest if they are ordered."""


class Reading(Record):
    """What was settled about a file: enough to read its next version without guessing."""

    options: ReadOptions = ReadOptions()
    """The settings of the file as a whole, whether given or worked out."""
    sheets: tuple[str, ...] = ()
    """The sheets of the workbook, or the files in the archive."""
    columns: dict[str, ColumnRule] = {}

    def only(self, names: Iterable[str]) -> Self:
        """Return the reading of some columns alone."""
        return self.model_copy(update={"columns": {name: self.columns[name] for name in names}})


class Change(Record):
    """Another way to read the file, offered as one click."""

    label: str
    options: ReadOptions


class Finding(Record):
    """Something about the file that the user should know."""

    level: Literal["note", "hint"] = "note"
    """A note says what was done; a hint asks the user to check something."""
    text: str
    columns: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()

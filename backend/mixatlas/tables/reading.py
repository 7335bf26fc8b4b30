"""The decisions that were taken about a file."""

from collections.abc import Iterable
from typing import Self

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.options.reading import DecimalMark, ReadOptions

SECONDS = "s"
TIME_OF_DAY = "time of day"


class ColumnRule(Record):
    """How one column's cells become values.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> table = read_table(io.BytesIO("plan;fee\\nBasic;9,50 €\\nPlus;19,00 €\\n".encode()))
    >>> rule = table.reading.columns["fee"]
    >>> rule.kind, rule.decimal, rule.unit
    ('numeric', ',', '€')
    """

    kind: Kind | None = "numeric"
    """None if the column was empty, so that its kind is still open."""
    markers: tuple[str, ...] = ()
    """The values that mean missing. Among numbers and dates, words such as n/a always do."""
    decimal: DecimalMark | None = "."
    """None if no cell had a decimal mark."""
    day_first: bool | None = None
    """The order of day and month, if the column needed one."""
    unit: str = ""
    """The currency or unit that was written beside the numbers, SECONDS or TIME_OF_DAY."""
    largest: float | None = None
    """Among percentages, the largest so far, or 100%. A bare number beyond it is refused;
    none is where this is not known."""
    values: tuple[str, ...] = ()
    """The categories as they are spelled, from lowest to highest if they are ordered."""
    codes: dict[str, str] = {}  # noqa: RUF012
    """Other texts that stand for categories, in lower case: {"1": "Male"}."""
    separator: str = ""
    """In a multiple-choice column, what stands between the options. They are its ``values``."""
    source: str = ""
    """For the yes/no column of an option, the multiple-choice column that it was made from."""
    label: str = ""
    """The question or description that the file gives beside the name."""


class Reading(Record):
    """What was settled about a file: enough to read its next version without guessing.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> may = read_table(io.BytesIO(b"day,sales\\n25/05/2024,5\\n"))
    >>> june = read_table(io.BytesIO(b"day,sales\\n01/06/2024,7\\n"), like=may.reading)
    >>> june.frame["day"][0].month  # The day comes first, as it did in May.
    6
    """

    given: ReadOptions = ReadOptions()
    """The options that the user set."""
    options: ReadOptions = ReadOptions()
    """The settings of the file as a whole, whether given or worked out."""
    sheets: tuple[str, ...] = ()
    """The sheets of the workbook, or the files in the archive."""
    columns: dict[str, ColumnRule] = {}  # noqa: RUF012

    @property
    def kinds(self) -> dict[str, Kind]:
        """Each column's kind. An empty column counts as text, which keeps it off the map."""
        return {name: rule.kind or "text" for name, rule in self.columns.items()}

    @property
    def labels(self) -> dict[str, str]:
        """The question or description of each column that has one."""
        return {name: rule.label for name, rule in self.columns.items() if rule.label}

    @property
    def written(self) -> list[str]:
        """The columns that a file has, as against those that are made from them."""
        return [name for name, rule in self.columns.items() if not rule.source]

    def only(self, names: Iterable[str]) -> Self:
        """Return the reading of some columns alone, and of those that they are made from."""
        rules = {name: self.columns[name] for name in names}
        sources = {r.source: self.columns[r.source] for r in rules.values() if r.source}
        return self.model_copy(update={"columns": rules | sources})

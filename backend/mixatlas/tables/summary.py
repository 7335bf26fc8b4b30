"""What a column holds, at a glance."""

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind


class Bar(Record):
    """One bar of a histogram."""

    label: str
    count: int


class ColumnSummary(Record):
    """One column's kind, counts and histogram.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import read_table
    >>> (fee,) = read_table(pd.DataFrame({"fee": [9.5, 19.5, 9.5, None]})).summary()
    >>> fee.missing, fee.distinct, fee.low, fee.high
    (1, 2, '9.5', '19.5')
    """

    name: str
    kind: Kind
    label: str = ""
    """The question or description that the file gives beside the name."""
    unit: str = ""
    """The currency or unit of its numbers: "s" for durations. Or else "time of day"."""
    missing: int
    distinct: int
    estimated: bool = False
    """Whether a long column has so many values that ``distinct`` and the bars are estimates."""
    histogram: list[Bar]
    """Ranges of numbers and dates, ordered categories in order, or else the commonest values."""
    low: str | None = None
    """The smallest number, date or ordered category."""
    high: str | None = None

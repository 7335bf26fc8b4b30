"""The steps that prepare a table without code. Each works on the result of the one before."""

import datetime as dt
from typing import Annotated, Literal

from pydantic import Field

from mixatlas._core.records import Record

Name = Annotated[str, Field(min_length=1)]
Days = Annotated[int, Field(ge=1, le=100_000)]


class Join(Record):
    """Add columns from another table by a key. It is refused if it would multiply rows.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import prepare
    >>> sales = pd.DataFrame({"who": ["ann", "bob", "ann"], "amount": [10, 5, 30]})
    >>> people = pd.DataFrame({"who": ["ann", "bob"], "age": [31, 58]})
    >>> table = prepare({"sales": sales, "people": people}, [Join(input="people", key="who")])
    >>> table.frame["age"].tolist()
    [31, 58, 31]
    """

    kind: Literal["join"] = "join"
    input: Name
    """The alias of the table whose columns are added."""
    key: Name
    other_key: Name | None = None
    """The key in that table, if it has another name."""
    columns: list[Name] | None = None
    """The columns to add; by default all but the key."""
    unmatched: Literal["keep", "drop"] = "keep"
    """What becomes of a row that has no match. If it is kept, its new cells are missing."""
    loose: bool = False
    """Whether keys match whatever their case and leading zeros."""


class Measure(Record):
    """One column of a :class:`RollUp`, or for shares one for each value.

    Examples
    --------
    >>> recent = Measure(what="sum", column="amount", days=90, name="spend this quarter")
    >>> absence = Measure(what="days_since_last")
    """

    what: Literal[
        "count",
        "distinct",
        "sum",
        "mean",
        "median",
        "min",
        "max",
        "days_since_first",
        "days_since_last",
        "shares",
    ]
    column: Name | None = None
    """What is measured. Without one, rows are counted, and days go by the roll-up's date."""
    values: list[str] | None = None
    """For shares, the values that get a column; by default every category."""
    days: Days | None = None
    """Measure only the rows of this many last days. Keys without any stay in the table."""
    name: Name | None = None
    """The new column's name; by default one is made up, such as "total amount"."""


class RollUp(Record):
    """Make one row for each value of a key. Rows without a key are left out.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import prepare
    >>> sales = pd.DataFrame({"who": ["ann", "bob", "ann"], "amount": [10, 5, 30]})
    >>> step = RollUp(key="who", measures=[Measure(what="sum", column="amount")])
    >>> prepare({"sales": sales}, [step]).frame["total amount"].tolist()
    [40, 5]
    """

    kind: Literal["roll_up"] = "roll_up"
    key: Name
    measures: list[Measure] = Field(min_length=1)
    date: Name | None = None
    """The column by which days are counted."""
    as_of: dt.date | None = None
    """The day from which they are counted back; by default the table's last. Later rows are left
    out."""
    days: Days | None = None
    """Use only the rows of this many last days. Keys without any leave the table."""


class Criterion(Record):
    """A test of one column, in a :class:`Filter`.

    Examples
    --------
    >>> known = Criterion(column="plan", test="present")
    >>> step = Filter(conditions=[known, Criterion(column="fee", test="at_least", values=["10"])])
    """

    column: Name
    test: Literal[
        "is",
        "is_not",
        "at_least",
        "above",
        "at_most",
        "below",
        "contains",
        "last_days",
        "missing",
        "present",
    ]
    values: list[str] = []  # noqa: RUF012
    """What to compare with, as text; dates as 2025-12-31. `is` and `is_not` take several."""


class Filter(Record):
    """Keep the rows that meet some conditions.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import prepare
    >>> sales = pd.DataFrame({"who": ["ann", "bob", "ann"], "amount": [10, 5, 30]})
    >>> large = Criterion(column="amount", test="at_least", values=["10"])
    >>> prepare({"sales": sales}, [Filter(conditions=[large])]).n_rows
    2
    """

    kind: Literal["filter"] = "filter"
    conditions: list[Criterion] = Field(min_length=1)
    match: Literal["all", "any"] = "all"


class Compute(Record):
    """Add a column that is worked out from one or two others.

    Examples
    --------
    >>> import pandas as pd
    >>> from mixatlas import prepare
    >>> sales = pd.DataFrame({"who": ["ann", "bob", "ann"], "amount": [10, 5, 30]})
    >>> step = Compute(name="half", column="amount", operation="divide", other=2)
    >>> prepare({"sales": sales}, [step]).frame["half"].tolist()
    [5.0, 2.5, 15.0]
    """

    kind: Literal["compute"] = "compute"
    name: Name
    column: Name
    operation: Literal["add", "subtract", "multiply", "divide", "log", "year", "month", "weekday"]
    """One date minus another gives days."""
    other: str | float | None = None
    """For arithmetic, the name of a second column, or a number."""


Step = Annotated[Join | RollUp | Filter | Compute, Field(discriminator="kind")]

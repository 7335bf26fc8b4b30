"""The questions that a node can ask of a row, as data and in words."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from mixatlas._core.records import Record
from mixatlas._core.wording import exact, listing, span_text
from mixatlas.data.kinds import MEASURED
from mixatlas.errors import ColumnError
from mixatlas.mining.axes import TreeColumn, TreeColumns

Side = Literal["yes", "no"]
Coefficient = Annotated[float, Field(ge=-1e100, le=1e100)]


class _Split(Record):
    column: str
    missing: Side = "no"
    """The side of a row that lacks a value which the split needs."""

    @property
    def names(self) -> list[str]:
        """The columns that the question is about."""
        return [self.column]

    def text(self, columns: TreeColumns, side: Side) -> str:
        """Say which rows go to one side. Numbers are written in full."""
        wording = self._wording(columns, side == "yes")
        missing = " (or either is missing)" if len(self.names) > 1 else " (or missing)"
        is_stated = side == self.missing and any(columns[name].has_missing for name in self.names)
        return f"{self.column} is {wording}{missing if is_stated else ''}"

    def _wording(self, columns: TreeColumns, yes: bool) -> str:
        raise NotImplementedError

    def _under(self, numbers: np.ndarray, limit: float) -> np.ndarray:
        return ~(numbers >= limit) if self.missing == "yes" else numbers < limit


class Threshold(_Split):
    """Is ``column`` under a number?

    Examples
    --------
    >>> Threshold(column="age", under=30, missing="yes").names  # Rows without an age answer yes.
    ['age']
    """

    type: Literal["threshold"] = "threshold"
    under: float
    """Dates count days since 1970."""

    def passes(self, columns: TreeColumns, rows: np.ndarray) -> np.ndarray:
        """Return a mask of those of the rows at some positions that answer yes."""
        return self._under(measured(columns, self.column).numbers.take(rows), self.under)

    def _wording(self, columns: TreeColumns, yes: bool) -> str:
        low, high = (None, self.under) if yes else (self.under, None)
        return span_text(low, high, columns[self.column].kind)


class ValueSet(_Split):
    """Is ``column`` one of some categories? A category that the map never saw is not.

    Examples
    --------
    >>> ValueSet(column="plan", values=["Basic", "Trial"]).among(["Basic", "Plus"]).values
    ['Basic']
    """

    type: Literal["values"] = "values"
    values: list[str]

    def passes(self, columns: TreeColumns, rows: np.ndarray) -> np.ndarray:
        """Return a mask of those of the rows at some positions that answer yes."""
        column, values = columns[self.column], set(self.values)
        if column.kind in MEASURED:
            raise ColumnError(f"Column {self.column!r} is {column.kind}: give it a threshold.")
        if unknown := values.difference(column.labels):
            raise ColumnError(f"Column {self.column!r} has no value {min(unknown)!r}.")
        # One answer for each label, then one for missing, and last one for an unseen value (place
        # -1).
        answers = [*(label in values for label in column.labels), self.missing == "yes", False]
        return np.array(answers).take(places(column, rows))

    def among(self, labels: list[str]) -> Self:
        """Return the split without the values that a column no longer has."""
        return self.model_copy(update={"values": [v for v in self.values if v in labels]})

    def text(self, columns: TreeColumns, side: Side) -> str:
        if not self.values and side == self.missing == "yes":
            return f"{self.column} is missing"
        return super().text(columns, side)

    def _wording(self, columns: TreeColumns, yes: bool) -> str:
        labels = columns[self.column].labels
        values = [label for label in labels if label in self.values]
        if yes:
            return listing(values, "or") or "none of its values"
        if len(labels) == 2 and len(values) == 1:  # "yes" reads better than "not no".
            return labels[labels[0] == values[0]]
        if len(values) > 1:
            return f"neither {listing(values, 'nor')}"
        return f"not {values[0]}" if values else "known"


class Line(_Split):
    """Is ``column`` under ``slope * across + intercept``?

    Examples
    --------
    Is spend under 0.5 x income + 100?

    >>> Line(column="spend", across="income", slope=0.5, intercept=100).names
    ['income', 'spend']
    """

    type: Literal["line"] = "line"
    across: str
    """The column on the horizontal axis."""
    slope: Coefficient
    intercept: Coefficient

    @property
    def names(self) -> list[str]:
        return [self.across, self.column]

    def passes(self, columns: TreeColumns, rows: np.ndarray) -> np.ndarray:
        """Return a mask of those of the rows at some positions that answer yes."""
        x, y = (measured(columns, name).numbers.take(rows) for name in self.names)
        return self._under(y - (self.slope * x + self.intercept), 0)

    def _wording(self, columns: TreeColumns, yes: bool) -> str:
        slope, size = (exact(number, "numeric") for number in (self.slope, abs(self.intercept)))
        line = f"{slope} × {self.across} {'-' if self.intercept < 0 else '+'} {size}"
        dated = any(columns[name].kind == "date" for name in self.names)
        return f"{'under' if yes else 'at least'} {line}{', in days since 1970' if dated else ''}"


Split = Annotated[Threshold | ValueSet | Line, Field(discriminator="type")]


def measured(columns: TreeColumns, name: str) -> TreeColumn:
    """Return a column of numbers or dates, or refuse any other."""
    if columns[name].kind not in MEASURED:
        raise ColumnError(f"Column {name!r} is {columns[name].kind}: split it by its values.")
    return columns[name]


def places(column: TreeColumn, rows: np.ndarray) -> np.ndarray:
    """Return some rows' places among the labels, with one more place for missing values."""
    return np.fmin(column.numbers.take(rows), len(column.labels)).astype(np.intp)

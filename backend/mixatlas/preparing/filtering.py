"""Write the SQL of a filter."""

import math
from datetime import datetime

from mixatlas.errors import ColumnError
from mixatlas.preparing.quoting import literal, quoted
from mixatlas.preparing.stage import TEXTS, Stage, select
from mixatlas.preparing.steps import Criterion, Filter

_SIGNS = {"at_least": ">=", "above": ">", "at_most": "<=", "below": "<"}
_MOST_DAYS = 100_000


def write_filter(step: Filter, stage: Stage) -> str:
    joint = "\n  AND " if step.match == "all" else "\n  OR "
    tests = joint.join(_test(condition, stage) for condition in step.conditions)
    return select(["*"], f"FROM {quoted(stage.table)}", f"WHERE {tests}")


def _test(condition: Criterion, stage: Stage) -> str:
    name, test, values = condition.column, condition.test, condition.values
    column = stage.column(name)
    if test in ("missing", "present"):
        return f"{column} IS {'NOT ' * (test == 'present')}NULL"
    if not values or (len(values) > 1 and test not in ("is", "is_not")):
        raise ColumnError(f"The condition on {name!r} needs {'just one' if values else 'a'} value.")
    if test == "contains":
        text = stage.column(name, TEXTS) + "::VARCHAR" * (stage.holds(name) == "booleans")
        return f"contains(lower({text}), lower({literal(values[0])}))"
    if test == "last_days":
        days = _number(values[0], name)
        if not (days.is_integer() and 0 < days <= _MOST_DAYS):
            raise ColumnError(f"{values[0]!r} is not a number of days.")
        return f"{column}::DATE > {stage.last_day(name)} - {days:.0f}"
    if test in _SIGNS and stage.kind(name) == "ordered":
        test, values = "is", _in_order(condition, stage.rules[name].values)
    if test in _SIGNS:
        stage.column(name, ["numeric", "date"])
    compared, written = _operands(column, values, name, stage)
    if test in _SIGNS:
        return f"{compared} {_SIGNS[test]} {written[0]}"
    if test == "is":
        return f"{compared} IN ({', '.join(written)})"
    return f"({compared} NOT IN ({', '.join(written)}) OR {column} IS NULL)"


def _operands(column: str, values: list[str], name: str, stage: Stage) -> tuple[str, list[str]]:
    """Write a column, and values of its type. A day without a time stands for the whole day."""
    if stage.kind(name) == "numeric":
        return column, [number_literal(_number(value, name)) for value in values]
    if stage.kind(name) != "date":
        return column, list(map(literal, values))
    moments = [_moment(value, name) for value in values]
    if any(":" in value for value in values):
        return column, [f"TIMESTAMPTZ '{moment.isoformat(' ')}'" for moment in moments]
    return f"{column}::DATE", [f"DATE '{moment.date()}'" for moment in moments]


def _in_order(condition: Criterion, order: tuple[str, ...]) -> list[str]:
    """List the ordered categories that pass a comparison. SQL would compare them as words."""
    value = condition.values[0]
    if value not in order:
        raise ColumnError(f"Column {condition.column!r} has no category {value!r}.")
    cut = order.index(value) + (condition.test in ("above", "at_most"))
    passing = order[cut:] if condition.test in ("at_least", "above") else order[:cut]
    if not passing:
        raise ColumnError(f"No category of {condition.column!r} is {condition.test} {value!r}.")
    return list(passing)


def number_literal(value: float) -> str:
    """Write a number so that DuckDB reads back the same double. It takes 0.1 for a decimal,
    whose conversion is exact only up to 15 digits."""
    text = repr(float(value)).removesuffix(".0")
    return text if len(text) <= 15 or "e" in text else f"{text}e0"


def _number(text: str, name: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ColumnError(f"The condition on {name!r} needs a number, such as 1250.5, not {text!r}.")


def _moment(text: str, name: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ColumnError(
            f"The condition on {name!r} needs a date, such as 2025-12-31, not {text!r}."
        ) from None

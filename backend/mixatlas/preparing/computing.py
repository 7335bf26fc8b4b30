"""Write the SQL of a computed column."""

from mixatlas.errors import ColumnError
from mixatlas.preparing.filtering import number_literal
from mixatlas.preparing.quoting import folded, quoted
from mixatlas.preparing.stage import NUMBER, Rules, Stage, free_names, select
from mixatlas.preparing.steps import Compute

_OF_DATES = {"year": "year", "month": "month", "weekday": "isodow"}
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*"}


def write_compute(step: Compute, stage: Stage, reserved: str) -> tuple[str, Rules]:
    """Return the SELECT, and the columns that it gives. None is given the ``reserved`` name."""
    if folded(step.name) in map(folded, stage.names.values()):
        raise ColumnError(f"There is a column {step.name!r} already. Choose another name.")
    (name,) = free_names([step.name], [*stage.names.values(), reserved])
    column = f"{_expression(step, stage)} AS {quoted(name)}"
    return select(["*", column], f"FROM {quoted(stage.table)}"), {**stage.rules, name: NUMBER}


def _expression(step: Compute, stage: Stage) -> str:
    operation, other = step.operation, step.other
    if operation in _OF_DATES:
        return f"{_OF_DATES[operation]}({stage.column(step.column, ['date'])})"
    first = stage.column(
        step.column, ["numeric", "date"] if operation == "subtract" else ["numeric"]
    )
    if operation == "log":
        return f"CASE WHEN {first} > 0 THEN ln({first}) END"
    kind = stage.kind(step.column)
    if isinstance(other, str):
        second = stage.column(other, [kind])
    elif other is None or kind == "date":
        wanted = "a second column of dates" if kind == "date" else "a second column, or a number"
        raise ColumnError(f"Choose {wanted}.")
    else:
        second = number_literal(other)
    if kind == "date":
        return f"date_diff('day', {second}, {first})"
    if operation == "divide":
        return f"{first} / nullif({second}, 0)"
    return f"{first} {_SIGNS[operation]} {second}"

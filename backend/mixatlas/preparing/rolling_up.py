"""Write the SQL of a roll-up."""

from collections.abc import Iterator

from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.preparing.quoting import literal, quoted
from mixatlas.preparing.stage import NUMBER, TEXTS, Rules, Stage, free_names, select
from mixatlas.preparing.steps import Measure, RollUp
from mixatlas.tables.reading import ColumnRule

MOST_SHARES = 100
_NAMES = {
    "count": "rows",
    "distinct": "{} count",
    "sum": "total {}",
    "mean": "mean {}",
    "median": "median {}",
    "min": "lowest {}",
    "max": "highest {}",
    "days_since_first": "days since first {}",
    "days_since_last": "days since last {}",
}

NewColumn = tuple[str, str, ColumnRule]
"""A name, the expression that gives the column, and its rule."""


def write_roll_up(step: RollUp, stage: Stage) -> tuple[str, Rules]:
    """Return the SELECT, and the columns that it gives."""
    key = stage.column(step.key)
    made = [column for measure in step.measures for column in _columns(measure, step, stage)]
    names = free_names((name for name, _, _ in made), beside=[step.key])
    conditions = [f"{key} IS NOT NULL"]
    if step.as_of:
        conditions.append(f"{_date(step, stage)}::DATE <= {_today(step, stage)}")
    if step.days:
        conditions.append(_within(step.days, step, stage))
    own_name = "" if key == quoted(step.key) else f" AS {quoted(free_names([step.key], ())[0])}"
    named = list(zip(names, made, strict=True))
    sql = select(
        [key + own_name, *(f"{column[1]} AS {quoted(name)}" for name, column in named)],
        f"FROM {quoted(stage.table)}",
        "WHERE " + "\n  AND ".join(conditions),
        "GROUP BY 1",
    )
    return sql, {step.key: stage.rules[step.key]} | {name: column[2] for name, column in named}


def _columns(measure: Measure, step: RollUp, stage: Stage) -> Iterator[NewColumn]:
    what, name = measure.what, measure.column
    only = f" FILTER ({_within(measure.days, step, stage)})" if measure.days else ""
    period = f", last {measure.days} days" if measure.days else ""
    if what.startswith("days_since"):
        name = name or step.date
    if name is None and what != "count":
        raise ColumnError(f"Choose a column for {what.replace('_', ' ')!r}.")
    if name is None:
        yield measure.name or f"rows{period}", f"count(*){only}", NUMBER
    elif what == "shares":
        column = stage.column(name, TEXTS)
        for value in _shared_values(measure, name, stage):
            share = f"avg(({column} = {literal(value)})::INT){only}"
            yield f"{measure.name or name} share: {value}{period}", share, NUMBER
    else:
        usual = f"rows with {name}" if what == "count" else _NAMES[what].format(name)
        expression = _expression(what, name, only, step, stage)
        rule = stage.rules[name] if what in ("min", "max") else NUMBER
        yield measure.name or usual + period, expression, rule


def _expression(what: str, name: str, only: str, step: RollUp, stage: Stage) -> str:
    if what in ("count", "distinct"):
        return f"count({'DISTINCT ' * (what == 'distinct')}{stage.column(name)}){only}"
    if what in ("min", "max"):
        return f"{what}({stage.column(name, ['numeric', 'date'])}){only}"
    if what.startswith("days_since"):
        end = f"{'min' if what.endswith('first') else 'max'}({stage.column(name, ['date'])}){only}"
        today = _today(step, stage) if step.date else stage.last_day(name)
        return f"date_diff('day', {end}, {today})"
    call = f"{'avg' if what == 'mean' else what}({stage.column(name, ['numeric'])}){only}"
    # Whoever bought nothing in the period has spent 0, not an unknown amount.
    return f"coalesce({call}, 0)" if what == "sum" and only else call


def _shared_values(measure: Measure, name: str, stage: Stage) -> list[str]:
    values = list(dict.fromkeys(measure.values or stage.rules[name].values))
    if not 0 < len(values) <= MOST_SHARES:
        raise ColumnError(
            f"Column {name!r} has too many values for each to get a share. "
            f"Choose up to {MOST_SHARES}."
        )
    return values


def _date(step: RollUp, stage: Stage) -> str:
    if step.date is None:
        raise MixatlasError("Choose the column of dates by which days are counted.")
    return stage.column(step.date, ["date"])


def _today(step: RollUp, stage: Stage) -> str:
    _date(step, stage)
    return f"DATE '{step.as_of.isoformat()}'" if step.as_of else stage.last_day(str(step.date))


def _within(days: int, step: RollUp, stage: Stage) -> str:
    return f"{_date(step, stage)}::DATE > {_today(step, stage)} - {days}"

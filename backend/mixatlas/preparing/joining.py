"""Write the SQL of a join."""

from dataclasses import dataclass

from mixatlas.errors import ColumnError
from mixatlas.preparing.quoting import folded, quoted
from mixatlas.preparing.stage import Rules, Stage, free_names, select
from mixatlas.preparing.steps import Join

_CASTS = {"numbers": "DOUBLE", "dates": "TIMESTAMP", "booleans": "BOOLEAN"}


@dataclass(frozen=True)
class Side:
    """One table of a join, and its key."""

    table: str
    """The table's name in SQL, unquoted."""
    key: str
    column: str
    """The key in SQL."""
    compared: str
    """What is compared with the other side's."""
    loosely: str
    """What would be compared if case and leading zeros were ignored."""


def sides_of(step: Join, left: Stage, right: Stage) -> tuple[Side, Side]:
    """Bring two keys to one type. Text that is compared with another type is read as that."""
    keys = [(left, step.key), (right, step.other_key or step.key)]
    for stage, key in keys:
        if key not in stage.rules:
            place = f" in {stage.table!r}" if stage is right else ""
            raise ColumnError(f"There is no column {key!r}{place}.")
    types = [stage.holds(key) for stage, key in keys]
    if "text" not in types and types[0] != types[1]:
        raise ColumnError(
            f"The keys cannot match: {step.key!r} holds {types[0]}, and {keys[1][1]!r} in "
            f"{right.table!r} holds {types[1]}."
        )

    def side(stage: Stage, key: str, own: str, other: str) -> Side:
        column = exact = loosely = f"{quoted(stage.table)}.{stage.column(key)}"
        if own == other == "text":
            loosely = f"ltrim(lower({column}), '0')"
        elif own == "text":
            exact = loosely = f"TRY_CAST({column} AS {_CASTS[other]})"
        return Side(stage.table, key, column, loosely if step.loose else exact, loosely)

    return side(*keys[0], *types), side(*keys[1], *reversed(types))


def write_join(step: Join, left: Stage, right: Stage, reserved: str) -> tuple[str, Rules]:
    """Return the SELECT, and the columns that it gives. None is given the ``reserved`` name."""
    own, other = sides_of(step, left, right)
    added = list(dict.fromkeys(step.columns or (name for name in right.rules if name != other.key)))
    if not added:
        raise ColumnError(f"{right.table!r} has no column to add besides its key.")
    taken = set(map(folded, left.names.values()))
    wanted = (f"{name} ({right.table})" if folded(name) in taken else name for name in added)
    names = dict(zip(added, free_names(wanted, [*taken, reserved]), strict=True))
    table = quoted(right.table)
    renamed = {
        name: f"{right.column(name)} AS {quoted(new)}"
        for name, new in names.items()
        if right.column(name) != quoted(new)
    }
    if step.columns:
        columns = [f"{table}.{renamed.get(name, right.column(name))}" for name in added]
    else:
        rename = f" RENAME ({', '.join(renamed.values())})" if renamed else ""
        columns = [f"{table}.* EXCLUDE ({right.column(other.key)}){rename}"]
    sql = select(
        [f"{quoted(left.table)}.*", *columns],
        f"FROM {quoted(left.table)}",
        f"{'LEFT ' * (step.unmatched == 'keep')}JOIN {table}",
        f"  ON {own.compared} = {other.compared}",
    )
    return sql, {**left.rules, **{new: right.rules[name] for name, new in names.items()}}

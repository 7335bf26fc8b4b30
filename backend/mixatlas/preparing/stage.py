"""The table between two steps, as the writer of their SQL knows it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from mixatlas.data.kinds import Kind
from mixatlas.errors import ColumnError
from mixatlas.preparing.quoting import folded, free_name, quoted, sql_names
from mixatlas.tables.reading import ColumnRule

Rules = Mapping[str, ColumnRule]
"""A table's columns in order, each with its kind and categories."""

NUMBER = ColumnRule(kind="numeric")
TEXTS: tuple[Kind, ...] = ("categorical", "ordered", "identifier", "text")
_HOLDS = {"numeric": "numbers", "date": "dates"}


def is_boolean(rule: ColumnRule) -> bool:
    """Tell whether a column is a BOOLEAN in SQL. Tables hold those as two categories."""
    return rule.kind == "categorical" and bool(rule.values) and {*rule.values} <= {"True", "False"}


@dataclass(frozen=True)
class Stage:
    """An input, or the result of a step."""

    table: str
    """Its name in SQL, unquoted."""
    rules: Rules
    names: Mapping[str, str]
    """Each column's name in SQL, unquoted."""

    @classmethod
    def of(cls, table: str, rules: Rules) -> "Stage":
        return cls(table, rules, sql_names(rules))

    def column(self, name: str, kinds: Collection[Kind] = ()) -> str:
        """Write a column's name. It must exist, and be of one of ``kinds`` if any are given."""
        if name not in self.rules:
            raise ColumnError(f"There is no column {name!r}.")
        if kinds and self.kind(name) not in kinds:
            wanted = " or ".join(dict.fromkeys(_HOLDS.get(kind, "text") for kind in kinds))
            raise ColumnError(f"Column {name!r} holds {self.holds(name)}, and this needs {wanted}.")
        return quoted(self.names[name])

    def kind(self, name: str) -> Kind:
        return self.rules[name].kind or "text"

    def holds(self, name: str) -> str:
        """Say which type a column has in SQL: "numbers", "dates", "booleans" or "text"."""
        return "booleans" if is_boolean(self.rules[name]) else _HOLDS.get(self.kind(name), "text")

    def last_day(self, name: str) -> str:
        """Write the latest day in a column of dates."""
        return f"(SELECT max({self.column(name, ['date'])})::DATE FROM {quoted(self.table)})"


def free_names(wanted: Iterable[str], beside: Iterable[str]) -> list[str]:
    """Name new columns, numbering any whose name another column has."""
    taken = set(map(folded, beside))
    names = []
    for name in wanted:
        names.append(free_name(name, taken))
        taken.add(folded(names[-1]))
    return names


def select(columns: Iterable[str], *clauses: str) -> str:
    """Lay out a SELECT, with a line for each column and clause."""
    items = list(columns)
    head = "SELECT *" if items == ["*"] else "SELECT\n  " + ",\n  ".join(items)
    return "\n".join([head, *filter(None, clauses)])

"""Trace the columns of a query's result back to those of its inputs.

SQL knows only numbers, dates and text. A column that passes through, renamed or not, gets the rest
back from where it came: its kind, its order of categories, its label and its unit.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mixatlas.preparing.quoting import folded
from mixatlas.preparing.syntax import Node, function_of, modifier, named_queries, type_of
from mixatlas.tables.reading import ColumnRule

_PICKS = {
    *("any_value", "arbitrary", "first", "last", "min", "max", "mode", "nullif"),
    *("arg_min", "arg_max", "argmin", "argmax", "min_by", "max_by"),
    *("first_value", "last_value", "lag", "lead"),
}
"""The functions that give one of the values of their first argument."""


@dataclass(frozen=True)
class Traced:
    """A column of an input, a subquery or the result."""

    name: str
    """Its name in SQL, or "" if DuckDB makes one up."""
    rule: ColumnRule | None = None
    """The rule of the input's column whose values it holds, or None if it is computed."""
    own_name: str | None = None
    """That column's name outside SQL, unless the query has renamed it."""


@dataclass(frozen=True)
class Relation:
    """The columns of a table or a query."""

    columns: Sequence[Traced] = ()
    is_grouped: bool = False
    """Whether its rows are groups, in an order that nothing in the SQL settles."""
    parts: Mapping[str, "Relation"] = field(default_factory=dict)
    """In a FROM clause, the tables by folded name."""

    def named(self) -> dict[str, Traced]:
        """Return the first column of each folded name."""
        return {folded(column.name): column for column in reversed(self.columns)}


Tables = Mapping[str, Relation]


def trace(query: Node, tables: Tables) -> Relation:
    """Describe a query's result before its ORDER BY, given the ``tables`` by folded name."""
    tables = dict(tables)
    for name, definition in named_queries(query):
        result = _subquery(definition["query_node"], tables)
        tables[folded(name)] = _renamed(result, definition["aliases"])
    if type_of(query) == "SET_OPERATION_NODE":
        return _united(query, [trace(child, tables) for child in query["children"]])
    if type_of(query) != "SELECT_NODE":
        return Relation()
    source = _source(query["from_table"], tables)
    scope = _Scope(source)
    columns = [column for item in query["select_list"] for column in scope.columns(item)]
    groups = query["group_expressions"] or query["aggregate_handling"] == "FORCE_AGGREGATES"
    return Relation(columns, bool(groups) or source.is_grouped)


def match(result: Relation, names: Sequence[str]) -> list[Traced]:
    """Return the traced column for each of the ``names`` that DuckDB gives the result."""
    if len(names) == len(result.columns) and all(
        folded(name).startswith(folded(column.name))  # A repeated name gets a suffix.
        for name, column in zip(names, result.columns, strict=True)
    ):
        return list(result.columns)
    named = result.named()
    return [named.get(folded(name), Traced(name)) for name in names]


def _subquery(query: Node, tables: Tables) -> Relation:
    result = trace(query, tables)
    return replace(result, is_grouped=False) if modifier(query, "ORDER") else result


def _renamed(relation: Relation, names: Sequence[str]) -> Relation:
    first = [Traced(name, old.rule) for name, old in zip(names, relation.columns, strict=False)]
    return replace(relation, columns=[*first, *relation.columns[len(first) :]])


def _united(query: Node, branches: list[Relation]) -> Relation:
    """A column of a UNION keeps its rule if it is of that kind in every branch that has it."""
    if query["setop_type"] == "UNION_BY_NAME":
        named = [branch.named() for branch in branches]
        names = dict.fromkeys(folded(each.name) for branch in branches for each in branch.columns)
        stacks = [[columns[name] for columns in named if name in columns] for name in names]
    else:
        stacks = list(map(list, zip(*(branch.columns for branch in branches), strict=False)))
    kinds = [{each.rule and each.rule.kind for each in stack} for stack in stacks]
    pairs = zip(stacks, kinds, strict=True)
    return Relation([stack[0] if len(own) == 1 else Traced(stack[0].name) for stack, own in pairs])


def _source(table: Node, tables: Tables) -> Relation:
    """Describe a FROM clause."""
    kind = type_of(table)
    if kind == "JOIN":
        left, right = _source(table["left"], tables), _source(table["right"], tables)
        is_natural = table["ref_type"] == "NATURAL"
        shared = left.named().keys() if is_natural else set(map(folded, table["using_columns"]))
        added = [column for column in right.columns if folded(column.name) not in shared]
        added = [] if table["join_type"] in ("SEMI", "ANTI") else added
        return Relation([*left.columns, *added], left.is_grouped, {**left.parts, **right.parts})
    if kind == "BASE_TABLE":
        found = tables.get(folded(table["table_name"]), Relation())
    elif kind == "SUBQUERY":
        found = _subquery(table["subquery"]["node"], tables)
    elif kind == "PIVOT":  # A pivot passes its other columns through, so they are traced by name.
        found = replace(_source(table["source"], tables), is_grouped=bool(table["aggregates"]))
    else:
        found = Relation()
    found = _renamed(found, table.get("column_name_alias", ()))
    return replace(found, parts={folded(table["alias"] or table.get("table_name", "")): found})


class _Scope:
    """What the expressions of one SELECT can refer to."""

    def __init__(self, source: Relation) -> None:
        self._tables = {"": source} | {name: part for name, part in source.parts.items() if name}
        self._named = {name: table.named() for name, table in self._tables.items()}

    def columns(self, item: Node) -> list[Traced]:
        """Return the columns that one item of the select list gives."""
        if type_of(item) == "STAR":
            return self._star(item)
        found = self._passed(item)
        if item["alias"] or type_of(item) != "COLUMN_REF":
            return [Traced(item["alias"], found.rule)]
        return [found]

    def _star(self, star: Node) -> list[Traced]:
        table = self._tables.get(folded(star["relation_name"]), Relation())
        left_out = set(map(folded, star["exclude_list"]))
        owned = [
            self._find([key["table"], key["column"]]) for key in star["qualified_exclude_list"]
        ]
        new_names = {folded(each["key"]["column"]): each["value"] for each in star["rename_list"]}
        new_values = {folded(each["key"]): each["value"] for each in star["replace_list"]}
        columns = []
        for column in table.columns:
            name = folded(column.name)
            if name in new_values:
                columns.append(replace(column, rule=self._passed(new_values[name]).rule))
            elif name in new_names:
                columns.append(Traced(new_names[name], column.rule))
            elif name not in left_out and not any(column is other for other in owned):
                columns.append(column)
        return columns

    def _passed(self, expression: Node) -> Traced:
        """Return the column whose values an expression passes on, if it does."""
        if type_of(expression) == "COLUMN_REF":
            return self._find(expression["column_names"])
        if type_of(expression) == "OPERATOR_COALESCE":
            return self._passed(expression["children"][0])
        if function_of(expression) in _PICKS and expression["arguments"]:
            return self._passed(expression["arguments"][0]["expression"])
        return Traced("")

    def _find(self, path: Sequence[str]) -> Traced:
        table = folded(path[-2]) if len(path) > 1 else ""
        return self._named.get(table, {}).get(folded(path[-1]), Traced(path[-1]))

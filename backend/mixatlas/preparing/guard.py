"""Refuse a query that reads anything but its inputs.

The database itself is shut off from files and hosts (see sandbox.py). This second check gives the
reason in plain words, and also keeps a query from DuckDB's own catalog and settings, which name
folders and repeat parts of the environment.
"""

import re
from collections.abc import Collection, Set

from mixatlas._core.wording import some_names
from mixatlas.errors import MixatlasError
from mixatlas.preparing.quoting import folded
from mixatlas.preparing.syntax import (
    ONE_SELECT,
    Node,
    children,
    function_of,
    named_queries,
    type_of,
)

_QUERIES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
_INWARD = re.compile(
    r"current_setting|get(env|variable|_block_size)|json_\w*serialize\w*|pg_\w+|sleep\w*|write_log"
)
"""The functions that look at DuckDB itself, run SQL that is given as text, or only wait."""


def check_reads_only(query: Node, aliases: Collection[str]) -> None:
    """Raise a MixatlasError unless ``query`` only selects, and only from the ``aliases``."""

    def refuse(what: str) -> MixatlasError:
        inputs = some_names(list(aliases))
        return MixatlasError(f"The SQL can read only its inputs ({inputs}), and not {what}.")

    def visit(node: Node, tables: Set[str]) -> None:
        kind = type_of(node)
        if "cte_map" in node:
            if kind not in _QUERIES:  # WITH can hold a COPY or a DELETE.
                raise MixatlasError(ONE_SELECT)
            for name, definition in named_queries(node):
                visit(definition, tables)
                tables = {*tables, folded(name)}
        elif kind == "SHOW_REF":
            raise MixatlasError(ONE_SELECT)
        elif kind == "BASE_TABLE":
            path = node["qualified_name"]["path"]
            if len(path) > 1 or folded(path[0]) not in tables:
                raise refuse(repr(".".join(path)))
        elif kind == "TABLE_FUNCTION" and function_of(node["function"]) not in _TABLE_FUNCTIONS:
            raise refuse(f"{function_of(node['function'])}()")
        elif _INWARD.fullmatch(function_of(node)):
            raise refuse(f"{function_of(node)}()")
        for child in children(node):
            if kind == "RECURSIVE_CTE_NODE" and child is node["right"]:
                visit(child, {*tables, folded(node["cte_name"])})
            elif child is not node.get("cte_map"):
                visit(child, tables)

    visit(query, set(map(folded, aliases)))

"""A query as the tree into which DuckDB's own parser turns it."""

import json
from collections.abc import Iterator
from typing import Any

from mixatlas.errors import MixatlasError
from mixatlas.preparing.sandbox import Database

Node = dict[str, Any]

ONE_SELECT = "The SQL must be one SELECT, which may begin with WITH."


def parse(database: Database, sql: str) -> Node:
    """Return the tree of one SELECT, without running it or looking anything up."""
    if "\0" in sql:
        raise MixatlasError("The SQL holds a NUL character.")
    tree = json.loads(database.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0])
    if tree["error"] and tree["error_type"] == "parser":
        line = sql.encode()[: int(tree.get("position", 0))].count(b"\n") + 1
        raise MixatlasError(f"The SQL cannot be read on line {line}: {tree['error_message']}.")
    if tree["error"] or len(tree["statements"]) != 1:
        advice = " A PIVOT must list its values with IN." if "pivot" in sql.lower() else ""
        raise MixatlasError(ONE_SELECT + advice)
    return tree["statements"][0]["node"]


def unparse(database: Database, query: Node) -> str:
    tree = json.dumps({"error": False, "statements": [{"node": query}]})
    return database.execute("SELECT json_deserialize_sql(?)", [tree]).fetchall()[0][0]


def children(tree: Any) -> Iterator[Node]:
    """Yield the nodes directly below a node, or in a list."""
    for value in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(value, dict):
            yield value
        elif isinstance(value, list):
            yield from children(value)


def walk(tree: Node) -> Iterator[Node]:
    """Yield a node and all below it."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += children(node)


def type_of(node: Node) -> str:
    """Return a node's type, such as "BASE_TABLE", or "" if it has none."""
    return node["type"] if isinstance(node.get("type"), str) else ""


def function_of(node: Node) -> str:
    """Return the name of the function that a node calls, or "" if it calls none."""
    return node.get("function_name", "").lower()


def named_queries(query: Node) -> list[tuple[str, Node]]:
    """Return the entries of a query's WITH clause, in order."""
    return [(entry["key"], entry["value"]) for entry in query["cte_map"]["map"]]


def modifier(query: Node, kind: str) -> Node | None:
    """Return a query's "ORDER", "LIMIT" or "DISTINCT" clause, if it has one."""
    return next((each for each in query["modifiers"] if each["type"] == f"{kind}_MODIFIER"), None)

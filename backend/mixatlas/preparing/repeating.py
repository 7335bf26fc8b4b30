"""Make a query give the same rows, in the same order, each time that it meets the same inputs.

On one thread DuckDB does so by itself. On several, groups come out in any order, "first" may be
any row, and sums differ in their last bits. So a query gets several threads only if it is a plain
roll-up of many rows. Groups are always sorted and sums always rounded, so that neither the number
of rows nor that of cores shows in the result.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mixatlas.preparing.quoting import folded
from mixatlas.preparing.sandbox import Database
from mixatlas.preparing.syntax import Node, function_of, modifier, parse, type_of, walk

LONG_ROWS = 1_000_000
"""Fewer rows are rolled up on one thread in a fraction of a second."""
DIGITS = 12
_MOST_SORTED = 200
"""A result with more columns is not sorted by all of them, and so stays on one thread."""
_SUMS = {"sum", "avg", "mean", "stddev", "stddev_samp", "stddev_pop", "var_samp", "var_pop"}
_ORDERLESS = {
    *_SUMS,
    "count",
    "count_star",
    "count_if",
    "min",
    "max",
    "median",
    "bool_and",
    "bool_or",
}
_VARYING = """
    SELECT DISTINCT function_name FROM duckdb_functions()
    WHERE function_type = 'aggregate' OR stability = 'VOLATILE'
"""


def has_sums(query: Node) -> bool:
    return any(function_of(node) in _SUMS for node in walk(query))


def sort_groups(database: Database, query: Node, sums: Sequence[bool]) -> bool:
    """Make a query order its rows by their columns wherever its ORDER BY leaves them tied.

    ``sums`` tells which columns may hold sums of fractions; those count last. Return whether the
    query was changed.
    """
    order = modifier(query, "ORDER")
    if len(sums) > _MOST_SORTED or (order and any(type_of(node) == "STAR" for node in walk(order))):
        return False
    places = ", ".join(str(place + 1) for place in np.argsort(sums, kind="stable"))
    (by_all,) = parse(database, f"SELECT 1 ORDER BY {places}")["modifiers"]
    if order:
        order["orders"] += by_all["orders"]
    else:
        query["modifiers"].insert(int(modifier(query, "DISTINCT") is not None), by_all)
    return True


def suits_threads(
    database: Database, query: Node, names: Sequence[str], sums: Sequence[bool]
) -> bool:
    """Tell whether a query's sorted result is the same whatever the order of its input rows.

    ``names`` are its result's columns, and ``sums`` tells which of them may hold sums of fractions.
    """
    exact = {(folded(name),) for name, is_sum in zip(names, sums, strict=True) if not is_sum}
    places = {str(place) for place, is_sum in enumerate(sums, 1) if not is_sum}
    for term in (modifier(query, "ORDER") or {}).get("orders", ()):
        by = term["expression"]
        is_exact = tuple(map(folded, by.get("column_names", ()))) in exact
        if not is_exact and by.get("literal", {}).get("text") not in places:
            return False
    varying = {name for (name,) in database.execute(_VARYING).fetchall()} - _ORDERLESS
    return not any(
        node.get("class") == "WINDOW"
        or type_of(node).startswith("LIMIT")
        or node.get("distinct_on_targets")
        or node.get("sample")
        or node.get("ref_type") in ("POSITIONAL", "ASOF")
        or function_of(node) in varying
        for node in walk(query)
    )


def rounded(sums: pa.Array) -> pa.Array:
    """Round away the digits of sums that depend on the order in which their terms were added.

    A sum whose terms cancel, as a purchase and its refund do, is all such digits. So none is
    rounded more finely than a usual sum of its column.

    Examples
    --------
    >>> rounded(pa.array([0.1 + 0.2, 0.1 + 0.2 - 0.3, 19.99])).to_pylist()
    [0.3, 0.0, 19.99]
    """
    values = sums.to_numpy(zero_copy_only=False)
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    if not sizes.any():
        return sums
    sizes = np.maximum(sizes, np.quantile(sizes[sizes > 0], 0.75))
    scales = 10.0 ** np.clip(DIGITS - 1 - np.floor(np.log10(sizes)), 0, 300)
    return pa.array(np.rint(values * scales) / scales + 0.0, from_pandas=True)

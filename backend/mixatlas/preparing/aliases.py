"""Show tables to DuckDB under their aliases, without loading a long one."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.preparing.lineage import Relation, Traced
from mixatlas.preparing.quoting import folded, literal, quoted, sql_names
from mixatlas.preparing.sandbox import Database
from mixatlas.preparing.stage import Rules, is_boolean
from mixatlas.preparing.syntax import Node, walk
from mixatlas.tables import ColumnRule, Table


def rules_of(table: Table) -> Rules:
    """Return the rule of each of a table's columns, even if it was wrapped and not read."""
    if table.reading:
        return {name: table.reading.columns[name] for name in table.kinds}
    dtypes = table.take(slice(0)).frame.dtypes
    return {
        name: ColumnRule(kind=kind, values=tuple(map(str, getattr(dtypes[name], "categories", ()))))
        for name, kind in table.kinds.items()
    }


def relation_of(rules: Rules) -> Relation:
    names = sql_names(rules).items()
    return Relation(
        [Traced(own, rules[name], None if "\0" in name else name) for name, own in names]
    )


def show(
    database: Database, alias: str, table: Table, rules: Rules, query: Node, stem: Path
) -> None:
    """Make ``table`` a view named ``alias``. Any files that this takes are named after ``stem``."""
    names = sql_names(table.kinds)
    booleans = {names[name] for name, rule in rules.items() if is_boolean(rule)}
    if not table.is_long:
        rows = pa.concat_tables(_batches(table, names))
        types = [
            each.with_type(pa.bool_()) if each.name in booleans else each for each in rows.schema
        ]
        database.register(alias, rows.cast(pa.schema(types)) if booleans else rows)
        return
    is_plain = all(name == own for name, own in names.items())
    if is_plain and (files := table.plain_files()):
        paths = [Path(f"{stem}-{at}.parquet") for at in range(len(files))]
        for file, path in zip(files, paths, strict=True):
            file.copy_to(path)
    else:
        names = _mentioned(names, query)
        paths = [_spooled(_batches(table, names), Path(f"{stem}.parquet"))]
    columns = (
        f"{quoted(own)}::BOOLEAN AS {quoted(own)}" if own in booleans else quoted(own)
        for own in names.values()
    )
    database.execute(
        f"CREATE VIEW {quoted(alias)} AS SELECT {', '.join(columns)} "
        f"FROM read_parquet([{', '.join(literal(str(path)) for path in paths)}], "
        "union_by_name = true, hive_partitioning = false)"
    )


def _mentioned(names: dict[str, str], query: Node) -> dict[str, str]:
    """Return the columns that a query can reach: those that it names, unless it has a star."""
    used: set[str] = set()
    for node in walk(query):
        if node.get("class") in ("STAR", "POSITIONAL_REFERENCE") or (
            node.get("ref_type") == "NATURAL" or node.get("column_name_alias") or "pivots" in node
        ):
            return names
        used.update(map(folded, [*node.get("column_names", ()), *node.get("using_columns", ())]))
    return {name: own for name, own in names.items() if folded(own) in used} or names


def _batches(table: Table, names: dict[str, str]) -> Iterator[pa.Table]:
    for batch in table.batches(list(names)):
        frame = batch.frame
        # Taken as one block, the numbers of a wide table spare a Series for each column.
        floats = frame.select_dtypes("float64")
        block = dict(zip(floats, np.ascontiguousarray(floats.to_numpy().T), strict=True))
        arrays = [_array(block[name] if name in block else frame[name]) for name in names]
        yield pa.table(arrays, list(names.values()))


def _array(column: pd.Series | np.ndarray) -> pa.Array:
    array = pa.array(column, from_pandas=True)
    return array.cast(pa.large_string()) if pa.types.is_dictionary(array.type) else array


def _spooled(batches: Iterator[pa.Table], path: Path) -> Path:
    first = next(batches)
    with pq.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)
    return path

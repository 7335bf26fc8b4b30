"""Run steps or a SELECT over some tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from mixatlas._core.compute import n_threads
from mixatlas.errors import MixatlasError
from mixatlas.options.reading import Limits
from mixatlas.preparing import repeating
from mixatlas.preparing.aliases import relation_of, rules_of, show
from mixatlas.preparing.guard import check_reads_only
from mixatlas.preparing.lineage import match, trace
from mixatlas.preparing.matching import check_step
from mixatlas.preparing.outputs import Outputs
from mixatlas.preparing.quoting import folded
from mixatlas.preparing.sandbox import explaining, locked_database, scratch_folder
from mixatlas.preparing.steps import Step
from mixatlas.preparing.syntax import parse, unparse, walk
from mixatlas.preparing.writing import Script, check_aliases, write_script
from mixatlas.tables import Finding, Reading, Table, read_table
from mixatlas.tables.accept import as_table
from mixatlas.tables.limits import check_bytes, check_shape

_BATCH_ROWS = 2**17
_BATCH_CELLS = 2**23
_DEFAULT_LIMITS = Limits()


@dataclass(frozen=True)
class Result:
    """A query's rows on their way, and what is known of them."""

    sql: str
    names: list[str]
    batches: Iterator[pa.RecordBatch]
    """It raises a MixatlasError at the first batch past a limit, or at the end if there is none."""
    like: Reading
    """How to read the rows, so that columns keep the meaning that they had in the inputs."""
    findings: list[Finding]
    """What the steps matched and left out."""


def prepare(
    inputs: Mapping[str, Any],
    steps: Sequence[Step] | str,
    *,
    limits: Limits = _DEFAULT_LIMITS,
    memory_bytes: int | None = None,
) -> Table:
    """Make a table from others, by steps or by one SELECT in DuckDB's dialect.

    A column that passes through keeps its kind, order of categories, label and unit. The same
    inputs give the same rows in the same order. SQL can read the inputs and nothing else.

    Parameters
    ----------
    inputs
        Tables or frames, by the name that they have in the steps or the SQL.
    steps
        :class:`Join`, :class:`RollUp`, :class:`Filter` and :class:`Compute` steps, which start from
        the first input. Or the text of a query.
    limits
        The largest result that is accepted.
    memory_bytes
        What DuckDB may use before it turns to the disk; by default, most of the machine's.

    Raises
    ------
    MixatlasError
        The steps or the SQL do not fit the inputs, a join would multiply rows or matches none, or
        the result is empty or past a limit.

    Examples
    --------
    >>> import pandas as pd
    >>> sales = pd.DataFrame({"zip": ["02100", "00100", "02100"], "amount": [5, 7, 1]})
    >>> query = "SELECT zip, sum(amount) AS spend FROM sales GROUP BY zip"
    >>> prepare({"sales": sales}, query).frame
         zip  spend
    0  00100      7
    1  02100      6
    """
    tables = {alias: as_table(table) for alias, table in inputs.items()}
    with running(tables, steps, limits, memory_bytes) as result:
        rows = pa.Table.from_batches(result.batches)
    table = read_table(rows, like=result.like, limits=limits)
    return replace(table, findings=[*result.findings, *table.findings])


@contextmanager
def running(
    inputs: Mapping[str, Table],
    steps: Sequence[Step] | str,
    limits: Limits,
    memory_bytes: int | None,
) -> Iterator[Result]:
    """Start what :func:`prepare` does, and lend the result for as long as the block lasts."""
    check_aliases(list(inputs))
    rules = {alias: rules_of(table) for alias, table in inputs.items()}
    script = Script(steps) if isinstance(steps, str) else write_script(rules, steps)
    with scratch_folder() as folder, locked_database(folder, memory_bytes) as database:
        with explaining():
            query = parse(database, script.sql)
            check_reads_only(query, inputs)
            named = {folded(node["table_name"]) for node in walk(query) if "table_name" in node}
            used = {alias: table for alias, table in inputs.items() if folded(alias) in named}
            for at, (alias, table) in enumerate(used.items()):
                show(database, alias, table, rules[alias], query, folder / str(at))

            rows = database.sql(script.sql)
            check_shape(0, len(rows.columns), limits)
            traced = trace(query, {folded(alias): relation_of(rules[alias]) for alias in used})
            outputs = Outputs.of(rows, match(traced, rows.columns), traced.is_grouped, query)
            is_long = sum(table.n_rows for table in used.values()) >= repeating.LONG_ROWS
            shares = is_long and repeating.suits_threads(
                database, query, rows.columns, outputs.sums
            )
            is_sorted = traced.is_grouped and repeating.sort_groups(database, query, outputs.sums)
            if is_sorted:
                rows = database.sql(unparse(database, query))
            if is_sorted and shares:
                database.execute(f"SET threads = {n_threads()}")

            findings = [found for check in script.checks for found in check_step(database, check)]
            size = max(1, min(_BATCH_ROWS, _BATCH_CELLS // len(outputs.names)))
            reader = rows.to_arrow_reader(size)
        with reader:
            batches = _checked(reader, outputs, limits)
            yield Result(script.sql, outputs.names, batches, outputs.like, findings)


def _checked(
    reader: pa.RecordBatchReader, outputs: Outputs, limits: Limits
) -> Iterator[pa.RecordBatch]:
    n_rows = size = 0
    with explaining():
        for batch in reader:
            n_rows, size = n_rows + batch.num_rows, size + batch.nbytes
            check_shape(n_rows, batch.num_columns, limits)
            check_bytes(size, limits.unpacked_bytes, "The result is")
            yield outputs.finish(batch)
    if not n_rows:
        raise MixatlasError("The result has no rows.")

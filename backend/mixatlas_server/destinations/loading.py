"""Send rows to a table by the fastest way that its driver has.

For Postgres and MySQL, Arrow spells whole columns at once, so no cell becomes a Python object.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from pyarrow import csv

_STATEMENT_BYTES = 2**19
"""Half of the smallest ``max_allowed_packet`` that a MySQL server has had by default."""
_PART_ROWS = 4096


def load(connection: sa.Connection, table: sa.Table, batches: Iterable[pa.RecordBatch]) -> int:
    """Add rows in the connection's transaction, and return how many. Columns go by position."""
    send = _SENDERS.get(connection.dialect.driver, _insert)
    n_rows = 0
    for batch in filter(len, batches):
        columns = [_storable(column) for column in batch.columns]
        send(connection, table, pa.record_batch(columns, table.columns.keys()))
        n_rows += len(batch)
    return n_rows


def _storable(column: pa.Array) -> pa.Array:
    """Postgres refuses NUL in text, and MySQL refuses NaN and infinity."""
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz and "UTC"), safe=False)
    if _is_text(column):
        return pc.replace_substring(column, "\0", "\ufffd")
    return column


def _is_text(column: pa.Array) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def _target(connection: sa.Connection, table: sa.Table) -> str:
    """Return "table (a, b)", quoted, for a statement that goes to the driver with no parameters."""
    preparer = connection.dialect.identifier_preparer
    names = ", ".join(preparer.format_column(column) for column in table.columns)
    # SQLAlchemy doubles each %, for the driver's formatting of parameters to undo.
    return f"{preparer.format_table(table)} ({names})" % ()


def _copy(connection: sa.Connection, table: sa.Table, batch: pa.RecordBatch) -> None:
    statement = f"COPY {_target(connection, table)} FROM STDIN (FORMAT csv, ENCODING 'UTF8')"
    with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
        for part in pa.table(batch).to_batches(_PART_ROWS):
            lines = pa.BufferOutputStream()
            csv.write_csv(part, lines, csv.WriteOptions(include_header=False))
            copy.write(memoryview(lines.getvalue()))


def _insert_literals(connection: sa.Connection, table: sa.Table, batch: pa.RecordBatch) -> None:
    """LOAD DATA LOCAL would be faster still, but lets the server ask for any file of ours."""
    start = f"INSERT INTO {_target(connection, table)} VALUES (".encode()
    # The database inserts one part while a thread writes the SQL of the next.
    with closing(connection.connection.cursor()) as cursor, ThreadPoolExecutor(1) as pool:
        for runs in pool.map(_values, pa.table(batch).to_batches(_PART_ROWS)):
            for values in runs:
                cursor.execute(start + values + b")")


def _literals(column: pa.Array) -> pa.Array:
    is_text, is_time = _is_text(column), pa.types.is_temporal(column.type)
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("us"))  # In UTC, as the session is.
    texts = column.cast(pa.string())
    if is_text:
        texts = pc.replace_substring(pc.replace_substring(texts, "\\", "\\\\"), "'", "''")
    return pc.binary_join_element_wise("'", texts, "'", "") if is_text or is_time else texts


def _values(part: pa.RecordBatch) -> list[bytes]:
    """Spell rows as "1,'a'),(2,'b'", in runs that each fit a statement."""
    rows = pc.binary_join_element_wise(
        *map(_literals, part.columns), ",", null_handling="replace", null_replacement="NULL"
    )
    statements = np.cumsum(pc.binary_length(rows).to_numpy() + 3) // _STATEMENT_BYTES
    edges = np.r_[0, np.flatnonzero(np.diff(statements)) + 1, len(rows)]
    runs = pc.binary_join(pa.ListArray.from_arrays(edges, rows), "),(")
    return runs.cast(pa.binary()).to_pylist()


def _insert(connection: sa.Connection, table: sa.Table, batch: pa.RecordBatch) -> None:
    for part in pa.table(batch).to_batches(_PART_ROWS):
        connection.execute(table.insert(), part.to_pylist())


_SENDERS = {"psycopg": _copy, "pymysql": _insert_literals}

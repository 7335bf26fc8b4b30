"""One engine a process, on SQLite or Postgres.

Both behave as READ COMMITTED: SQLite's driver opens a transaction only at the first write. From
then until the commit it holds SQLite's only write lock, so write last and commit soon.
"""

import json
import sqlite3
from functools import cache, partial
from typing import Any

from sqlalchemy import Engine, Select, create_engine, event, make_url
from sqlalchemy.orm import Session

from mixatlas_server.settings import settings

_KEPT_CONNECTIONS, _MOST_CONNECTIONS = 16, 40
"""A running request holds one connection, and may briefly take another, as to read a blob."""


@cache
def engine() -> Engine:
    url = make_url(settings().database_url)
    create = partial(
        create_engine,
        pool_size=_KEPT_CONNECTIONS,
        max_overflow=_MOST_CONNECTIONS - _KEPT_CONNECTIONS,
        json_serializer=partial(json.dumps, allow_nan=False),  # SQLite alone would take NaN.
        hide_parameters=True,  # Users' data stays out of the logs.
    )
    if url.get_backend_name() != "sqlite":
        url = url.set(drivername="postgresql+psycopg")
        options = {"connect_timeout": 3, "client_encoding": "utf8"}
        shared = create(url, pool_use_lifo=True, pool_pre_ping=True, connect_args=options)
        event.listen(shared, "connect", _prepare_postgres, insert=True)
        event.listen(shared, "before_cursor_execute", _choose_format)
        return shared
    settings().data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    embedded = create(url, connect_args={"timeout": 30})
    event.listen(embedded, "connect", _prepare_sqlite)
    return embedded


def _prepare_postgres(connection: Any, _record: Any) -> None:
    """Prepare no statements behind a pooler, which may run each transaction in another process.

    A pooler such as PgBouncer shows itself by greeting clients with a process id of its own making.
    """
    if connection.execute("SELECT pg_backend_pid()").fetchone()[0] != connection.info.backend_pid:
        connection.prepare_threshold = None
    else:  # Compiling a query with many subqueries, as a deletion's, takes far longer than it runs.
        connection.execute("SET jit = off")
    connection.commit()


def _choose_format(_connection: Any, cursor: Any, *details: Any) -> None:
    """Honour the execution option ``binary``. As text, Postgres sends bytes in hexadecimal."""
    _statement, _parameters, context, _many = details
    if context is not None and context.execution_options.get("binary"):
        cursor.format = type(cursor.format).BINARY


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # Keep the write-ahead log at about 4 MiB, so that the space reserved for a full disk can hold
    # it.
    connection.execute("PRAGMA wal_autocheckpoint = 256")
    connection.execute(f"PRAGMA journal_size_limit = {2**22}")


def new_session(*, transactions: bool = True) -> Session:
    """Open a session that writes only on ``flush`` or ``commit``, never as a side effect.

    Reading needs no ``transactions``, and is spared two round trips without them.
    """
    bind = engine() if transactions else without_transactions(engine())
    return Session(bind, autoflush=False, expire_on_commit=False)


@cache
def without_transactions(base: Engine) -> Engine:
    return base.execution_options(isolation_level="AUTOCOMMIT")


def unlocked(rows: Select[*tuple[Any, ...]]) -> Select[*tuple[Any, ...]]:
    """Return a subquery that locks those of ``rows`` that nobody else has, and so never waits."""
    return rows.with_for_update(skip_locked=True).correlate(None)

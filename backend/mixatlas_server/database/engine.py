"""One engine a process, on SQLite or Postgres.

Both behave as READ COMMITTED: SQLite's driver opens a transaction only at the first write. From
then until the commit it holds SQLite's only write lock, so write last and commit soon.
"""

import json
import sqlite3
from functools import cache, partial
from typing import Any

from sqlalchemy import Engine, create_engine, event, make_url
from sqlalchemy.orm import Session

from mixatlas_server.settings import settings

MAX_SESSIONS = 16
"""How many requests use the database at once. Each may open one more connection, for a blob."""


@cache
def engine() -> Engine:
    url = make_url(settings().database_url)
    create = partial(
        create_engine,
        pool_size=MAX_SESSIONS,
        max_overflow=MAX_SESSIONS + 8,
        json_serializer=partial(json.dumps, allow_nan=False),  # SQLite alone would take NaN.
        hide_parameters=True,  # Users' data stays out of the logs.
    )
    if url.get_backend_name() != "sqlite":
        url = url.set(drivername="postgresql+psycopg")
        return create(url, pool_pre_ping=True, connect_args={"connect_timeout": 3})
    settings().data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    embedded = create(url, connect_args={"timeout": 30})
    event.listen(embedded, "connect", _prepare_sqlite)
    return embedded


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute(f"PRAGMA journal_size_limit = {2**24}")


def new_session(*, transactions: bool = True) -> Session:
    """Open a session that writes only on ``flush`` or ``commit``, never as a side effect.

    Reading needs no ``transactions``, and is spared two round trips without them.
    """
    bind = engine() if transactions else without_transactions(engine())
    return Session(bind, autoflush=False, expire_on_commit=False)


@cache
def without_transactions(base: Engine) -> Engine:
    return base.execution_options(isolation_level="AUTOCOMMIT")

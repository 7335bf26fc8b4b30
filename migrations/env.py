"""Run migrations on the database that the settings name, in one transaction, one run at a time."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection, TypeDecorator

from mixatlas_server.database.engine import engine
from mixatlas_server.database.models import metadata

_POSTGRES_LOCK = 0x6D6978


def _begin_alone(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")
        return
    connection.exec_driver_sql("PRAGMA page_size = 16384")  # Blobs are stored a third faster.
    connection.exec_driver_sql("PRAGMA auto_vacuum = FULL")  # Deleting gives the space back.
    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    # SQLite alters a table by copying and dropping it, which must not cascade.
    connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _plain_type(kind: str, item: Any, _context: Any) -> str | Literal[False]:
    """Name the underlying type, so that migrations import nothing that may later change."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{type(item.impl).__name__}()"
    return False


with engine().connect() as connection:
    _begin_alone(connection)
    context.configure(
        connection, target_metadata=metadata, render_as_batch=True, render_item=_plain_type
    )
    context.run_migrations()
    connection.commit()
    connection.invalidate()  # Keep a connection without foreign keys out of the pool.

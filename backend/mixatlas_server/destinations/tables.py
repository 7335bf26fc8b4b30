"""Replace the rows of a database table, in one transaction.

The table is made once and then kept, so that its views, grants and indexes stay. Its rows are
deleted, not truncated: readers are then never blocked, and see the old rows until the commit.
"""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.schema import CreateColumn
from sqlalchemy.types import TypeEngine

from mixatlas_server.destinations.consignment import Consignment, DestinationError, Owner
from mixatlas_server.destinations.loading import load

LOCK_SECONDS = 60
_MOST_NAME_BYTES = 63  # Postgres would cut a longer name, and MySQL refuses one over 64.
_COMMENT = "A Mixatlas schedule replaces these rows, as long as this comment has its mark: {}"


def split_name(name: str) -> tuple[str | None, str]:
    """Return the schema, if ``name`` is like "analytics.segments", and the table."""
    parts = name.split(".", 1)
    if any(_fitted(part) != part or not part for part in parts):
        raise DestinationError(
            f"“{name}” cannot name a table. Write “table” or “schema.table”, each part of up to "
            f"{_MOST_NAME_BYTES} bytes, without emoji, control characters or a space at its end."
        )
    return (parts[0] if len(parts) > 1 else None), parts[-1]


def check_table(connection: sa.Connection, name: str, owner: Owner) -> str | None:
    """Refuse a table that is not ``owner``'s to replace. Return its comment; None if it is new."""
    if not connection.dialect.supports_comments:
        raise DestinationError(
            f"Mixatlas marks its tables with a comment, which {connection.dialect.name} lacks."
        )
    schema, table = split_name(name)
    inspector = sa.inspect(connection)
    if not inspector.has_table(table, schema):
        return None
    comment = inspector.get_table_comment(table, schema)["text"]
    owner.check(comment, f"The table “{name}”")
    if _is_mysql(connection):
        options = inspector.get_table_options(table, schema)
        if (engine := options[f"{connection.dialect.name}_engine"]) != "InnoDB":
            raise DestinationError(f"“{name}” must be an InnoDB table: {engine} cannot roll back.")
    return comment


def replace_rows(connection: sa.Connection, name: str, rows: Consignment) -> None:
    """Make ``rows`` the table's only ones, and commit. After a failure the old rows are there."""
    _set_up_session(connection)
    table = _table(connection, name, rows)
    comment = check_table(connection, name, rows.owner)
    # MySQL commits at each change of a table's definition, so those come before any of its rows.
    if comment is None:
        table.create(connection)
    else:
        _lock_out_writers(connection, table)
        _add_columns(connection, table, name)
        if rows.owner.mark not in comment:
            connection.execute(sa.schema.SetTableComment(table))
    connection.execute(table.delete())
    n_rows = load(connection, table, rows.batches)
    if connection.scalar(sa.select(sa.func.count()).select_from(table)) != n_rows:
        raise DestinationError(f"Something else changed the rows of “{name}” as they were written.")
    rows.confirm()  # A later writer waits for our locks, so it cannot commit before we do.
    connection.commit()


def _is_mysql(connection: sa.Connection) -> bool:
    return connection.dialect.name in ("mysql", "mariadb")


def _set_up_session(connection: sa.Connection) -> None:
    """Wait only so long for a lock, and have a value that does not fit refused, not cut."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
    elif _is_mysql(connection):
        connection.exec_driver_sql("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        connection.exec_driver_sql(
            "SET NAMES utf8mb4, autocommit = 0, time_zone = '+00:00', "
            "sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', "
            f"lock_wait_timeout = {LOCK_SECONDS}, innodb_lock_wait_timeout = {LOCK_SECONDS}"
        )


def _lock_out_writers(connection: sa.Connection, table: sa.Table) -> None:
    """In Postgres a DELETE would miss the rows that another writer has yet to commit."""
    if connection.dialect.name == "postgresql":
        name = connection.dialect.identifier_preparer.format_table(table)
        connection.exec_driver_sql(f"LOCK TABLE {name} IN SHARE ROW EXCLUSIVE MODE")


def _table(connection: sa.Connection, name: str, rows: Consignment) -> sa.Table:
    schema, table = split_name(name)
    options: dict[str, Any] = {}
    if _is_mysql(connection):
        options[f"{connection.dialect.name}_engine"] = "InnoDB"
        # Name the character set only if needed: naming it changes the collation too, and joins need
        # the database's own.
        if connection.exec_driver_sql("SELECT @@character_set_database").scalar() != "utf8mb4":
            options[f"{connection.dialect.name}_charset"] = "utf8mb4"
    columns = (
        sa.Column(column, _sql_type(kind), key=f"column_{at}")
        for at, (column, kind) in enumerate(
            zip(_column_names(rows.schema.names), rows.schema.types, strict=True)
        )
    )
    comment = _COMMENT.format(rows.owner.mark)
    return sa.Table(table, sa.MetaData(), *columns, schema=schema, comment=comment, **options)


def _sql_type(kind: pa.DataType) -> TypeEngine:
    if pa.types.is_boolean(kind):
        return sa.Boolean()
    if pa.types.is_integer(kind):
        return sa.BigInteger()
    if pa.types.is_floating(kind):
        return sa.Double()
    if pa.types.is_date(kind):
        return sa.Date()
    if pa.types.is_timestamp(kind):
        moment = sa.DateTime(timezone=kind.tz is not None)
        return moment.with_variant(mysql.DATETIME(fsp=6), "mysql", "mariadb")
    return sa.UnicodeText().with_variant(mysql.MEDIUMTEXT(), "mysql", "mariadb")


def _add_columns(connection: sa.Connection, table: sa.Table, name: str) -> None:
    """Add what the table lacks, such as a new class's share. Columns that are left over stay."""
    found = sa.inspect(connection).get_columns(table.name, table.schema)
    fold = str.casefold if _is_mysql(connection) else str
    # MySQL's dialect reflects a name with its escapes left in, but a query gives it as it is.
    none = sa.select(sa.text("*")).select_from(table).where(sa.false())
    names = connection.execute(none).keys()
    present = {fold(own): column["type"] for own, column in zip(names, found, strict=True)}
    for column in table.columns:
        if (held := present.get(fold(column.name))) is not None and not _fits(column.type, held):
            raise DestinationError(
                f"The column “{column.name}” of “{name}” is {held}, but its values are now "
                f"{column.type}. Change its type, or drop the table to have it made anew."
            )
    quoted = connection.dialect.identifier_preparer.format_table(table)
    for column in table.columns:
        if fold(column.name) not in present:
            definition = CreateColumn(column).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {quoted} ADD {definition}")


def _fits(values: TypeEngine, column: TypeEngine) -> bool:
    """Tell whether a column keeps such values. One of numbers would silently turn "007" into 7."""
    if isinstance(column, sa.Integer):
        return isinstance(values, sa.Integer | sa.Boolean)
    return not (isinstance(values, sa.String) and isinstance(column, sa.Numeric | sa.Float))


def _column_names(names: list[str]) -> Iterator[str]:
    """Keep each name that every database takes. Others end in a hash, the same in every run."""
    taken = set()
    for name in names:
        if _fitted(name) != name or name.casefold() in taken or not name:
            name = f"{_fitted(name, spare=7)}_{sha256(name.encode()).hexdigest()[:6]}"
        taken.add(name.casefold())
        yield name


def _fitted(name: str, spare: int = 0) -> str:
    allowed = "".join(char for char in name if char.isprintable() and char <= "\uffff")
    return allowed.encode()[: _MOST_NAME_BYTES - spare].decode(errors="ignore").rstrip()

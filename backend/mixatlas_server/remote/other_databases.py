"""Any other database for which SQLAlchemy has a dialect, and whose driver is installed."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from sqlalchemy import URL, Connection
from sqlalchemy.exc import NoSuchModuleError

from mixatlas.errors import MixatlasError
from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas_server.remote.database import Batches, Database, Query, check_names
from mixatlas_server.remote.urls import LOCAL, require_host

_CELLS_A_BATCH = 500_000
_IN_FILES = re.compile("sqlite|duckdb|libsql|^access$|excel|csv|shillelagh|chdb")
_LOCAL_OPTION = re.compile(
    r"file|path|dir|socket|wallet|config|cert$|key$|_ca$|keytab|odbc_connect|dsn|plugin|host"
    r"|trusted|integrated|authenticat",
    re.IGNORECASE,
)
"""Options with which drivers read files, or sign in as the machine that they run on."""
_LOCAL_VALUE = re.compile(r"^([/\\.~]|[a-z]:[/\\]|file:)|[;{}]", re.IGNORECASE)
_READ_ONLY = {"sqlite": "PRAGMA query_only = ON"} | dict.fromkeys(
    ("cockroachdb", "hana", "oracle", "redshift", "vertica"), "SET TRANSACTION READ ONLY"
)
"""The other dialects have no such statement. Their transaction is never committed."""


class OtherDatabase(Database):
    """``may_be_local`` is for the command line, whose user may read their own files."""

    refuses_second_statements = False

    def __init__(self, url: URL, *, may_be_local: bool = False) -> None:
        values = [value for values in url.normalized_query.values() for value in values]
        if not may_be_local:
            require_host(url)
            if (
                _IN_FILES.search(url.get_backend_name())
                or any(map(_LOCAL_OPTION.search, url.query))
                or any(map(_LOCAL_VALUE.search, [url.database or "", *values]))
            ):
                raise MixatlasError(LOCAL)
            if not url.username:
                raise MixatlasError("The URL must name a user, so that none is assumed.")
        try:
            url.get_dialect().import_dbapi()
        except (NoSuchModuleError, ImportError, ValueError):
            raise MixatlasError(
                f"No driver for {url.drivername}:// is installed. Install its SQLAlchemy dialect "
                "beside Mixatlas, for the API and every worker."
            ) from None
        # Some dialects take a token as the user's name, or among the options.
        super().__init__(
            url, URL.create(url.drivername, None, None, url.host, url.port, url.database)
        )
        self.secrets += [*values, *([] if url.password else [url.username or ""])]

    def _fetch(self, connection: Connection, sql: str, query: Query) -> Batches:
        cursor = connection.connection.cursor()
        if read_only := _READ_ONLY.get(connection.dialect.name):
            cursor.execute(read_only)
        # Some databases need no semicolon between statements, but none takes two as a subquery.
        cursor.execute(f"SELECT * FROM (\n{sql}\n) checked WHERE 1 = 0")
        cursor.fetchall()
        cursor.execute(self._narrowed(sql, query))
        names = [column[0] for column in cursor.description or ()]
        check_names(names)
        # These drivers declare no column types, so rows wait in a file until all their values have
        # shown the types.
        schemas, n_rows = [], 0
        with tempfile.TemporaryFile() as spool:
            for columns in _row_batches(cursor, query):
                batch = pa.record_batch([*map(_array, columns)], names)
                with pa.ipc.new_stream(spool, batch.schema) as stream:
                    stream.write_batch(batch)
                schemas.append(batch.schema)
                n_rows += batch.num_rows
                check_shape(n_rows, len(names), query.limits)
                check_bytes(spool.tell(), query.limits.unpacked_bytes, "The result is")
            schema = pa.schema(map(_widest, *schemas))
            spool.seek(0)
            for _ in schemas:
                (batch,) = pa.ipc.open_stream(spool)
                yield batch.cast(schema)


def _row_batches(cursor: Any, query: Query) -> Iterator[list[Sequence[Any]]]:
    """Yield a cursor's rows as lists of columns, of which only the first can be empty."""
    width = len(cursor.description)
    size = query.first_rows or max(1, _CELLS_A_BATCH // width)
    yield list(zip(*cursor.fetchmany(size), strict=True)) or [()] * width
    while not query.first_rows and (rows := cursor.fetchmany(size)):
        yield list(zip(*rows, strict=True))


def _array(cells: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(cells)
    except (
        pa.ArrowException,
        OverflowError,
    ):  # Values of several types, or of one unknown to Arrow.
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _widest(*fields: pa.Field) -> pa.Field:
    try:
        schemas = [pa.schema([field]) for field in fields]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0)
    except pa.ArrowException:
        return fields[0].with_type(pa.string())

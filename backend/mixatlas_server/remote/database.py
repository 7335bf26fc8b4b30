"""A database that is read by queries. Each kind fetches rows in the way that is fastest for it."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, ClassVar

import pyarrow as pa
from sqlalchemy import (
    URL,
    ClauseElement,
    Connection,
    NullPool,
    column,
    create_engine,
    inspect,
    literal_column,
    select,
    table,
)

from mixatlas._core.records import Record
from mixatlas._core.wording import some_names
from mixatlas.errors import MixatlasError
from mixatlas.options.reading import Limits
from mixatlas_server.remote.base import Remote
from mixatlas_server.remote.deadline import within
from mixatlas_server.remote.statements import one_query

Batches = Generator[pa.RecordBatch, None, None]
Mark = int | float | Decimal | date

OWN_TABLES = ("blob_chunks", "dataset_versions", "heartbeats")
"""A database that has all of these is Mixatlas's own, or a copy, whatever its URL calls it."""
_CATALOGUES = {"information_schema", "mysql", "performance_schema", "sys"}


class OwnDatabase(MixatlasError):
    def __init__(self) -> None:
        super().__init__("This database holds Mixatlas’s own tables, so no connection may name it.")


class RemoteTable(Record):
    name: str
    """With its schema, unless it is in the default one."""
    query: str
    """The query that reads it whole."""


@dataclass(frozen=True)
class Query:
    sql: str
    seconds: float
    limits: Limits
    since: tuple[str, Mark] | None = None
    """A column and a value: only the rows that reach it, or have no value there, are wanted."""
    first_rows: int | None = None
    """How many rows are wanted, if not all."""


class Database(Remote):
    kind = "database"
    refuses_second_statements: ClassVar[bool] = True

    def __init__(self, url: URL, shown: URL, **connect_args: Any) -> None:
        self.address = shown.render_as_string()
        self.secrets = [url.password or ""]
        with self.explaining():
            self._engine = create_engine(url, poolclass=NullPool, connect_args=connect_args)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Open a connection that may write. No transaction has begun on it."""
        with self.explaining(), self._engine.connect() as connection:
            if self._is_own(connection):
                raise OwnDatabase
            connection.rollback()
            yield connection

    def test(self) -> str:
        with self.connect() as connection:
            version = ".".join(map(str, (connection.dialect.server_version_info or ())[:2]))
            return f"Connected to {self._product(connection)} {version}".rstrip() + "."

    def tables(self) -> list[RemoteTable]:
        """List the tables and views, those of the default schema first."""
        with self.connect() as connection:
            found = sorted(self._tables(connection), key=lambda pair: (pair[0] or "", pair[1]))
        everything: Any = select(literal_column("*"))
        return [
            RemoteTable(
                name=f"{schema}.{name}" if schema else name,
                query=self._sql(everything.select_from(table(name, schema=schema))).replace(
                    " \n", " ", 1
                ),
            )
            for schema, name in found
        ]

    def fetch(self, query: Query) -> Batches:
        """Yield a query's rows in batches of one schema. If it has none, one batch is empty."""
        sql = one_query(query.sql, strictly=not self.refuses_second_statements)

        def batches() -> Batches:
            with self.connect() as connection:
                try:
                    yield from self._fetch(connection, sql, query)
                finally:
                    # Closing the connection ends the transaction, even mid-result or if the host is
                    # gone.
                    connection.invalidate()

        return within(query.seconds, batches())

    @abstractmethod
    def _fetch(self, connection: Connection, sql: str, query: Query) -> Batches:
        """Run ``sql``, narrowed as ``query`` says, in a read-only transaction."""

    def _narrowed(self, sql: str, query: Query) -> str:
        """Return the SQL that selects only the rows which ``query.since`` asks for."""
        if not query.since:
            return sql
        name, mark = query.since
        watermark: Any = column(name)
        condition = self._sql((watermark >= mark) | watermark.is_(None))
        return f"SELECT * FROM (\n{sql}\n) fetched WHERE {condition}"

    def _sql(self, clause: ClauseElement) -> str:
        """Write SQL that will be sent without parameters, and so needs no doubled % signs."""
        dialect = self._engine.dialect
        sql = str(clause.compile(dialect=dialect, compile_kwargs={"literal_binds": True}))
        return sql.replace("%%", "%") if dialect.paramstyle in ("format", "pyformat") else sql

    def _is_own(self, connection: Connection) -> bool:
        return all(map(inspect(connection).has_table, OWN_TABLES))

    def _product(self, connection: Connection) -> str:
        return connection.dialect.name

    def _tables(self, connection: Connection) -> Iterator[tuple[str | None, str]]:
        inspector = inspect(connection)
        for schema in set(inspector.get_schema_names()) - _CATALOGUES:
            for name in inspector.get_table_names(schema) + inspector.get_view_names(schema):
                yield (None if schema == inspector.default_schema_name else schema), name


def check_names(names: Sequence[str]) -> None:
    if not names:
        raise MixatlasError("The query gives no columns.")
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise MixatlasError(
            f"The query gives more than one column named {some_names(twice)}. Leave one out, or "
            "rename it with AS."
        )

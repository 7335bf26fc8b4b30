"""Postgres. Rows come by COPY and are parsed by Arrow, so no cell becomes a Python object."""

import math
import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from sqlalchemy import URL, Connection

from mixatlas.errors import MixatlasError
from mixatlas_server.remote.base import CONNECT_SECONDS
from mixatlas_server.remote.database import OWN_TABLES, Batches, Database, Query, check_names
from mixatlas_server.remote.urls import LOCAL, options_of, require_host

_OPTIONS = {
    *("application_name", "channel_binding", "connect_timeout", "options", "password"),
    *("sslmode", "sslnegotiation", "sslrootcert", "target_session_attrs", "user"),
}
_SETTINGS = (
    "SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {milliseconds}; "
    "SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3"
)
_BYTES_A_BATCH = 16 * 2**20
# libpq's words for one attempt to connect: the address, the cause, and perhaps an indented hint.
_ATTEMPT = re.compile(r"connection to server at .*? failed: (?:FATAL: +)?(.*)(?:\n\t(.*))?")

_FINITE = "CASE WHEN isfinite({0}) THEN {0} END"
# By Postgres's name for a type: its Arrow type, and the expression that Arrow can parse as that.
_TYPES: dict[str, tuple[pa.DataType, str]] = {
    "bool": (pa.bool_(), "{0}"),
    **dict.fromkeys(("int2", "int4", "int8", "oid"), (pa.int64(), "{0}")),
    "float4": (pa.float32(), "{0}"),
    "float8": (pa.float64(), "{0}"),
    "money": (pa.float64(), "{0}::numeric"),
    "date": (pa.date32(), _FINITE),
    "timestamp": (pa.timestamp("us"), _FINITE),
    "timestamptz": (pa.timestamp("us", "UTC"), f"{_FINITE} AT TIME ZONE 'UTC'"),
    "time": (pa.time64("us"), "{0} + interval '0'"),  # Adding an interval turns 24:00 into 00:00.
    "interval": (pa.duration("us"), "(extract(epoch FROM {0}) * 1000000)::int8"),
    "bpchar": (pa.string(), "{0}::text"),  # Without the spaces that pad it.
}
_TABLES = """
    SELECT nullif(nspname, current_schema()), relname
    FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
      AND nspname <> 'information_schema' AND left(nspname, 3) <> 'pg_'
      AND has_schema_privilege(relnamespace, 'USAGE')
      AND has_any_column_privilege(pg_class.oid, 'SELECT')
"""


class Postgres(Database):
    def __init__(self, url: URL) -> None:
        host, options = require_host(url), options_of(url, _OPTIONS)
        if options.get("sslrootcert", "system") != "system":
            raise MixatlasError(f"{LOCAL} Only sslrootcert=system is allowed.")
        user, password = options.pop("user", url.username), options.pop("password", url.password)
        if not user:
            raise MixatlasError("The URL must name a user: postgresql://user:password@host/name.")
        shown = URL.create("postgresql", user, None, host, url.port, url.database)
        # libpq takes whatever is left out from the environment and the home folder, where the
        # password of Mixatlas's own database may be.
        explicit = {
            "password": password or "",
            "passfile": f"{os.devnull}/none",
            "hostaddr": "",
            "options": "",
            "sslcertmode": "disable",
            "gssencmode": "disable",
            "require_auth": "!gss,!sspi",
            "application_name": "Mixatlas",
            "client_encoding": "utf8",
            "connect_timeout": CONNECT_SECONDS,
            "keepalives_idle": 60,
            "prepare_threshold": None,  # A pooler may run each transaction in another process.
        }
        whole = URL.create(
            "postgresql+psycopg", user, password, host, url.port or 5432, url.database or user
        )
        super().__init__(whole, shown, **explicit | options)

    def cause_of(self, error: BaseException) -> str:
        if isinstance(error, psycopg.Error) and error.diag.message_primary:
            return ". ".join(filter(None, [error.diag.message_primary, error.diag.message_hint]))
        parts = (part for attempt in _ATTEMPT.findall(str(error)) for part in attempt if part)
        return ". ".join(dict.fromkeys(parts)) or super().cause_of(error)

    def _is_own(self, connection: Connection) -> bool:
        # This catalogue shows every schema to every user.
        found = "SELECT count(DISTINCT relname) FROM pg_catalog.pg_class WHERE relname = ANY(%s)"
        return connection.exec_driver_sql(found, (list(OWN_TABLES),)).scalar() == len(OWN_TABLES)

    def _product(self, connection: Connection) -> str:
        return "PostgreSQL"

    def _tables(self, connection: Connection) -> Iterator[Any]:
        return iter(connection.exec_driver_sql(_TABLES).all())

    def _fetch(self, connection: Connection, sql: str, query: Query) -> Batches:
        driver: Any = connection.connection.driver_connection
        # The database's timeout is slightly longer than ours, so that the user gets our message.
        driver.execute(_SETTINGS.format(milliseconds=math.ceil(1000 * query.seconds) + 200))
        # A cursor accepts exactly one query, so SQL that passes here cannot break out of the
        # brackets below.
        with driver.cursor("described") as described:
            columns = described.execute(sql).description or []
            names, plans = [column.name for column in columns], [*map(_plan, columns)]
        check_names(names)
        aliases = [f"c{at}" for at in range(len(names))]
        cells = (cell.format(alias) for alias, (_, cell) in zip(aliases, plans, strict=True))
        copy = (
            f"COPY (SELECT {', '.join(cells)} FROM (\n{self._narrowed(sql, query)}\n) "
            f"renamed({', '.join(aliases)}) LIMIT {query.first_rows or 'ALL'}) "
            "TO STDOUT (FORMAT csv)"
        )
        types = {name: type_ for name, (type_, _) in zip(names, plans, strict=True)}
        with closing(_copied(driver, copy)) as texts:
            for text in texts:
                yield _parsed(text, types)


def _plan(column: psycopg.Column) -> tuple[pa.DataType | None, str]:
    """Return a column's Arrow type, or None for numbers of any length, and how to select it."""
    known = psycopg.postgres.types.get(column.type_code)
    name = known.name if known and known.oid == column.type_code else "array or enum"
    if name != "numeric":
        return _TYPES.get(name, (pa.string(), "{0}"))
    precision, scale = column.precision or 0, column.scale or 0
    if 0 <= scale <= precision and 0 < precision <= 38:
        return pa.decimal128(precision, scale), "nullif({0}, 'NaN')"
    return None, "{0}"


def _copied(driver: psycopg.Connection[Any], statement: str) -> Generator[bytearray, None, None]:
    """Run a COPY, and yield whole lines, many at a time."""
    lines = bytearray()
    with driver.cursor().copy(statement.encode()) as copy:
        for line in copy:
            if len(lines) > _BYTES_A_BATCH:
                yield lines
                lines = bytearray()
            lines += line
    yield lines


def _as_written(type_: pa.DataType | None) -> pa.DataType:
    """Zoned times come in UTC with no offset, and numbers of any length are first looked at."""
    return pa.timestamp("us") if getattr(type_, "tz", None) else type_ or pa.string()


def _parsed(lines: bytearray, types: dict[str, pa.DataType | None]) -> pa.RecordBatch:
    schema = pa.schema({name: type_ or pa.float64() for name, type_ in types.items()})
    if not lines:
        return pa.RecordBatch.from_pylist([], schema)
    table = pyarrow.csv.read_csv(
        # Arrow would drop a byte-order mark at the very start, so the first line is a spare one.
        pa.py_buffer(b"\n" + lines),
        pyarrow.csv.ReadOptions(
            column_names=list(types), skip_rows=1, block_size=len(lines) + 2, use_threads=False
        ),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types={name: _as_written(type_) for name, type_ in types.items()},
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    for name in (name for name, type_ in types.items() if type_ is None):
        if pc.any(pc.match_substring_regex(table[name], r"^-?\d{16,}$")).as_py():
            raise MixatlasError(
                f"Column {name!r} has whole numbers of over 15 digits, which would be rounded. "
                "Cast it to text, or to float8 if that does no harm."
            )
    return table.cast(schema).combine_chunks().to_batches()[0]

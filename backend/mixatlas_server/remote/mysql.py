"""MySQL and MariaDB. Cells arrive as text, and Arrow converts a column at a time."""

import math
import ssl
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pymysql
from pymysql.constants import FIELD_TYPE, FLAG
from pymysql.converters import convert_timedelta
from sqlalchemy import URL, Connection

from mixatlas.errors import MixatlasError
from mixatlas_server.remote.base import CONNECT_SECONDS
from mixatlas_server.remote.database import Batches, Database, Query, check_names
from mixatlas_server.remote.mysql_cursor import ColumnCursor
from mixatlas_server.remote.urls import options_of, require_host

_OPTIONS = {"charset", "password", "sslmode", "user"}
_SSL_MODES = ("disable", "prefer", "require", "verify-full")
_BINARY = 63
"""The number of the character set that stands for bytes."""
_INTEGERS = {
    getattr(FIELD_TYPE, name) for name in ("TINY", "SHORT", "INT24", "LONG", "LONGLONG", "YEAR")
}
_STRINGS = {
    getattr(FIELD_TYPE, name)
    for name in (
        "STRING",
        "VAR_STRING",
        "TINY_BLOB",
        "BLOB",
        "MEDIUM_BLOB",
        "LONG_BLOB",
        "GEOMETRY",
    )
}
_TYPES = {
    FIELD_TYPE.FLOAT: pa.float64(),
    FIELD_TYPE.DOUBLE: pa.float64(),
    FIELD_TYPE.DATE: pa.date32(),
    FIELD_TYPE.DATETIME: pa.timestamp("us"),
    FIELD_TYPE.TIMESTAMP: pa.timestamp("us", "UTC"),
    FIELD_TYPE.TIME: pa.duration("us"),
}
_TABLES = """
    SELECT nullif(table_schema, coalesce(database(), '')), table_name FROM information_schema.tables
    WHERE table_schema = coalesce(database(), table_schema)
      AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
"""


class MySql(Database):
    def __init__(self, url: URL) -> None:
        host, options = require_host(url), options_of(url, _OPTIONS)
        user, password = options.get("user", url.username), options.get("password", url.password)
        if not user:
            raise MixatlasError("The URL must name a user: mysql://user:password@host/name.")
        super().__init__(
            URL.create("mysql+pymysql", user, password, host, url.port, url.database),
            URL.create(url.get_backend_name(), user, None, host, url.port, url.database),
            password=(password or "").encode(),  # PyMySQL would encode a str as Latin-1.
            charset="utf8mb4",
            local_infile=False,
            connect_timeout=CONNECT_SECONDS,
            **_encryption(options.get("sslmode", "prefer")),
        )

    def cause_of(self, error: BaseException) -> str:
        is_coded = isinstance(error, pymysql.MySQLError) and len(error.args) > 1 and error.args[1]
        return str(error.args[1]) if is_coded else super().cause_of(error)

    def _product(self, connection: Connection) -> str:
        return "MariaDB" if getattr(connection.dialect, "is_mariadb", False) else "MySQL"

    def _tables(self, connection: Connection) -> Iterator[Any]:
        return iter(connection.exec_driver_sql(_TABLES).all())

    def _fetch(self, connection: Connection, sql: str, query: Query) -> Batches:
        seconds = query.seconds + 0.2  # The database stops just after Mixatlas has given up.
        if self._product(connection) == "MariaDB":
            timeout = f"max_statement_time = {seconds}"
        else:
            timeout = f"max_execution_time = {math.ceil(1000 * seconds)}"
        rows = query.first_rows or "DEFAULT"
        if query.since and isinstance(mark := query.since[1], datetime):
            query = replace(query, since=(query.since[0], mark.replace(tzinfo=None)))
        cursor = connection.connection.cursor(ColumnCursor)
        try:
            cursor.execute(f"SET time_zone = '+00:00', {timeout}, sql_select_limit = {rows}")
            cursor.execute("SET SESSION TRANSACTION READ ONLY")
            cursor.execute("START TRANSACTION READ ONLY")
            # A read-only transaction allows INTO OUTFILE, but a subquery does not.
            cursor.execute(f"SELECT 1 FROM (\n{sql}\n) checked LIMIT 0")
            cursor.fetchall()
            cursor.execute(self._narrowed(sql, query))
            fields = cursor.fields
            names = [field.name for field in fields]
            check_names(names)
            for columns in cursor.batches(query.first_rows):
                yield pa.record_batch([*map(_array, fields, columns)], names)
        finally:
            cursor.abandon()


def _encryption(mode: str) -> dict[str, Any]:
    if mode not in _SSL_MODES:
        raise MixatlasError(f"The option sslmode must be one of {', '.join(_SSL_MODES)}.")
    if mode in ("disable", "prefer"):
        return {"ssl_disabled": mode == "disable"}
    context = ssl.create_default_context()
    if mode == "require":
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return {"ssl": context}


def _type_of(field: Any) -> pa.DataType:
    code = field.type_code
    if code in (FIELD_TYPE.TINY, FIELD_TYPE.BIT) and field.length == 1:
        return pa.bool_()
    if code in _INTEGERS and field.flags & FLAG.ZEROFILL and code != FIELD_TYPE.YEAR:
        return pa.string()
    if code == FIELD_TYPE.BIT or (code == FIELD_TYPE.LONGLONG and field.flags & FLAG.UNSIGNED):
        return pa.uint64()
    if code in _INTEGERS:
        return pa.int64()
    if code in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
        is_short = field.length <= 38
        return pa.decimal128(38, field.scale) if is_short else pa.decimal256(76, field.scale)
    return _TYPES.get(code, pa.string())


def _array(field: Any, cells: pa.Array) -> pa.Array:
    """Convert a column from the bytes that the server sent."""
    type_ = _type_of(field)
    if field.type_code == FIELD_TYPE.BIT:
        return _each(int.from_bytes, cells, pa.uint64()).cast(type_)
    if field.type_code == FIELD_TYPE.TIME:
        return _each(convert_timedelta, cells, type_)
    if field.type_code in _STRINGS and field.charsetnr == _BINARY:
        return _each(bytes.hex, cells, type_)
    texts = cells.cast(pa.string())
    if type_ == pa.bool_() and not set(texts.unique().to_pylist()) <= {"0", "1", None}:
        raise MixatlasError(
            f"Column {field.name!r} is a TINYINT(1), MySQL’s boolean, but holds other numbers than "
            "0 and 1. Select it with + 0 to read it as a number."
        )
    if pa.types.is_temporal(type_):  # A month or day of 00 stands for an unknown date.
        texts = pc.if_else(pc.match_substring(texts, "-00"), None, texts)
    return texts.cast(pa.timestamp("us") if pa.types.is_timestamp(type_) else type_).cast(type_)


def _each(convert: Callable[[bytes], object], cells: pa.Array, type_: pa.DataType) -> pa.Array:
    return pa.array([None if cell is None else convert(cell) for cell in cells.to_pylist()], type_)

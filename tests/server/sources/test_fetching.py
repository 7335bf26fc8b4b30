"""Queries against real databases, with no Mixatlas server."""

import socket
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from sqlalchemy import make_url

from mixatlas.errors import MixatlasError
from mixatlas.options.reading import Limits
from mixatlas_server.remote import mysql_cursor, open_url, other_databases, postgres
from mixatlas_server.remote.database import Query
from mixatlas_server.remote.other_databases import OtherDatabase
from mixatlas_server.remote.statements import main_table
from tests.live import closed_port, run_sql, wait_until


def fetch(source, sql, seconds=60, **options):
    source = open_url(source) if isinstance(source, str) else source
    return pa.Table.from_batches(list(source.fetch(Query(sql, seconds, Limits(), **options))))


def check_cells(url, cells):
    """Store each value in a column of its type, with a row of NULLs below, and fetch them."""
    columns = ", ".join(f"c{at} {type_} NULL" for at, (type_, _, _) in enumerate(cells))
    rows = f"({', '.join(sql for _, sql, _ in cells)}), ({', '.join(['NULL'] * len(cells))})"
    zone = ["SET time_zone = '+02:00'"] if url.startswith("mysql") else []
    run_sql(url, *zone, f"CREATE TABLE cells ({columns})", f"INSERT INTO cells VALUES {rows}")
    found = fetch(url, "SELECT * FROM cells").to_pydict().values()
    assert [(value, type(value), null) for value, null in found] == [
        (value, type(value), None) for _, _, value in cells
    ]


COMMON = [
    ("decimal(12, 2)", "1234567890.10", Decimal("1234567890.10")),
    ("decimal(20, 0)", "12345678901234567891", Decimal("12345678901234567891")),
    ("boolean", "false", False),
    ("bigint", "9007199254740993", 9007199254740993),
    ("double precision", "0.30000000000000004", 0.30000000000000004),
    ("varchar(9)", "'00420'", "00420"),
    ("char(5)", "'ab'", "ab"),
    ("text", "''", ""),
    ("text", "'NULL, \"é😀\"\r\n'", 'NULL, "é😀"\r\n'),
    ("date", "'2024-02-29'", date(2024, 2, 29)),
]


def test_postgres_types(postgres):
    url = postgres.new_database()
    name = make_url(url).database
    run_sql(url, f"ALTER DATABASE {name} SET TimeZone = 'Asia/Kolkata'")
    run_sql(url, f"ALTER DATABASE {name} SET DateStyle = German", "CREATE TYPE size AS ENUM ('S')")
    cells = [
        ("text", "'\ufeffmark'", "\ufeffmark"),
        *COMMON,
        (
            "timestamptz",
            "'2024-03-31 01:30:00.5+02'",
            datetime(2024, 3, 30, 23, 30, 0, 500000, UTC),
        ),
        ("timestamptz", "'1900-01-01 00:00+00'", datetime(1900, 1, 1, tzinfo=UTC)),
        ("timestamp", "'infinity'", None),
        ("numeric", "1.5", 1.5),
        ("numeric(5, 2)", "'NaN'", None),
        ("money", "12.5", 12.5),
        ("interval", "'1 day 2 seconds'", timedelta(1, 2)),
        ("time", "'24:00'", time(0)),
        ("int[]", "'{1,2}'", "{1,2}"),
        ("jsonb", "'{\"a\": 1}'", '{"a": 1}'),
        ("size", "'S'", "S"),
    ]
    check_cells(url, cells)
    assert fetch(url, "SELECT NULL::int AS a UNION ALL SELECT 1").to_pydict() == {"a": [None, 1]}
    with pytest.raises(MixatlasError, match="'id' has whole numbers of over 15 digits"):
        fetch(url, "SELECT 12345678901234567891 AS id")


def test_mariadb_types(mariadb):
    url = mariadb.new_database()
    cells = [
        *COMMON,
        ("timestamp", "'2024-03-31 01:30:00'", datetime(2024, 3, 30, 23, 30, tzinfo=UTC)),
        ("datetime(3)", "'2024-03-31 01:30:00.5'", datetime(2024, 3, 31, 1, 30, 0, 500000)),
        ("date", "'0000-00-00'", None),
        ("int(5) zerofill", "42", "00042"),
        ("bigint unsigned", "18446744073709551615", 2**64 - 1),
        ("bit(1)", "1", True),
        ("time", "'-25:00:01'", -timedelta(hours=25, seconds=1)),
        ("year", "2024", 2024),
        ("varbinary(2)", "x'00ff'", "00ff"),
        ("enum('S')", "'S'", "S"),
        *[("mediumtext", f"repeat('x', {n})", "x" * n) for n in (250, 251, 300, 70_000)],
        ("json", "'{}'", "{}"),
    ]
    check_cells(url, cells)
    with pytest.raises(MixatlasError, match="more than 1 row"):  # After many rows were sent.
        fetch(url, "SELECT (SELECT seq FROM seq_1_to_2 WHERE t.seq > 5000) FROM seq_1_to_9999 t")
    run_sql(url, "CREATE TABLE stars (n tinyint(1))", "INSERT INTO stars VALUES (1), (5)")
    with pytest.raises(MixatlasError, match="other numbers than 0 and 1"):
        fetch(url, "SELECT n FROM stars")
    assert fetch(url, "SELECT n + 0 AS n FROM stars")["n"].to_pylist() == [1, 5]


def test_a_query_arrives_as_typed(database_url):
    quote = "`" if database_url.startswith("mysql") else '"'
    sql = f"-- a; b\nSELECT '100% :name %s %(x)s ; -- ?' AS a, 7 % 4 AS {quote}b%:c{quote}"
    expected = {"a": ["100% :name %s %(x)s ; -- ?"], "b%:c": [3]}
    for end in ("", ";", " ; -- that's all\n", " -- done"):
        assert fetch(database_url, sql + end).to_pydict() == expected
    assert fetch(database_url, sql, since=("b%:c", 3)).to_pydict() == expected
    assert fetch(database_url, sql, since=("b%:c", 4)).to_pydict() == {"a": [], "b%:c": []}
    with pytest.raises(MixatlasError, match=r"(?i)column name.* 'a'"):
        fetch(database_url, "SELECT 1 AS a, 2 AS a")


def test_a_query_only_reads(database_url, mariadb):
    run_sql(database_url, "CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)")
    file = mariadb.folder / "written.txt"
    if database_url.startswith("mysql"):
        function = "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END"
    else:
        function = "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'"
    run_sql(database_url, function)
    for sql in (
        "DELETE FROM t",
        "DROP TABLE t",
        "SELECT 1; COMMIT; DELETE FROM t",
        "SELECT wipe()",
        "WITH gone AS (DELETE FROM t RETURNING n) SELECT * FROM gone",
        "SELECT * INTO other FROM t",
        f"SELECT * FROM t INTO OUTFILE '{file}'",
        "SELECT 1) a, (SELECT 2",
        f"LOAD DATA LOCAL INFILE '{__file__}' INTO TABLE t",
        " ; ",
    ):
        with pytest.raises(MixatlasError):
            fetch(database_url, sql)
    assert run_sql(database_url, "SELECT * FROM t") == [(1,)]
    assert [table.name for table in open_url(database_url).tables()] == ["t"]
    assert not file.exists()


def test_rows_keep_their_order_across_batches(database_url, monkeypatch):
    monkeypatch.setattr(postgres, "_BYTES_A_BATCH", 100)
    monkeypatch.setattr(mysql_cursor, "_BYTES_A_BATCH", 100)
    values = ", ".join(f"({n}, 'a\n{n}')" for n in range(100))
    table = 'CREATE TABLE "odd % name" (n int, s text)', f'INSERT INTO "odd % name" VALUES {values}'
    quote = "`" if database_url.startswith("mysql") else '"'
    run_sql(database_url, *(statement.replace('"', quote) for statement in table))
    (listed,) = open_url(database_url).tables()
    sql = f"{listed.query} ORDER BY n DESC"
    rows = fetch(database_url, sql)
    assert rows["n"].num_chunks > 5
    assert rows.to_pylist() == [{"n": n, "s": f"a\n{n}"} for n in reversed(range(100))]
    assert fetch(database_url, f"{sql} LIMIT 50", first_rows=2)["n"].to_pylist() == [99, 98]


def test_a_slow_query_is_stopped_at_the_source(database_url):
    is_mysql = database_url.startswith("mysql")
    sleep = "SELECT sleep(77)" if is_mysql else "SELECT pg_sleep(77)"
    with pytest.raises(MixatlasError, match=r"longer than the limit of 0\.5 s"):
        fetch(database_url, sleep, seconds=0.5)
    texts = (
        "info FROM information_schema.processlist" if is_mysql else "query FROM pg_stat_activity"
    )
    wait_until(lambda: "sleep(77)" not in str(run_sql(database_url, f"SELECT {texts}")), 30)


def test_a_source_that_dies_half_way_is_no_short_table(postgres):
    sql = "SELECT CASE WHEN n = 9000 THEN pg_terminate_backend(pg_backend_pid()) END"
    with pytest.raises(MixatlasError, match=r"terminating|closed"):
        fetch(postgres.new_database(), f"{sql} FROM generate_series(1, 99999) n")
    with pytest.raises(MixatlasError, match="division by zero"):
        fetch(postgres.new_database(), "SELECT 1 / (9000 - n) FROM generate_series(1, 9999) n")


def test_another_dialect(tmp_path, monkeypatch):
    monkeypatch.setattr(other_databases, "_CELLS_A_BATCH", 6)
    rows = [(1, None, 1), (2, None, 2), (2.5, "007", "x"), (None, "a", 3)]
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute("CREATE TABLE t (widens, late, mixed)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    source = OtherDatabase(make_url(f"sqlite:///{tmp_path}/shop.db"), may_be_local=True)
    (table,) = source.tables()
    assert fetch(source, table.query + ";").to_pydict() == {
        "widens": [1.0, 2.0, 2.5, None],
        "late": [None, None, "007", "a"],
        "mixed": ["1", "2", "x", "3"],
    }
    assert fetch(source, table.query, since=("widens", 2.5)).num_rows == 2
    for sql in ("SELECT 1; DELETE FROM t", "WITH x AS (SELECT 1) DELETE FROM t"):
        with pytest.raises(MixatlasError):
            fetch(source, sql)
    assert fetch(source, table.query).num_rows == 4


@pytest.mark.parametrize(
    "url",
    [
        "sqlite:////tmp/hunter2.db",
        "sqlite+pysqlite://u:hunter2@127.0.0.1/x.db",
        "duckdb:///hunter2.db",
        "file:///tmp/hunter2",
        "/tmp/hunter2.db",
        "postgresql://u:hunter2@/shop",
        "postgresql://u:hunter2@%2Ftmp/shop",
        "postgresql://u:hunter2@127.0.0.1/shop?host=/tmp",
        "postgresql://u:hunter2@127.0.0.1/shop?passfile=x",
        "postgresql://u:hunter2@127.0.0.1/shop?service=x",
        "postgresql://u:hunter2@127.0.0.1/shop?sslrootcert=/tmp/x",
        "postgresql://127.0.0.1/shop?password=hunter2",
        "postgresql://u:hunter2/shop",
        "postgresql://u:a@hunter2@127.0.0.1/shop",
        "postgresql://u@127.0.0.1:1/shop?password=a@hunter2",
        "postgresql://u:hunter2%00@127.0.0.1/shop",
        "mysql://u:hunter2@127.0.0.1/shop?local_infile=1",
        "mysql+mysqldb://u:hunter2@127.0.0.1/shop?unix_socket=/tmp/x",
        "mariadb://u:hunter2@127.0.0.1/shop?read_default_file=x",
        "mssql+pyodbc://u:hunter2@127.0.0.1/?odbc_connect=x",
        "oracle://u:hunter2@127.0.0.1/shop?wallet_location=x",
        "unheard://u:hunter2@127.0.0.1/shop",
        "unheard+of+yet://u:hunter2@127.0.0.1/shop",
        "s3://hunter2@bucket?endpoint=http://127.0.0.1:1",
        "s3://key:hunter2@bucket?endpoint=file:///tmp",
        "s3://key:hunter2@bucket?endpoint=http://127.0.0.1:1&role_arn=x",
    ],
)
def test_a_url_is_refused_without_being_quoted(url):
    with pytest.raises(MixatlasError) as refusal:
        open_url(url)
    assert "hunter2" not in str(refusal.value)
    assert ("No driver" in str(refusal.value)) == url.startswith("unheard")


def test_an_error_has_the_cause_and_no_secret(mariadb):
    for scheme in ("postgres", "postgresql+psycopg2", "mysql", "mariadb"):
        source = open_url(f"{scheme}://u@127.0.0.1:{closed_port()}/shop?password=hunter2")
        with pytest.raises(MixatlasError, match="refused") as error:
            source.test()
        assert "hunter2" not in f"{source.address} {error.value}"
    with pytest.raises(MixatlasError, match=r"Unknown column '\*\*\*'"):
        fetch(mariadb.new_database(), "SELECT `hunter2/Zürich@%41`")


def test_a_failure_to_connect_names_the_address_once(postgres):
    url = postgres.url("shoop")
    with pytest.raises(MixatlasError) as error:
        open_url(url).test()
    assert str(error.value) == f'{url}: database "shoop" does not exist.'


def test_postgres_is_never_sent_the_password_of_the_environment(postgres, monkeypatch, tmp_path):
    url = postgres.new_database()
    run_sql(url, "CREATE ROLE guarded LOGIN PASSWORD 'hunter2'")
    rules = postgres.folder / "data" / "pg_hba.conf"
    rules.write_text(f"host all guarded 127.0.0.1/32 password\n{rules.read_text()}")
    run_sql(url, "SELECT pg_reload_conf()")
    (tmp_path / "passwords").write_text("*:*:*:*:hunter2")
    (tmp_path / "passwords").chmod(0o600)
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "passwords"))
    assert "PostgreSQL" in open_url(url.replace("mixatlas@", "guarded:hunter2@")).test()
    with pytest.raises(MixatlasError, match="no password supplied"):
        open_url(url.replace("mixatlas@", "guarded@")).test()


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_host_that_never_answers_is_given_up(scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://u@127.0.0.1:{silent.getsockname()[1]}/shop"
        with pytest.raises(MixatlasError, match="longer than the limit"):
            fetch(url, "SELECT 1", seconds=0.2)


@pytest.mark.parametrize(
    ("sql", "table"),
    [
        ("select * from orders;", "orders"),
        ('SELECT extract(year FROM day) FROM /* all */ shop."Big sales" s, b', "Big sales"),
        ("SELECT 'from x' FROM `sales` JOIN b USING (k)", "sales"),
        ("SELECT * FROM (SELECT 1 FROM a) AS b", None),
        ("SELECT 1 FROM", None),
    ],
)
def test_a_query_is_named_after_its_first_table(sql, table):
    assert main_table(sql) == table

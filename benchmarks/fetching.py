"""Fetching a table of 20 columns from a database, against pandas.read_sql.

Each side is timed from the URL to a typed table in memory. "To Parquet" is the part that stands
between the database and an uploaded file. The databases run on this machine, and share its cores.
"""

import io
from collections.abc import Iterator
from functools import partial

import pandas as pd
from sqlalchemy import NullPool, create_engine, make_url

from benchmarks.common import median_seconds, parser, print_setup, print_table
from mixatlas import read_table
from mixatlas.options.reading import Limits
from mixatlas_server.remote import open_url
from mixatlas_server.remote.database import Query
from mixatlas_server.remote.parquet import write_parquet
from tests.live import MariaDB, Postgres, run_sql

SERVERS = {"postgres": Postgres, "mariadb": MariaDB}
QUERY = "SELECT * FROM purchases"


def fill(url: str, n_rows: int) -> None:
    """Make five whole numbers, five floats, three decimals, four texts, two times and a boolean."""
    is_mysql = url.startswith("mysql")
    random = "rand()" if is_mysql else "random()"
    seconds = (
        f"INTERVAL floor({random} * 9e7) SECOND" if is_mysql else f"{random} * '999 d'::interval"
    )
    start = "TIMESTAMP '2023-01-01 00:00:00'"
    columns = [
        ("bigint", "seq"),
        *[("int", f"floor({random} * {10**digits})") for digits in range(1, 5)],
        *[("double precision", f"nullif(floor({random} * 100), 0) * {random}")] * 5,
        *[("decimal(10, 2)", f"{random} * 1000")] * 3,
        *[("varchar(20)", f"concat('value ', floor({random} * {n}))") for n in (3, 8, 20, 50)],
        ("timestamp" if is_mysql else "timestamptz", f"{start} + {seconds}"),
        ("date", f"{start} + {seconds}"),
        ("boolean", f"{random} < 0.3"),
    ]
    declared = ", ".join(f"c{at} {type_} NULL" for at, (type_, _) in enumerate(columns))
    numbers = f"seq_1_to_{n_rows}" if is_mysql else f"generate_series(1, {n_rows}) seq"
    run_sql(
        url,
        f"CREATE TABLE purchases ({declared})",
        f"INSERT INTO purchases SELECT {', '.join(value for _, value in columns)} FROM {numbers}",
    )


def to_parquet(url: str) -> io.BytesIO:
    file = io.BytesIO()
    write_parquet(open_url(url).fetch(Query(QUERY, 3600, Limits())), file, Limits())
    file.seek(0)
    return file


def with_mixatlas(url: str) -> pd.DataFrame:
    return read_table(to_parquet(url)).frame


def with_pandas(url: str) -> pd.DataFrame:
    driver = "mysql+pymysql" if url.startswith("mysql") else "postgresql+psycopg"
    password = make_url(url).password or ""
    options = {"password": password.encode()} if url.startswith("mysql") else {}
    engine = create_engine(
        make_url(url).set(drivername=driver), poolclass=NullPool, connect_args=options
    )
    return pd.read_sql(QUERY, engine)


def measure(servers: list[str], n_rows: int, repeats: int) -> Iterator[list[object]]:
    for name in servers:
        with SERVERS[name]() as server:
            url = server.new_database()
            fill(url, n_rows)
            assert with_mixatlas(url).shape == (n_rows, 20)
            parquet, ours, plain = (
                median_seconds(partial(work, url), repeats)
                for work in (to_parquet, with_mixatlas, with_pandas)
            )
        times = [f"{seconds:.2f} s" for seconds in (parquet, ours, plain)]
        yield [name, f"{n_rows:,}", *times, f"{plain / parquet:.1f}", f"{plain / ours:.1f}"]


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--servers", nargs="+", choices=SERVERS, default=list(SERVERS))
    arguments.add_argument("--rows", type=int, default=1_000_000)
    arguments.add_argument("--repeats", type=int, default=3)
    given = arguments.parse_args()
    print_setup("pandas", "pyarrow", "psycopg", "pymysql")
    header = ["Database", "Rows", "To Parquet", "To a typed table", "pandas.read_sql"]
    header += ["Times as fast, to Parquet", "To a typed table"]
    print_table(header, measure(given.servers, given.rows, given.repeats))


if __name__ == "__main__":
    main()

"""Time a write-back against pandas' to_sql, on the same rows, server and driver."""

import time
from collections.abc import Iterator
from functools import partial
from uuid import uuid4

import pandas as pd
import pyarrow as pa

from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from mixatlas_server.destinations.consignment import Owner
from mixatlas_server.remote import open_url
from mixatlas_server.schedules.destination import Outlet
from tests.live import MariaDB, Postgres, run_sql

SERVERS = {"Postgres": Postgres, "MariaDB": MariaDB}


def scored_rows(n_rows: int) -> pd.DataFrame:
    """Twenty columns: a key, thirteen numbers, five texts and a time."""
    frame = mixed_table(n_rows, 13, 4, missing=0.02)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    frame.insert(0, "key", range(n_rows))
    return frame.assign(scored_at=pd.Timestamp.now("UTC"))


def measure(url: str, frame: pd.DataFrame, repeats: int) -> Iterator[float]:
    """Yield the seconds of to_sql, of a first write-back, and of one that replaces as many rows."""
    database = open_url(url)
    outlet = Outlet(database, "ours", Owner(uuid4(), uuid4()))

    def to_sql() -> None:
        with database.connect() as connection:
            frame.to_sql("theirs", connection, index=False, if_exists="replace", chunksize=50_000)
            connection.commit()

    def write_back() -> None:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        outlet.write(table.schema, table.to_batches(2**16), lambda: None, 3600)

    for work, times in ((to_sql, repeats), (write_back, 1), (write_back, repeats)):
        time.sleep(1)  # For the server to finish what the last step left it.
        yield median_seconds(work, times)
    check = "SELECT count(*), count(n0), max(n12), min(c0), count(c3) FROM {}"
    assert run_sql(url, check.format("ours")) == run_sql(url, check.format("theirs"))


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--rows", type=int, default=1_000_000)
    arguments.add_argument("--repeats", type=int, default=1)
    arguments.add_argument("--servers", nargs="+", choices=SERVERS, default=list(SERVERS))
    given = arguments.parse_args()
    print_setup("pandas", "sqlalchemy", "psycopg", "pymysql")
    on_rows = partial(measure, frame=scored_rows(given.rows), repeats=given.repeats)

    def line(name: str) -> list[str]:
        with SERVERS[name]() as server:
            theirs, *ours = on_rows(server.new_database())
        return [name, f"{theirs:.1f} s", *(f"{each:.1f} s ({theirs / each:.1f}×)" for each in ours)]

    header = [f"{given.rows:,} rows of 20 columns", "`to_sql`", "New table", "Replacing its rows"]
    print_table(header, map(line, given.servers))


if __name__ == "__main__":
    main()

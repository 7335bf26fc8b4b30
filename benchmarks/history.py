"""Time lists, the queue and deletion beside years of history."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from sqlalchemy import Connection, create_engine, text

from benchmarks.common import median_seconds, parser, print_setup, print_table
from benchmarks.service import running, seconds_between
from tests.live import Server
from tests.server.furnish import TABLE, furnish

_NUMBERS = "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {}) "
_ID = {"sqlite": "printf('%032x', n)", "postgresql": "CAST(lpad(to_hex(n), 32, '0') AS uuid)"}
_EARLIER = {
    "sqlite": "datetime(created_at, (n - 100000000) || ' seconds')",
    "postgresql": "created_at + (n - 100000000) * interval '1 second'",
}


def repeat(connection: Connection, table: str, count: int, where: str, **changes: str) -> None:
    """Add ``count`` older copies of one row. ``changes`` are SQL, in which n numbers the copies."""
    dialect = connection.dialect.name
    names = list(connection.exec_driver_sql(f"SELECT * FROM {table} LIMIT 0").keys())
    changes = {"id": "ID", "created_at": _EARLIER[dialect]} | changes
    values = ", ".join(changes.get(name, f'"{name}"') for name in names).replace("ID", _ID[dialect])
    source = f"(SELECT * FROM {table} WHERE {where} LIMIT 1) AS one"
    copies = f"{_NUMBERS.format(count)} SELECT {values} FROM s, {source}"
    connection.execute(text(f"INSERT INTO {table} {copies}"))


def age(server: Server, n_jobs: int) -> None:
    """Give the furnished project a past. Ids are row numbers, so copies can refer to each other."""
    url = server.env.get("MIXATLAS_DATABASE_URL", f"sqlite:///{server.folder}/data/mixatlas.db")
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        repeat(connection, "jobs", n_jobs, "kind = 'score'", subject_id="ID")
        repeat(connection, "activity", n_jobs, "action LIKE 'scored%'")
        repeat(connection, "blobs", n_jobs // 10, "true")
        repeat(connection, "blob_chunks", n_jobs // 10, "true", blob_id="ID", data="''")
        repeat(connection, "scorings", n_jobs // 10, "true", job_id="ID", file_id="ID")
        repeat(connection, "dataset_versions", n_jobs // 100, "true", job_id="ID", number="n + 1")
        repeat(connection, "runs", n_jobs // 100, "true", job_id="ID")
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE")  # As autovacuum soon would.
    engine.dispose()


def measure(server: Server, n_jobs: int) -> Iterator[list[Any]]:
    ids, client, newcomer = furnish(server), server.client, server.new_user()
    newcomer.upload(TABLE)
    age(server, n_jobs)
    time.sleep(5)  # The worker, which was locked out, catches up.
    lists = ["/jobs", "/jobs?state=queued&state=running", "/jobs?state=failed", "/activity"]
    lists += ["/scorings", "/datasets", "/runs", "/runs?attention=true", "/schedules"]
    for path in lists:
        medians = [median_seconds(partial(who.ok, "GET", path), 5) for who in (client, newcomer)]
        yield [f"`GET {path}`", *(f"{1000 * each:.0f} ms" for each in medians)]
    seconds = median_seconds(lambda: client.get("/metrics").raise_for_status())
    yield ["`GET /metrics`", f"{1000 * seconds:.0f} ms", ""]

    file = {"content": TABLE, "params": {"filename": "t.csv"}}
    accepted = client.ok("POST", f"/analyses/{ids['analysis_id']}/scorings", **file)
    waited = seconds_between(client.wait(accepted["job_id"]), "created_at", "started_at")
    yield ["A job starts", f"{1000 * waited:.0f} ms", ""]
    start = time.perf_counter()
    client.ok("DELETE", f"/scorings/{accepted['id']}")
    yield ["Deleting a scored file", f"{1000 * (time.perf_counter() - start):.0f} ms", ""]


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--modes", nargs="+", default=["embedded", "team"])
    arguments.add_argument("--jobs", type=int, default=1_000_000)
    given = arguments.parse_args()
    print_setup("sqlalchemy")
    for mode in given.modes:
        with running(mode) as server:
            header = [f"{given.jobs:,} old jobs, {mode} mode", "Their owner", "Someone else"]
            print_table(header, measure(server, given.jobs))


if __name__ == "__main__":
    main()

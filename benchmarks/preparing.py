"""Time a roll-up of purchases against plain DuckDB on the same Parquet, and a join of genes.

Plain DuckDB runs the same SQL on the same file, with as many threads, and hands back Arrow.
`prepare` also checks the SQL, counts the rows without a key and types the result. The server
also takes the file out of its database, and stores the new version there.
"""

import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.common import parser, print_setup, print_table
from mixatlas import Table, prepare, read_table
from mixatlas._core.compute import n_threads
from mixatlas.preparing import Join, Measure, RollUp, write_script
from tests.live import Server

ROLL_UP = RollUp(
    key="customer_id",
    date="day",
    measures=[
        Measure(what="days_since_last"),
        Measure(what="days_since_first"),
        Measure(what="count"),
        Measure(what="sum", column="amount"),
        Measure(what="mean", column="amount"),
        Measure(what="sum", column="amount", days=90),
        Measure(what="shares", column="channel"),
    ],
)
BY_HAND = (
    "SELECT customer_id, count(*) AS n, sum(amount) AS spend, max(day) AS last "
    "FROM purchases GROUP BY customer_id"
)


def purchases(n_rows: int, n_customers: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(0, 730 * 86_400, n_rows))
    return pd.DataFrame(
        {
            "customer_id": pd.array(
                pa.array(rng.integers(0, n_customers, n_rows)).cast("string"), "str"
            ),
            "day": np.datetime64("2024-01-01", "us") + seconds.astype("timedelta64[s]"),
            "amount": rng.gamma(2, 20, n_rows).round(2),
            "channel": pd.Categorical.from_codes(
                rng.integers(0, 3, n_rows), ["phone", "shop", "web"]
            ),
        }
    )


def plain(path: Path, sql: str) -> pa.Table:
    with duckdb.connect(config={"threads": n_threads()}) as database:
        database.read_parquet(str(path)).create_view("purchases")
        return database.sql(sql).to_arrow_table()


def timed(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """Return the median wall time, and the median CPU time of this process."""
    times = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return tuple(np.median(times, axis=0))


def roll_ups(path: Path, repeats: int, server: Server | None):
    table = Table.open(path)
    from_steps = write_script({"purchases": table.reading.columns}, [ROLL_UP]).sql
    dataset = server and server.client.upload(path)
    for title, sql, steps in (
        ("Form, 9 columns", from_steps, [ROLL_UP]),
        ("SQL, 3 columns", BY_HAND, BY_HAND),
    ):
        own = prepare({"purchases": table}, steps).frame.set_index("customer_id")
        theirs = plain(path, sql).to_pandas().set_index("customer_id")
        pd.testing.assert_frame_equal(own, theirs.loc[own.index], check_dtype=False, rtol=1e-9)
        assert len(own) == len(theirs)
        base, base_cpu = timed(lambda sql=sql: plain(path, sql), repeats)
        wall, cpu = timed(lambda steps=steps: prepare({"purchases": table}, steps), repeats)
        served = "-"
        if server:
            way = {"sql": sql} if steps is sql else {"steps": [ROLL_UP.model_dump(mode="json")]}
            body = {"inputs": {"purchases": dataset}, **way}
            seconds, _ = timed(
                lambda body=body: server.client.finish("/datasets/derived", json=body), repeats
            )
            served = f"{seconds:.2f} s, {seconds / base:.2f}x"
        yield (
            title,
            f"{base:.2f} s",
            f"{wall:.2f} s, {wall / base:.2f}x",
            f"{cpu / base_cpu:.2f}x",
            served,
        )


def join_genes(n_genes: int, n_samples: int = 300) -> float:
    samples = [f"GSM{number}" for number in range(n_samples)]
    values = np.random.default_rng(0).normal(size=(n_samples, n_genes))
    genes = read_table(pd.DataFrame(values).add_prefix("gene ").assign(sample=samples))
    notes = read_table(
        pd.DataFrame({"sample": samples, "tissue": ["gut", "skin"] * (n_samples // 2)})
    )
    step = Join(input="notes", key="sample")
    return timed(lambda: prepare({"genes": genes, "notes": notes}, [step]), 1)[0]


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--rows", type=int, default=10_000_000)
    arguments.add_argument("--rows-a-customer", type=int, default=20)
    arguments.add_argument("--genes", type=int, default=20_000)
    arguments.add_argument("--repeats", type=int, default=5)
    arguments.add_argument("--no-server", action="store_true")
    options = arguments.parse_args()
    print_setup("duckdb", "pyarrow")
    n_customers = options.rows // options.rows_a_customer
    print(f"{options.rows:,} purchases of {n_customers:,} customers\n")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        path = Path(folder) / "purchases.parquet"
        read_table(purchases(options.rows, n_customers)).save(path)
        server = None if options.no_server else stack.enter_context(Server(Path(folder) / "server"))
        header = ["Roll-up", "Plain DuckDB", "`prepare`", "Its CPU time", "Through the server"]
        print_table(header, roll_ups(path, options.repeats, server))
    if options.genes:
        print(
            f"\n{options.genes:,} genes of 300 samples annotated: {join_genes(options.genes):.1f} s"
        )


if __name__ == "__main__":
    main()

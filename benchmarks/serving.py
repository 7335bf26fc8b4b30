"""Scoring over HTTP, and reads by 50 clients at once while a map trains, on a local server."""

import http.client
import json
import random
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.common import median_seconds, paper_table, parser, print_setup, print_table
from benchmarks.service import running
from tests.live import Server

N_CLIENTS = 50
BATCH_ROWS = 10_000
FILE_COPIES = 10


class Connection(http.client.HTTPConnection):
    """The standard library's client, which leaves more of the two cores to the server."""

    def __init__(self, server: Server) -> None:
        super().__init__("127.0.0.1", server.port)
        self.headers = {
            "Authorization": f"Bearer {server.token}",
            "Content-Type": "application/json",
        }

    def call(self, path: str, body: bytes | None = None) -> bytes:
        self.request("POST" if body else "GET", f"/api/v1{path}", body, self.headers)
        response = self.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path}: {response.status} {content[:200]!r}")
        return content


@contextmanager
def training(server: Server, dataset: str) -> Iterator[None]:
    """Keep a large map training throughout."""
    request = {"dataset_id": dataset, "max_units": 10_000, "epochs": 1000}
    job = f"/jobs/{server.client.ok('POST', '/analyses', json=request)['job_id']}"
    while "training" not in server.client.ok("GET", job)["stage"]:
        time.sleep(0.1)
    yield
    assert server.client.ok("GET", job)["state"] == "running"
    server.client.ok("POST", f"{job}/cancel")


def crowd(server: Server, reads: list[tuple[str, bytes | None]], pause: float) -> str:
    """Let each client read for ten seconds, with a mean ``pause`` between its requests."""
    start = threading.Barrier(N_CLIENTS)

    def client(seed: int) -> list[float]:
        rng, times = random.Random(seed), []
        with closing(Connection(server)) as connection:
            start.wait()
            end = time.perf_counter() + 10
            time.sleep(rng.uniform(0, pause))
            while (before := time.perf_counter()) < end:
                connection.call(*rng.choice(reads))
                times.append(time.perf_counter() - before)
                time.sleep(rng.uniform(0, 2 * pause))
        return times

    with ThreadPoolExecutor(N_CLIENTS) as pool:  # Any error ends the benchmark.
        times = np.concatenate(list(pool.map(client, range(N_CLIENTS))))
    median, slow = 1000 * np.quantile(times, (0.5, 0.95))
    return f"{slow:.0f} ms (median {median:.0f} ms, {len(times) / 10:.0f} requests a second)"


def measure(server: Server, data: Path) -> Iterator[list[Any]]:
    frame, client = paper_table(data, "adult"), server.client
    dataset = client.upload(frame.to_csv(index=False).encode())
    columns = list(frame.columns.drop("class"))
    request = {"dataset_id": dataset, "target": "class", "columns": columns}
    analysis = client.finish("/analyses", json=request)
    path = f"/analyses/{analysis}"
    client.wait(client.ok("GET", path)["evaluation_job"]["id"])
    schedule = f"/schedules/{client.ok('POST', '/schedules', json={'analysis_id': analysis})['id']}"

    rows = json.loads(frame[columns][:BATCH_ROWS].to_json(orient="records"))
    singles = [json.dumps({"rows": [row]}).encode() for row in rows[:500]]
    batch = json.dumps({"rows": rows}).encode()
    with closing(Connection(server)) as connection:
        for name, address in (("an analysis", path), ("a schedule", schedule)):
            times = []
            for body in singles:
                before = time.perf_counter()
                connection.call(f"{address}/score", body)
                times.append(time.perf_counter() - before)
            yield [f"One row by {name}, median", f"{1000 * statistics.median(times):.1f} ms"]
        seconds = median_seconds(lambda: connection.call(f"{path}/score", batch), 9)
        yield [
            f"Batches of {BATCH_ROWS:,} rows as JSON",
            f"{BATCH_ROWS / seconds:,.0f} rows a second",
        ]

    many = frame.loc[frame.index.repeat(FILE_COPIES)]
    file = {"content": many.to_csv(index=False).encode(), "params": {"filename": "many.csv"}}
    seconds = median_seconds(
        lambda: client.get(f"/scorings/{client.finish(f'{path}/scorings', **file)}/rows.csv")
    )
    yield [
        f"A file of {len(many):,} rows, up and down",
        f"{len(many) / seconds:,.0f} rows a second",
    ]

    views = ["", "/map", "/map/figure", "/segments", "/profile?segment=1", "/rows?limit=12"]
    lists = ["/datasets", "/analyses", "/jobs", schedule]
    reads = [(each, None) for each in [*(path + view for view in views), *lists]]
    reads.append((f"{schedule}/score", singles[0]))
    with closing(Connection(server)) as connection:
        for read in reads:
            connection.call(*read)
    with training(server, dataset):
        for label, pause in (("a request a second each", 1), ("never pausing", 0)):
            yield [f"{N_CLIENTS} clients, {label}: 95th percentile", crowd(server, reads, pause)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--modes", nargs="+", default=["embedded", "team"])
    given = arguments.parse_args()
    print_setup("fastapi", "uvicorn")
    for mode in given.modes:
        with running(mode) as server:
            print_table([f"Adult, {mode} mode", "Result"], measure(server, given.data))


if __name__ == "__main__":
    main()

"""Time the service itself: starting, picking up jobs, and adding a worker."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from tests.live import Postgres, Redis, Server
from tests.live.server import MIXATLAS

Rows = Iterator[tuple[str, str]]
_TINY = b"a,b\n1,x\n2,y\n"


@contextmanager
def running(mode: str, **options: Any) -> Iterator[Server]:
    with ExitStack() as stack:
        if mode == "team":
            options["database_url"] = stack.enter_context(Postgres()).new_database()
            options["broker_url"] = stack.enter_context(Redis()).new_database()
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        yield stack.enter_context(Server(folder, **options))


def upload(server: Server, n_rows: int) -> str:
    return server.client.upload(mixed_table(n_rows, 10, 10).to_csv(index=False).encode())


def seconds_between(job: dict[str, str], start: str, stop: str) -> float:
    return (datetime.fromisoformat(job[stop]) - datetime.fromisoformat(job[start])).total_seconds()


def start() -> Rows:
    def show_help() -> None:
        subprocess.run([*MIXATLAS, "--help"], capture_output=True, check=True)

    yield "`mixatlas --help`", f"{median_seconds(show_help, 7):.2f} s"
    ready, read = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            server = Server(folder)
            server.client = server.new_client()
            began = time.perf_counter()
            server.start_api()
            server.wait_for("/health")
            ready.append(time.perf_counter() - began)
            secret = server.log.read_text().partition("#")[2].split()[0]
            server.client.ok("POST", "/auth/link", json={"token": secret})
            server.client.upload(_TINY)
            read.append(time.perf_counter() - began)
            server.stop()
    yield "`serve` in an empty folder, until healthy", f"{statistics.median(ready):.1f} s"
    yield "The same, until a first file has been read", f"{statistics.median(read):.1f} s"


def pickup() -> Rows:
    for mode in ("embedded", "team"):
        with running(mode) as server:
            server.client.finish("/analyses", json={"dataset_id": upload(server, 300)})
            time.sleep(3)  # Follow-up work ends.
            waits = []
            for index in range(30):
                time.sleep(0.1 + index / 997)  # Out of step with the embedded broker's polling.
                job = server.client.ok("POST", "/datasets?filename=t.csv", content=_TINY)["job_id"]
                waits.append(
                    1000 * seconds_between(server.client.wait(job), "created_at", "started_at")
                )
        figure = f"{statistics.median(waits):.0f} ms; at most {max(waits):.0f} ms"
        yield f"An idle worker starts a job, {mode}", figure


def workers() -> Rows:
    seconds = []
    for count in (1, 2):
        with running("team", workers=count, threads=1) as server:
            body = {"dataset_id": upload(server, 200_000)}
            for n_jobs in (count, 20):  # The first round warms every worker.
                began = time.perf_counter()
                jobs = [server.client.ok("POST", "/analyses", json=body) for _ in range(n_jobs)]
                while server.client.ok("GET", "/jobs?state=queued&state=running&limit=1")["total"]:
                    time.sleep(0.2)
                took = time.perf_counter() - began
            assert {server.client.wait(job["job_id"])["state"] for job in jobs} == {"succeeded"}
            seconds.append(took)
    figure = (
        f"{seconds[0]:.1f} s, then {seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f} times as fast"
    )
    yield "20 analyses of 200,000 x 21 on one single-threaded worker, then two", figure


PARTS = {part.__name__: part for part in (start, pickup, workers)}

if __name__ == "__main__":
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--only", choices=PARTS)
    only = arguments.parse_args().only
    print_setup("fastapi", "celery")
    parts = [PARTS[only]] if only else PARTS.values()
    print_table(["What", "Measured"], (row for part in parts for row in part()))

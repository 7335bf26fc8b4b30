"""Time and memory for very long tables, over REST against real servers.

Memory is that of all the servers' processes, with the pages that they share counted once (Linux's
PSS). The sum of their resident sizes, which counts such pages for each process, follows in
brackets. This program, which makes the data, is not counted. Two workers scoring one file are timed
by benchmarks.fan_out.
"""

import shutil
import subprocess
import sys
import tempfile
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.common import parser, print_setup, print_table
from benchmarks.jobs import NEVER, finish, succeed, upload, wait_until_idle
from benchmarks.long_files import BYTES_A_ROW, write_long_file
from benchmarks.service import running
from mixatlas_server.settings import Settings
from tests.live import Server
from tests.live.server import MIXATLAS, Client

Rows = Iterator[tuple[str, str]]

_HOURS = 3 * 3600
_NO_LIMITS = dict.fromkeys(("max_upload_bytes", "max_unpacked_bytes", "max_cells"), 10**12)
_STORED_BYTES_A_ROW = 100  # The typed table, each row's results, and temporary files.
_EXPORTED_BYTES_A_ROW = 150
_USERS = 4


def memory(kind: str = "rss") -> int:
    """Return the bytes that all the processes started from here hold together."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            sizes = process.memory_info() if kind == "rss" else process.memory_full_info()
            total += getattr(sizes, kind)
    return total


@dataclass
class Cost:
    seconds: float = 0
    peak: int = 0
    resident: int = 0

    def __str__(self) -> str:
        return f"{self.seconds:,.1f} s, {self.peak / 1e9:.2f} GB ({self.resident / 1e9:.2f})"


@contextmanager
def measured() -> Iterator[Cost]:
    """Time the block, and look at the memory ten times a second."""
    cost, done, start = Cost(), threading.Event(), time.perf_counter()

    def watch() -> None:
        while not done.wait(0.1):
            # PSS is slow to read, so it is read only when the resident size makes a new peak.
            if (resident := memory()) > 1.01 * cost.resident:
                cost.peak, cost.resident = max(cost.peak, memory("pss")), resident

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cost
    finally:
        done.set()
        cost.seconds = time.perf_counter() - start


def require_disk(n_bytes: int) -> None:
    folder = tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free) < n_bytes:
        needs = f"This needs {n_bytes / 1e9:.0f} GB, and {folder} has {free / 1e9:.0f} GB free."
        sys.exit(f"{needs} Set TMPDIR to a larger disk.")


@contextmanager
def long_file(n_rows: int, suffix: str, seed: int = 0) -> Iterator[Path]:
    # The file is here, in the database, and for a while perhaps in a job's temporary folder.
    require_disk(n_rows * (3 * BYTES_A_ROW[suffix] + _STORED_BYTES_A_ROW))
    with tempfile.TemporaryDirectory() as folder:
        yield write_long_file(Path(folder, f"table{suffix}"), n_rows, seed)


@dataclass
class Mapped:
    """The paths of a dataset and its map, and what it cost to get to a page of unusual rows."""

    dataset: str
    analysis: str
    cost: Cost
    reading_seconds: float

    def __str__(self) -> str:
        return f"{self.cost} (upload and reading {self.reading_seconds:,.1f} s)"


def make_map(client: Client, file: Path) -> Mapped:
    with measured() as cost:
        start = time.perf_counter()
        dataset = upload(client, file)
        reading = time.perf_counter() - start
        analysis = finish(client, "/analyses", json={"dataset_id": dataset, "target": "class"})
        client.ok("GET", f"/analyses/{analysis}/map/figure")
        assert client.ok("GET", f"/analyses/{analysis}/rows?order=unusual")["items"]
    return Mapped(f"/datasets/{dataset}", f"/analyses/{analysis}", cost, reading)


def await_evaluation(client: Client, mapped: Mapped) -> None:
    """Let the tests on unseen rows end. They follow the map, and their memory counts too."""
    with measured() as cost:
        succeed(client, client.ok("GET", mapped.analysis)["evaluation_job"]["id"])
    mapped.cost.peak = max(mapped.cost.peak, cost.peak)
    mapped.cost.resident = max(mapped.cost.resident, cost.resident)


@contextmanager
def warm_server(mode: str, command: tuple[str, ...] = MIXATLAS) -> Iterator[Server]:
    """Start a server, and have it compile or load its kernels before anything is timed."""
    with running(mode, command=command, max_rows=10**10, **_NO_LIMITS) as server:
        server.client.timeout = _HOURS
        with long_file(3000, ".csv") as file:
            await_evaluation(server.client, make_map(server.client, file))
        yield server


def command_of(checkout: Path) -> tuple[str, ...]:
    """Return the `mixatlas` command of another checkout, run with this one's libraries."""
    folders = ":".join(str(checkout.resolve() / folder) for folder in ("backend", "worker"))
    python = ("env", f"PYTHONPATH={folders}", sys.executable)
    where = subprocess.check_output([*python, "-c", "import mixatlas; print(mixatlas.__file__)"])
    if not Path(where.decode().strip()).is_relative_to(checkout.resolve()):
        sys.exit(f"{checkout} is not a checkout of Mixatlas.")
    return (*python, *MIXATLAS[1:])


def stored_bytes(client: Client) -> float:
    metrics = text_string_to_metric_families(client.get("/metrics").text)
    return next(each for each in metrics if each.name == "mixatlas_stored_bytes").samples[0].value


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def one_table(given: Namespace) -> Rows:
    """The rows `map`, `browse` and `append`, which share one table."""
    work = f"{given.rows:,} rows of {given.format}, upload to map to unusual rows"
    with long_file(given.rows, f".{given.format}") as file:
        with warm_server(given.mode) as server:
            client = server.client
            mapped = make_map(client, file)
            await_evaluation(client, mapped)
            yield work, str(mapped)
            stored, sent = stored_bytes(client) / 1e9, file.stat().st_size / 1e9
            yield "Stored in the database", f"{stored:.2f} GB, of which the file is {sent:.2f} GB"
            if "browse" in given.only:
                yield from browse(client, mapped, given.rows)
            if "append" in given.only:
                with long_file(10_000, file.suffix, seed=1) as more:
                    path = f"{mapped.dataset}/versions"
                    took = seconds_of(lambda: upload(client, more, path, mode="append"))
                assert client.ok("GET", mapped.dataset)["latest"]["n_rows"] == given.rows + 10_000
                yield "Appending 10,000 rows", f"{took:.2f} s"
        if given.baseline and "map" in given.only:
            with warm_server(given.mode, given.baseline) as server:
                yield (
                    "The same upload to unusual rows, baseline",
                    str(make_map(server.client, file)),
                )


def browse(client: Client, mapped: Mapped, n_rows: int) -> Rows:
    """Time requests that differ, so that none finds the answer of another in the cache."""
    places = [n_rows * fifth // 5 for fifth in range(5)]
    requests = {
        "Preview": [f"{mapped.dataset}/preview?offset={at}" for at in places],
        "A page of rows": [f"{mapped.analysis}/rows?offset={at}" for at in places],
        "A page of a segment's unusual rows": [
            f"{mapped.analysis}/rows?order=unusual&segment=1&offset={50 * n}" for n in range(5)
        ],
        "A recut": [f"{mapped.analysis}/segments?count={count}" for count in range(9, 14)],
    }
    for name, paths in requests.items():
        times = [seconds_of(partial(client.ok, "GET", path)) for path in paths]
        yield f"{name}, slowest of five", f"{max(times):.2f} s (median {np.median(times):.2f} s)"


def scale(given: Namespace) -> Rows:
    seconds: list[float] = []
    for n_rows in (given.longest_rows // 10, given.longest_rows):
        with long_file(n_rows, ".parquet") as file, warm_server(given.mode) as server:
            mapped = make_map(server.client, file)
            await_evaluation(server.client, mapped)
        seconds.append(mapped.cost.seconds)
        ratio = f"; {seconds[1] / seconds[0]:.1f} times as long" if len(seconds) > 1 else ""
        yield f"{n_rows:,} rows of parquet, upload to map to unusual rows", f"{mapped}{ratio}"


def exports(given: Namespace) -> Rows:
    """Several people download workbooks, each with another cut, so that none is shared."""
    require_disk(given.exports * given.export_rows * _EXPORTED_BYTES_A_ROW)
    with long_file(given.export_rows, ".parquet") as file, warm_server(given.mode) as server:
        client = server.client
        mapped = make_map(client, file)
        await_evaluation(client, mapped)
        members = f"/projects/{client.ok('GET', mapped.dataset)['project_id']}/members"
        users = [server.new_user() for _ in range(_USERS)]
        for user in users:
            client.ok("POST", members, json={"email": user.user["email"], "role": "viewer"})

        def download(number: int) -> int:
            path = f"{mapped.analysis}/rows.xlsx?count={2 + number}"
            with users[number % _USERS].stream("GET", path, timeout=_HOURS) as response:
                return sum(map(len, response.raise_for_status().iter_raw()))

        row = {f"n{n}": 0.5 for n in range(10)} | {f"c{n}": "v1" for n in range(10)}
        probes = {
            "Health": partial(client.ok, "GET", "/health"),
            "One-row scoring": partial(
                client.ok, "POST", f"{mapped.analysis}/score", json={"rows": [row]}
            ),
        }
        times: dict[str, list[float]] = {name: [] for name in probes}
        probes["One-row scoring"]()  # The first call loads the model.
        with measured() as cost, ThreadPoolExecutor(given.exports) as pool:
            downloads = [pool.submit(download, number) for number in range(given.exports)]
            while not all(each.done() for each in downloads):
                for name, probe in probes.items():
                    times[name].append(seconds_of(probe))
                    time.sleep(0.05)
        size = sum(each.result() for each in downloads) / 1e6
    yield (
        f"{given.exports} workbooks of {given.export_rows:,} rows at once, {size:,.0f} MB",
        str(cost),
    )
    for name, own in times.items():
        median, slow, slowest = 1000 * np.quantile(own, (0.5, 0.95, 1))
        spread = f"median {median:.0f} ms, slowest {slowest:.0f} ms, of {len(own):,}"
        yield f"{name} meanwhile, 95th percentile", f"{slow:.0f} ms ({spread})"


def idle(given: Namespace) -> Rows:
    """Replace a schedule's table again and again, and look at each new map."""
    with warm_server(given.mode) as server:
        client = server.client
        with long_file(given.retraining_rows, ".csv") as file:
            mapped = make_map(client, file)
        plan = {"analysis_id": client.ok("GET", mapped.analysis)["id"], "keep_maps": None}
        plan["cron"] = NEVER
        schedule = f"/schedules/{client.ok('POST', '/schedules', json=plan)['id']}"
        for seed in range(1, given.retrainings + 1):
            with long_file(given.retraining_rows, ".csv", seed) as file:
                upload(client, file, f"{mapped.dataset}/versions")
            run = client.ok("GET", f"/runs/{finish(client, f'{schedule}/run')}")
            if not run["analysis_id"]:
                raise RuntimeError(f"Retraining {seed} made no map: {run['reason']}")
            for view in ("map/figure", "segments", "rows?order=unusual"):
                client.ok("GET", f"/analyses/{run['analysis_id']}/{view}")
        wait_until_idle(client)
        time.sleep(Settings().idle_seconds + 10)
        sizes = f"{memory('pss') / 1e9:.2f} GB ({memory() / 1e9:.2f})"
    yield f"Idle after {given.retrainings} retrainings on {given.retraining_rows:,} rows", sizes


PARTS = {"map": one_table, "browse": one_table, "append": one_table}
PARTS |= {part.__name__: part for part in (scale, exports, idle)}

if __name__ == "__main__":
    arguments = parser(__doc__, data=False)
    option = arguments.add_argument
    option("--only", nargs="+", choices=PARTS, default=list(PARTS))
    option("--mode", choices=("embedded", "team"), default="embedded")
    option(
        "--baseline",
        type=lambda path: command_of(Path(path)),
        help="a checkout to compare `map` with",
    )
    option("--format", choices=("csv", "parquet"), default="csv", help="of map, browse and append")
    option("--rows", type=int, default=15_000_000, help="of map, browse and append")
    option("--longest-rows", type=int, default=100_000_000, help="of scale, after a tenth of them")
    option("--exports", type=int, default=20)
    option("--export-rows", type=int, default=1_000_000)
    option("--retrainings", type=int, default=100)
    option("--retraining-rows", type=int, default=2000)
    given = arguments.parse_args()
    print_setup("pyarrow", "fastapi")
    parts = dict.fromkeys(PARTS[name] for name in given.only)
    print_table(["Work", "Measured"], (row for part in parts for row in part(given)))

"""Time every feature through the library, the command line, REST and the browser.

No default was tuned on these tables, which are drawn afresh, except for Adult. Memory is the peak
resident size of the processes that do the work. The last table ranks the library's steps by how
many times longer each takes than pyarrow needs to parse the same file, which is one pass over
the data and the least that any step could cost.
"""

import io
import multiprocessing
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

import mixatlas
from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from benchmarks.service import running
from mixatlas.analysis import warm_up
from mixatlas.export import write_rows_csv
from mixatlas.options.reading import Limits
from tests.browser.driver import chromium, open_page
from tests.browser.steps import map_file
from tests.live import Client
from tests.live.server import MIXATLAS

TABLES: dict[str, Callable[[Path], pd.DataFrame]] = {
    "1,000 x 20": lambda _: mixed_table(1_000, 10, 10),
    "Adult": lambda data: pd.read_csv(data / "papers/adult.csv.gz"),
    "1,000,000 x 20": lambda _: mixed_table(1_000_000, 10, 10),
    "10,000,000 x 20": lambda _: mixed_table(10_000_000, 10, 10),
    "wide, 200 x 20,000": lambda _: mixed_table(200, 20_000, 0),
    "categorical, 100,000 x 40": lambda _: mixed_table(100_000, 0, 40),
    "5,000 values, 100,000 x 10": lambda _: mixed_table(100_000, 5, 5, n_values=5_000),
    "30% missing, 100,000 x 20": lambda _: mixed_table(100_000, 10, 10, missing=0.3),
}
_UPLOAD_LIMIT = 2**32  # The longest table's file is past the default limit.
_LEAST_PASS = 0.05  # Below this, a pass over the data is too quick to be a yardstick.


@dataclass
class Cost:
    seconds: float = 0
    bytes: int = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.bytes / 1e9:.1f} GB"


@contextmanager
def measured(*pids: int) -> Iterator[Cost]:
    """Time a block, and sample the memory of some processes with their descendants."""
    cost, done = Cost(), threading.Event()

    def sample() -> None:
        while True:
            with suppress(psutil.Error):
                roots = [psutil.Process(pid) for pid in pids]
                family = [each for root in roots for each in (root, *root.children(True))]
                cost.bytes = max(cost.bytes, sum(each.memory_info().rss for each in family))
            if done.wait(0.1):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - start
        done.set()
        sampler.join()


def library_steps(file: Path) -> dict[str, Cost]:
    warm_up()
    costs = {}

    def step(name: str, work: Callable[[], object]) -> object:
        with measured(os.getpid()) as costs[name]:
            return work()

    limits = Limits(file_bytes=_UPLOAD_LIMIT)
    table = step("Read", lambda: mixatlas.read_table(file, limits=limits))
    selector = step("Select", lambda: mixatlas.ConsensusSelector().fit(table, "class"))
    chosen = list(selector.get_feature_names_out())
    analysis = step("Map", lambda: mixatlas.analyze(table, target="class", columns=chosen))
    explorer = step("Segment", lambda: mixatlas.Explorer(analysis, table))
    step("Score", lambda: mixatlas.Model.of(explorer).score(table))
    step("rows.csv", lambda: write_rows_csv(explorer, file.with_name("rows.csv")))
    step("Report", lambda: mixatlas.write_report(explorer, io.BytesIO()))
    step("Assess", lambda: selector.assess(table, "class"))
    return costs


def in_library(file: Path) -> dict[str, Cost]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(library_steps, file).result()


def on_command_line(file: Path) -> Cost | str:
    if file.stat().st_size > Limits().file_bytes:
        return "past the limit"
    command = [*MIXATLAS, "analyze", file, "--target", "class", "--out", file.with_name("out")]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with measured(process.pid) as cost:
        _, errors = process.communicate()
    assert process.returncode == 0, errors.decode()
    return cost


def upload_and_map(client: Client, file: Path) -> None:
    with file.open("rb") as content:
        dataset = client.finish("/datasets", content=content, params={"filename": file.name})
    analysis = client.finish("/analyses", json={"dataset_id": dataset, "target": "class"})
    client.ok("GET", f"/analyses/{analysis}/map/figure")


def clear(client: Client) -> None:
    """Delete what was made, which also stops the tests on unseen rows that follow a map."""
    for dataset in client.ok("GET", "/datasets")["items"]:
        client.ok("DELETE", f"/datasets/{dataset['id']}")
    time.sleep(4)  # A process that was stopped is replaced.


def through_server(mode: str, file: Path, warming: Path) -> Iterator[Cost | str]:
    with running(mode, max_upload_bytes=_UPLOAD_LIMIT) as server:
        user = server.new_user()
        pids = [process.pid for process in (server.api, *server.workers)]
        upload_and_map(user, warming)
        clear(user)
        with measured(*pids) as cost:
            upload_and_map(user, file)
        yield cost
        if mode == "embedded":
            clear(user)
            with chromium() as browser, open_page(browser, server.url, user) as page:
                page.set_default_timeout(600_000)
                yield f"{median_seconds(lambda: map_file(page, file, 'class'), 1):.1f} s"


def first_job(file: Path) -> str:
    """Time the first map of an installation that has compiled nothing."""
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        with running("embedded") as server, measured() as cost:
            upload_and_map(server.client, file)
        del os.environ["NUMBA_CACHE_DIR"]
    return f"{cost.seconds:.1f} s"


def write(frame: pd.DataFrame, file: Path) -> Path:
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, plain)
    return file


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments.add_argument("--library-only", action="store_true")
    options = arguments.parse_args()
    print_setup("numba", "pandas", "pyarrow")

    steps, interfaces, gaps = {}, {}, []
    with tempfile.TemporaryDirectory() as folder:
        warming = write(mixed_table(300, 3, 3, seed=1), Path(folder) / "warming.csv")
        for name in options.tables:
            file = write(TABLES[name](options.data), Path(folder) / "table.csv")
            one_pass = max(_LEAST_PASS, median_seconds(lambda f=file: pyarrow.csv.read_csv(f), 1))
            steps[name] = in_library(file)
            gaps += [(cost.seconds / one_pass, step, name) for step, cost in steps[name].items()]
            if not options.library_only:
                rest, browser = through_server("embedded", file, warming)
                (team,) = through_server("team", file, warming)
                interfaces[name] = [on_command_line(file), rest, team, browser]
        cold = None if options.library_only else first_job(warming)

    print_table(
        ["Library, seconds", *next(iter(steps.values())), "Peak GB"],
        (
            [
                name,
                *(f"{cost.seconds:.2f}" for cost in costs.values()),
                f"{max(cost.bytes for cost in costs.values()) / 1e9:.1f}",
            ]
            for name, costs in steps.items()
        ),
    )
    if interfaces:
        header = [
            "File to map",
            "`mixatlas analyze`",
            "REST, embedded",
            "REST, Postgres",
            "Browser",
        ]
        print_table(header, ([name, *costs] for name, costs in interfaces.items()))
        print(f"The first map after installing, compilation included: {cold}\n")
    worst = sorted(gaps, reverse=True)[:8]
    print_table(["Step", "Table", "Passes"], ((s, name, f"{gap:.0f}") for gap, s, name in worst))


if __name__ == "__main__":
    main()

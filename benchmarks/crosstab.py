"""Time the segments side by side on a long and a wide table, and count its false marks.

Each table is uploaded to an embedded server and mapped on ten of its columns. The first request
for the table is the first of any kind for that analysis, so it includes loading it. The CPU time is
the API process's, which a busy machine inflates less.
"""

import tempfile
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Page

from benchmarks.common import mixed_table, parser, print_setup, print_table
from benchmarks.explorer import analyse
from mixatlas import Table
from mixatlas._core.chance import FALSE_COLUMNS
from mixatlas.segments.contrasts import Contrasts
from mixatlas.segments.dependence import Links
from mixatlas.segments.logrank import log_rank
from mixatlas.segments.ranks import Ranks
from mixatlas.segments.survival import worth_of_rows
from mixatlas.segments.tallies import Tallies
from tests.browser.driver import chromium, open_page
from tests.live import Client, Server

SHAPES = {"long": (1_000_000, 10, 10), "wide": (200, 20_000, 0)}
_ROUTES = (
    "crosstab",
    "crosstab?order=difference",
    "markers",
    "markers/figure",
    "crosstab.csv",
    "survival?time=days&event=died",
    "survival/figure?time=days&event=died",
)
_SEGMENT_SHARES = [0.4, 0.25, 0.15, 0.1, 0.07, 0.03]


def _upload(client: Client, shape: tuple[int, int, int]) -> str:
    rng, frame = np.random.default_rng(0), mixed_table(*shape, missing=0.02)
    frame = frame.assign(days=rng.exponential(400, shape[0]), died=rng.integers(2, size=shape[0]))
    options = {"columns": [f"n{n}" for n in range(10)], "n_segments": 6}
    return analyse(client, (frame.to_parquet(), "table.parquet"), options)


def timings(server: Server, client: Client, page: Page, path: str) -> Iterator[tuple[str, ...]]:
    api = psutil.Process(server.api.pid)
    for route in _ROUTES:
        cpu, start = sum(api.cpu_times()[:2]), time.perf_counter()
        client.get(f"{path}/{route}").raise_for_status()
        seconds = time.perf_counter() - start, sum(api.cpu_times()[:2]) - cpu
        yield f"GET {route}", *(f"{1000 * each:,.0f}" for each in seconds)

    page.goto(f"{path}/metrics?count=7")  # A cut whose answers the server has not kept.
    page.wait_for_load_state("networkidle")
    start = time.perf_counter()
    page.evaluate(
        "path => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')) }",
        f"{path}/table?count=7",
    )
    page.get_by_text("▲ and ▼").wait_for()
    yield "Browser: open the table", f"{1000 * (time.perf_counter() - start):,.0f}", ""


def false_findings(runs: int) -> Iterator[tuple[object, ...]]:
    """Cut rows into six segments at random, and count the runs with any finding."""
    rng = np.random.default_rng(0)
    for n_rows, weighted in product((100, 1000), (False, True)):
        size = (n_rows, 5)
        numbers = rng.lognormal(0, 2, size), rng.standard_cauchy(size), rng.poisson(0.05, size)
        values = pd.DataFrame(rng.choice([*"abcd"], size, p=[0.6, 0.3, 0.08, 0.02]))
        frame = pd.concat([pd.DataFrame(np.hstack(numbers)), values], axis=1, ignore_index=True)
        table = Table.from_frame(frame)
        links = Links(rng.lognormal(0, 0.7 * weighted, n_rows), None)
        times, events = rng.exponential(size=n_rows), rng.random(n_rows) < 0.6
        marked = differing = 0
        for _ in range(runs):
            groups = np.unique(rng.choice(6, n_rows, p=_SEGMENT_SHARES), return_inverse=True)[1]
            n_groups = groups.max() + 1
            tallies = Tallies.of(table, [*table.kinds], [], groups, n_groups, links.weights)
            ranks = Ranks.of(table, tallies, groups, links)
            marked += Contrasts.of(tallies, ranks, np.arange(n_groups), []).marks.any()
            worth = worth_of_rows(times, events, groups, links)
            differing += log_rank(times, events, groups, worth).cautious_p_value < FALSE_COLUMNS
        yield n_rows, "yes" if weighted else "no", runs, marked, differing


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--tables", nargs="*", choices=SHAPES, default=list(SHAPES))
    arguments.add_argument("--runs", type=int, default=1000, help="how many tables of noise")
    given = arguments.parse_args()
    print_setup("scipy", "playwright")
    if given.runs:
        header = ("Rows", "Weighted", "Runs", "With a mark", "With curves that differ")
        print_table(header, false_findings(given.runs))
    for name in given.tables:
        with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
            user = server.new_user()
            path = _upload(user, SHAPES[name])
            with chromium() as browser, open_page(browser, server.url, user, animated=True) as page:
                print_table((name, "ms", "CPU ms"), timings(server, user, page, path))


if __name__ == "__main__":
    main()

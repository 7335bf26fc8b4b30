"""Time visual mining over REST and in Chromium on a long table, and judge finished trees.

The table has 10 numeric and 10 categorical columns, all on the map, with 2% of cells missing.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import mixed_table, paper_table, parser, print_setup, print_table
from benchmarks.explorer import analyse
from mixatlas import Explorer, analyze
from mixatlas.mining import ROOT, Workspace
from tests.browser.driver import chromium, open_page
from tests.live import Client, Server

SPLITS = {
    "threshold": {"type": "threshold", "column": "n0", "under": 0},
    "set of values": {"type": "values", "column": "c0", "values": ["v1", "v4", "v7"]},
    "line": {"type": "line", "column": "n1", "across": "n0", "slope": 0.7, "intercept": 0.1},
}
TABLES = ("sonar", "australian", "cmc", "promoters", "arrhythmia", "isolet", "adult")
REPEATS = 7


def _row(name: str, seconds: list[float]) -> tuple[str, str, str]:
    return name, f"{1000 * statistics.median(seconds):,.0f}", f"{1000 * max(seconds):,.0f}"


def over_rest(client: Client, path: str) -> Iterator[tuple[str, str, str]]:
    def timed(method: str, route: str, body: dict[str, Any] | None = None) -> float:
        if method == "PATCH":
            body = {**(body or {}), "revision": client.ok("GET", f"{path}/tree")["revision"]}
        start = time.perf_counter()
        client.ok(method, f"{path}/{route}", json=body)
        return time.perf_counter() - start

    def repeated(name: str, *request: Any) -> tuple[str, str, str]:
        return _row(name, [timed(*request) for _ in range(REPEATS)])

    yield _row("Open the tree for the first time, loading the table", [timed("GET", "tree")])
    for name, split in SPLITS.items():
        edit = {"action": "split", "node": ROOT, "split": split}
        yield repeated(f"Split the root by a {name}, save and judge", "PATCH", "tree", edit)
    yield repeated("Preview a line", "POST", "tree/preview", {"split": SPLITS["line"]})
    yield repeated("Improve a line", "POST", "tree/improve", {"split": SPLITS["line"]})
    yield repeated("Suggest splits of the root", "GET", "tree/suggestions")
    yield repeated("Sample the root and rank 190 pairs", "GET", "plots")
    yield repeated("Brush", "POST", "plots/pick", {"ranges": [{"column": "n0", "low": 0}]})
    yield _row("Finish the tree", [timed("PATCH", "tree", {"action": "finish", "node": ROOT})])
    nodes = client.ok("GET", f"{path}/tree")["nodes"]
    leaf = max((node for node in nodes if not node["split"]), key=lambda node: sum(node["counts"]))
    edit = {"action": "split", "node": leaf["id"], "split": SPLITS["set of values"]}
    yield repeated(f"Split a leaf of that tree, of {len(nodes)} nodes", "PATCH", "tree", edit)


def in_browser(page: Page, path: str) -> Iterator[tuple[str, str, str]]:
    """Time from the click on "Apply split" until the new tree has been painted."""
    seconds = []
    for repeat in range(REPEATS):
        page.goto(f"{path}/tree?x=n0&y=n1")
        box = page.get_by_role("img", name="n1 against n0").bounding_box()
        page.mouse.move(box["x"] + 100, box["y"] + 40 + 10 * repeat)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] - 50, box["y"] + box["height"] - 80)
        page.mouse.up()
        page.wait_for_timeout(1500)
        seconds.append(page.get_by_role("button", name="Replace split").evaluate(_CLICK) / 1000)
    yield _row("Browser: from “Apply split” to the new tree on screen", seconds)


_CLICK = """async (button) => {
  const outline = document.querySelector('.outline');
  const [before, start] = [outline.textContent, performance.now()];
  button.click();
  do await new Promise(requestAnimationFrame); while (outline.textContent === before);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}"""


def finished_trees(data: Path) -> Iterator[tuple[object, ...]]:
    """Compare with scikit-learn's tree of as many leaves, on the same columns and rows."""
    for name in TABLES:
        frame = paper_table(data, name)
        analysis = analyze(frame, target="class")
        workspace = Workspace(Explorer(analysis, frame))
        summary = workspace.summarise(workspace.finish(workspace.start(), ROOT))
        X = np.column_stack([column.numbers for column in workspace.columns.values()])
        y, held, leaves = frame["class"].cat.codes, analysis.unbiased, len(summary.rules)
        peer = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
        theirs = peer.fit(X[~held], y[~held]).score(X[held], y[held])
        judged = summary.accuracy
        shares = (f"{share:.1%}" for share in (judged.accuracy, theirs, judged.baseline))
        yield name, f"{judged.rows:,}", leaves, *shares


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=1_000_000)
    arguments.add_argument("--only", choices=("speed", "accuracy"))
    given = arguments.parse_args()
    print_setup("numpy", "scikit-learn")
    if given.only != "accuracy":
        frame = mixed_table(given.rows, 10, 10, missing=0.02)
        file, options = (frame.to_parquet(), "table.parquet"), {"columns": [*frame.columns[:-1]]}
        with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
            user = server.new_user()
            path = analyse(user, file, options)
            rows = [*over_rest(user, path)]
            with chromium() as browser, open_page(browser, server.url, user, animated=True) as page:
                rows += in_browser(page, path)
        print_table((f"{given.rows:,} rows", "Median ms", "Slowest ms"), rows)
    if given.only != "speed":
        header = "Table", "Held-out rows", "Leaves", "Finished tree", "scikit-learn", "Majority"
        print_table(header, finished_trees(given.data))


if __name__ == "__main__":
    main()

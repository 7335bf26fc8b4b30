"""Time the explorer in Chromium and over REST, on long and wide tables.

Each table is uploaded to an embedded server and analysed. The first draw is of an analysis that
the server has not opened before, in a browser with an empty cache.
"""

import io
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from mixatlas.scoring.model import Model
from tests.browser.driver import chromium, open_page
from tests.live import Client, Server

# Resolves once the condition has held and the browser has painted that frame.
_PAINTED = """async () => {{
  const frame = () => new Promise(requestAnimationFrame);
  do await frame(); while (!({condition}));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - (window.released ?? 0);
}}"""
_TITLE = "document.querySelector('.js-plotly-plot')?.layout?.meta?.caption"
_STATUS = "document.querySelector('.side [role=status]')?.textContent"
_LAYERS = ("Overview", "Target", "Class pies", "A column", "Rows", "Distances", "Anomaly")


def _parquet(frame: pd.DataFrame) -> tuple[bytes, str]:
    return frame.to_parquet(), "table.parquet"


def _long(_: Path) -> tuple[tuple[bytes, str], dict]:
    frame = mixed_table(1_000_000, 10, 10, missing=0.02)
    options = {"columns": list(frame.columns[:-1]), "shape": [50, 50]}
    return _parquet(frame.assign(id=[f"C{row:07}" for row in range(len(frame))])), options


def _cns(data: Path) -> tuple[tuple[bytes, str], dict]:
    return ((data / "papers" / "cns.csv.gz").read_bytes(), "cns.csv.gz"), {}


def _wide(_: Path) -> tuple[tuple[bytes, str], dict]:
    return _parquet(mixed_table(200, 49_999, 0)), {"columns": [f"n{n}" for n in range(20)]}


TABLES = {"long": _long, "cns": _cns, "wide": _wide}


def analyse(client: Client, file: tuple[bytes, str], options: dict) -> str:
    body = {"dataset_id": client.upload(*file), "target": "class", **options}
    path = f"/analyses/{client.finish('/analyses', json=body)}"
    client.cancel_evaluations()
    return path


def _until_changed(page: Page, watched: str, act: Callable[[], None]) -> float:
    """Return the milliseconds from the release of the mouse until ``watched`` shows anew."""
    page.wait_for_load_state("networkidle")
    page.evaluate(f"window.before = {watched}")
    condition = f"{watched} && {watched} !== window.before"
    page.evaluate(f"() => {{ window.painted = ({_PAINTED.format(condition=condition)})() }}")
    act()
    elapsed = page.evaluate("window.painted")
    page.wait_for_timeout(500)
    return elapsed


def _lasso(page: Page, turn: float) -> None:
    box = page.locator(".js-plotly-plot").first.bounding_box()
    centre = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    ring = np.exp(2j * np.pi * np.linspace(0, 1, 9))
    start, *rest = centre + box["height"] * (0.15 * np.exp(2j * np.pi * turn) + 0.2 * ring)
    page.mouse.move(start.real, start.imag)
    page.mouse.down()
    for point in rest:
        page.mouse.move(point.real, point.imag)
    page.wait_for_timeout(200)
    page.mouse.up()


def in_browser(page: Page, path: str) -> Iterator[tuple[str, str]]:
    page.add_init_script("addEventListener('mouseup', (e) => (released = e.timeStamp), true)")
    page.goto(path, wait_until="commit")
    drawn = page.evaluate(_PAINTED.format(condition="document.querySelector('.js-fill')"))
    yield "Browser: first draw", f"{drawn:.0f}"
    picker = page.get_by_role("radiogroup", name="Layer")
    layers = [_until_changed(page, _TITLE, picker.get_by_text(name).click) for name in _LAYERS]
    yield "Browser: change of layer, median (slowest)", _spread(layers)
    lassos = [_until_changed(page, _STATUS, lambda t=t: _lasso(page, t / 5)) for t in range(5)]
    yield "Browser: lasso profile, median (slowest)", _spread(lassos)


def _spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ({max(times):.0f})"


def over_rest(client: Client, path: str) -> Iterator[tuple[str, str]]:
    def get(route: str) -> bytes:
        return client.get(f"{path}/{route}").raise_for_status().content

    def timed(work: Callable[[], object], repeats: int) -> str:
        return f"{1000 * median_seconds(work, repeats):,.1f}"

    def get_afresh(route: str) -> bytes:
        """The server keeps answers by their address, so give each request its own."""
        return get(f"{route}{'&' if '?' in route else '?'}afresh={uuid4()}")

    for route in ("map/figure", "profile?units=0-9", "map/planes?limit=24", "rows?order=unusual"):
        yield f"GET {route}", timed(lambda route=route: get_afresh(route), 5)
    for route in ("segments?count=11", "rows?search=0042", "report.html", "rows.csv"):
        yield f"GET {route}, first time", timed(lambda route=route: get(route), 1)
    page = client.ok("GET", f"{path}/rows")
    if len(client.ok("GET", f"{path}/map/columns", params={"offset": 16_000})["items"]) == 0:
        yield "GET rows.xlsx", timed(lambda: get("rows.xlsx"), 1)

    model = Model.load(io.BytesIO(get("model")))
    rows = [dict(zip(page["columns"], row["values"], strict=True)) for row in page["items"]]
    yield "Library: score one row", timed(lambda: model.score_records(rows[:1]), 101)
    for size, repeats in ((1, 101), (10_000, 3)):
        body = {"rows": [{name: row[name] for name in model.som.columns_} for row in rows]}
        body["rows"] = (body["rows"] * 200)[:size]
        score = timed(lambda body=body: client.ok("POST", f"{path}/score", json=body), repeats)
        yield f"POST score, rows: {size:,}", score


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    given = arguments.parse_args()
    print_setup("plotly", "playwright")
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        user = server.new_user()
        for name in given.tables:
            path = analyse(user, *TABLES[name](given.data))
            with open_page(browser, server.url, user, animated=True) as page:
                timings = list(in_browser(page, path))
            print_table((name, "ms"), [*timings, *over_rest(user, path)])


if __name__ == "__main__":
    main()

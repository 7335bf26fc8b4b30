"""The features as requests to a server that has seen no such table before."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.everything.measuring import (
    FILTER,
    TARGET,
    UPLOAD_LIMIT,
    Cost,
    Files,
    Meter,
)
from benchmarks.jobs import NEVER, finish, upload, wait_until_idle
from benchmarks.service import running
from mixatlas.mining import ROOT
from tests.live import Client, Postgres, Server

_SCORED = "SELECT * FROM scored"


def run(files: Files, mode: str = "embedded") -> dict[str, Cost]:
    with warm_server(files, mode) as (server, client, timed):
        analysis = _features(client, files, timed)
        if files.fits_a_sheet:
            _to_a_database_and_back(server, client, analysis, timed)
    return timed.costs


@contextmanager
def warm_server(files: Files, mode: str) -> Iterator[tuple[Server, Client, Meter]]:
    with running(mode, max_upload_bytes=UPLOAD_LIMIT) as server:
        client = server.new_user()
        client.timeout = 600
        _features(client, files.for_warming(), Meter([]))
        time.sleep(2)  # The worker's spare process finishes starting.
        yield server, client, Meter([process.pid for process in (server.api, *server.workers)])


def _features(client: Client, files: Files, timed: Meter) -> str:
    def get(*routes: str) -> None:
        for route in routes:
            with client.stream("GET", route) as response:
                for _ in response.raise_for_status().iter_bytes():
                    pass

    with timed("Read"):
        dataset = upload(client, files.table)
    with timed("Map"):
        analysis = finish(client, "/analyses", json={"dataset_id": dataset, "target": TARGET})
        path = f"/analyses/{analysis}"
        get(f"{path}/map/figure")
    with timed("Test on unseen rows"):
        wait_until_idle(client)
    with timed("Profile"):
        get(f"{path}/profile?units=0-2")
    with timed("Segments"):
        n_segments = len(client.ok("GET", f"{path}/segments")["segments"])
        get(f"{path}/segments/figure")
    views = {
        "Recut": f"segments?count={n_segments + 1}",
        "Side by side": "crosstab",
        "Pockets": "pockets",
        "Planes": "map/planes?limit=24",
        "Unusual rows": "rows?order=unusual",
        "Votes": "selection",
        "Hierarchies": files.has_categories and "hierarchies",
        "Plots": "plots",
        "Report": "report.html",
        "Slides": "report.pptx",
        "Workbook": "report.xlsx?rows=false",
        "rows.csv": "rows.csv",
        "rows.xlsx": files.fits_a_sheet and "rows.xlsx",
    }
    for feature, route in views.items():
        if route:
            with timed(feature):
                get(f"{path}/{route}")
    with timed("Score a file"):
        get(f"/scorings/{upload(client, files.table, f'{path}/scorings')}/rows.csv")
    with timed("Finish a tree"):
        client.ok("PATCH", f"{path}/tree", json={"action": "finish", "node": ROOT, "revision": 0})
    if client.ok("GET", f"{path}/hierarchies?limit=1")["total"]:
        with timed("Compare methods"):
            made = client.ok("POST", f"{path}/compare-methods")["items"]
            wait_until_idle(client)
            client.ok("GET", "/comparison", params={"analysis_id": [each["id"] for each in made]})
    with timed("Append"):
        upload(client, files.more, f"/datasets/{dataset}/versions", mode="append")
    yearly = {"analysis_id": analysis, "cron": NEVER}
    with timed("Retrain"):
        schedule = client.ok("POST", "/schedules", json=yearly)["id"]
        get(f"/runs/{finish(client, f'/schedules/{schedule}/run')}")
    wait_until_idle(client)
    with timed("Find groups"):
        groups = finish(client, "/analyses", json={"dataset_id": dataset, "excluded": [TARGET]})
        get(f"/analyses/{groups}/map/figure")
    with timed("Prepare"):
        finish(client, "/datasets/derived", json={"inputs": {"given": dataset}, "sql": FILTER})
    return analysis


def _to_a_database_and_back(server: Server, client: Client, analysis: str, timed: Meter) -> None:
    """Write every row with its scores to Postgres, and fetch them as a new dataset."""
    project = client.ok("GET", f"/analyses/{analysis}")["project_id"]
    with Postgres() as postgres:
        shop = {"name": "Shop", "url": postgres.new_database()}
        connection = {"connection_id": server.client.ok("POST", "/connections", json=shop)["id"]}
        server.client.ok("PUT", f"/connections/{connection['connection_id']}/grants/{project}")
        plan = {"analysis_id": analysis, "cron": NEVER, "retrain": False}
        plan["destination"] = connection | {"table": "scored"}
        schedule = client.ok("POST", "/schedules", json=plan)["id"]
        with timed("Write back"):
            finish(client, f"/schedules/{schedule}/run")
        with timed("Fetch"):
            finish(client, "/datasets/from-source", json=connection | {"query": _SCORED})

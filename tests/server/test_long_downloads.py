"""A team's server on which a small table counts as long, and no process may load one whole."""

import io
import json
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pandas as pd
import psutil
import psycopg
import pytest
from prometheus_client.parser import text_string_to_metric_families

from mixatlas_worker.leases import MAX_CRASHES
from tests.live import Server, run_sql
from tests.live.processes import wait_until
from tests.long_tables import ENVIRONMENT
from tests.server.furnish import furnish
from tests.server.test_access import Route

ASYNC = {"Prefer": "respond-async"}
N_ROWS = 640


def customers():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=N_ROWS)
    return pd.DataFrame(
        {
            "customer_id": [f"C{n:05}" for n in range(N_ROWS)],
            "plan": np.array(["basic", "plus", "max"])[group],
            "months": (group * 20 + rng.uniform(1, 25, N_ROWS)).round(1),
            "died": rng.integers(2, size=N_ROWS),
            "left": np.where(rng.random(N_ROWS) < np.array([0.05, 0.2, 0.9])[group], "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory, postgres, redis):
    urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
    settings = {"short_table_cells": 0, "api_processes": 2, "lease_seconds": 300}
    server = Server(tmp_path_factory.mktemp("long"), **urls, **settings)
    server.env |= ENVIRONMENT
    with server:
        yield server


@pytest.fixture(scope="module")
def ids(server):
    """One of everything, but with a dataset and a map of the customers."""
    client, ids = server.client, furnish(server)
    dataset = client.upload(customers().to_csv(index=False).encode(), project_id=ids["project_id"])
    request = {"dataset_id": dataset, "target": "left", "columns": ["plan", "months"]}
    analysis = client.finish("/analyses", json=request | {"sample_size": 400, "key": "customer_id"})
    yearly = {"analysis_id": analysis, "cron": "0 3 1 1 *"}  # Else the new version starts a run.
    schedule = client.ok("POST", "/schedules", json=yearly)["id"]
    older = customers().assign(months=lambda frame: frame["months"] + 1)
    older.loc[:29, ["plan", "months"]] = "max", 50  # So that some change their segment.
    content = older.to_csv(index=False)
    client.finish(f"/datasets/{dataset}/versions?filename=older.csv", content=content)
    return ids | {
        "dataset_id": dataset,
        "version_id": client.ok("GET", f"/datasets/{dataset}")["latest"]["id"],
        "part_id": client.ok("GET", f"/datasets/{dataset}/parts")["items"][0]["id"],
        "analysis_id": analysis,
        "schedule_id": schedule,
        "run_id": client.finish(f"/schedules/{schedule}/run"),
    }


@pytest.fixture
def path(ids):
    return f"/analyses/{ids['analysis_id']}"


@contextmanager
def worker_paused(server):
    server.workers[0].suspend()
    try:
        yield
    finally:
        server.workers[0].resume()


def scalar(server, query):
    with psycopg.connect(server.env["MIXATLAS_DATABASE_URL"]) as connection:
        return connection.execute(query).fetchone()[0]


def test_finishing_a_tree_waits_for_its_job_and_is_saved_once(server, path):
    client, finish = server.client, {"action": "finish", "node": 1, "revision": 0}
    assert client.patch(f"{path}/tree", json=finish | {"node": 5}).status_code == 422
    accepted = client.patch(f"{path}/tree", json=finish, headers=ASYNC)
    assert accepted.status_code == 202
    tree = client.ok("PATCH", f"{path}/tree", json=finish)
    assert client.ok("GET", f"/jobs/{accepted.json()['job_id']}")["state"] == "succeeded"
    assert (tree["revision"], len(tree["nodes"]) > 1) == (1, True)
    assert f" of the table’s {N_ROWS} rows" in tree["accuracy"]["basis"]
    assert client.patch(f"{path}/tree", json=finish).status_code == 409


def test_no_get_route_loads_a_long_table(server, ids, path):
    """Loading one whole raises, which answers 500 in the API and fails a job with 422."""
    description = server.client.get(f"{server.url}/openapi.json").json()
    paths = [each for each, methods in description["paths"].items() if "get" in methods]
    named = {"time": "months", "event": "died", "column": "plan", "name": "plan"}
    answers = {}
    for route in (Route(description, each, "get", ids) for each in paths):
        query = route.options["params"]
        query |= {name: named[name] for name in query.keys() & named.keys()}
        route.path = route.path.replace("someone@example.org", "plan")
        answers[route.name] = route.send(server.client)
    for query in (
        "rows?order=unusual&search=C001",
        "rows?order=typical&segment=1",
        "rows?pocket=1",
        "rows.csv?order=unusual&search=C00",
        "segments?count=5",
        *(
            f"map/figure?layer={each['name']}&column=plan"
            for each in answers["get_map"].json()["layers"]
        ),
    ):
        answers[query] = server.client.get(f"{path}/{query}")
    refused = {name: answer.text for name, answer in answers.items() if answer.status_code != 200}
    # The connection leads nowhere, and only a map without a target has figures for each count.
    assert refused.keys() <= {"list_tables", "list_objects", "get_counts_figure"}, refused
    assert "rows of a long table" not in server.log.read_text()


def test_a_viewer_downloads_and_the_file_is_reused_until_an_edit(server, ids, path):
    viewer = server.new_user()
    joining = {"email": viewer.user["email"], "role": "viewer"}
    server.client.ok("POST", f"/projects/{ids['project_id']}/members", json=joining)
    address = f"{path}/rows.csv?order=typical"

    accepted = viewer.get(address, headers=ASYNC)
    assert (accepted.status_code, viewer.wait(accepted.json()["job_id"])["state"]) == (
        202,
        "succeeded",
    )
    with worker_paused(server):
        again = viewer.get(f"{address}&bom=true", headers=ASYNC)
    rows = pd.read_csv(io.BytesIO(again.content)).sort_values("customer_id", ignore_index=True)
    pd.testing.assert_frame_equal(rows.iloc[:, :5], customers())
    assert "export" not in {job["kind"] for job in viewer.ok("GET", "/jobs")["items"]}

    revision = viewer.ok("GET", f"{path}/segments")["revision"]
    rename = {"action": "rename", "segment": 1, "name": "Loyal", "revision": revision}
    server.client.ok("PATCH", f"{path}/segments", json=rename)
    assert "Loyal" in viewer.get(address).text
    assert viewer.get(f"{path}/rows.csv?segment=99", headers=ASYNC).status_code == 422
    assert "pocket" in viewer.get(f"{path}/rows.csv?pocket=99").json()["detail"]


def test_a_run_delivers_every_row_and_one_whose_process_keeps_dying_is_told(
    server, ids, postgres, webhook
):
    client, url = server.client, postgres.new_database()
    shop, team = (
        client.ok(
            "POST", f"/connections?project_id={ids['project_id']}", json={"name": "Ours", "url": to}
        )["id"]
        for to in (url, f"http://{webhook.host}/")
    )
    plan = {"destination": {"connection_id": shop, "table": "segments"}, "notify": [team]}
    plan = {"analysis_id": ids["analysis_id"], "retrain": False, "cron": "0 3 1 1 *", **plan}
    path = f"/schedules/{client.ok('POST', '/schedules', json=plan)['id']}"
    run = client.ok("GET", f"/runs/{client.finish(f'{path}/run')}")

    was, now = (
        pd.read_csv(io.BytesIO(client.get(f"{each}/rows.csv").content), index_col=0)["segment"]
        for each in (f"/analyses/{ids['analysis_id']}", path)
    )
    written = "SELECT customer_id, segment FROM segments"
    assert (run_sql(url, written), len(now)) == (list(now.items()), N_ROWS)
    flows = {(flow["before"], flow["after"]): flow["size"] for flow in run["movement"]["flows"]}
    assert flows == Counter(zip(was, now, strict=True))
    moves = pd.read_csv(io.BytesIO(client.get(f"/runs/{run['id']}/moves.csv").content))
    assert sorted(moves["customer_id"]) == list(now.index[was != now]) != []

    with psycopg.connect(url) as blocker:
        blocker.execute("LOCK segments IN SHARE MODE")
        job = client.ok("POST", f"{path}/rescore")["job_id"]
        wait_until(lambda: run_sql(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        scalar(
            server, f"UPDATE jobs SET crashes = {MAX_CRASHES - 1} WHERE id = '{job}' RETURNING 1"
        )
        (started,) = (
            line for line in server.log.read_text().splitlines() if job in line and "pid" in line
        )
        psutil.Process(json.loads(started)["pid"]).kill()
        (notice,) = wait_until(lambda: [n for n in webhook.received if "failed" in n["title"]])
    assert f"interrupted {MAX_CRASHES} times" in notice["message"]
    assert "“segments” was not replaced" in notice["message"]
    assert run_sql(url, written) == list(now.items())
    client.ok("DELETE", path)


def test_waiting_downloads_hold_nothing_and_share_one_job(server, path):
    """They outnumber the threads and the connections of both API processes."""
    count_jobs = "SELECT count(*) FROM jobs WHERE lane = 'export'"
    before = scalar(server, count_jobs)
    with ThreadPoolExecutor(90) as pool, worker_paused(server):
        address = f"{path}/rows.xlsx?segment=1"
        downloads = [pool.submit(server.client.get, address, timeout=600) for _ in range(90)]
        wait_until(lambda: scalar(server, count_jobs) > before)
        other = server.new_client(server.token)
        for _ in range(5):
            other.ok("GET", "/health/api")
            other.ok("GET", f"{path}/report.xlsx", headers=ASYNC)
            other.ok("POST", f"{path}/score", json={"rows": [{"plan": "max", "months": 50}]})
        assert not any(download.done() for download in downloads)
    (content,) = {download.result().content for download in downloads}
    assert zipfile.ZipFile(io.BytesIO(content)).testzip() is None
    assert scalar(server, count_jobs) == before + 2


def test_a_page_that_waited_through_an_edit_is_not_kept_as_the_latest(server, path):
    client, address = server.new_client(server.token), f"{path}/rows?search=C0"
    revision = client.ok("GET", f"{path}/segments")["revision"]
    queued = "SELECT count(*) FROM jobs WHERE lane = 'export' AND state = 'queued'"
    with ThreadPoolExecutor(1) as pool, worker_paused(server):
        waiting = pool.submit(client.ok, "GET", address)
        wait_until(lambda: scalar(server, queued))
        merge = {"action": "merge", "segments": [1, 2], "revision": revision}
        server.client.ok("PATCH", f"{path}/segments", json=merge)
    # The client keeps its connection, so the same API process answers both.
    pages = waiting.result(), client.ok("GET", address)
    before, after = ({row["segment"] for row in page["items"]} & {1, 2} for page in pages)
    assert (len(before), len(after)) == (2, 1)


def test_metrics_count_the_requests_of_every_process(server):
    def counted():
        text = server.new_client(server.token).get("/metrics").text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        own = (s for s in samples if s.name.endswith("_count") and s.labels["route"] == "get_me")
        return sum(sample.value for sample in own)

    before, processes = counted(), server.api.children()
    for process in (each for each in processes if "--multiprocessing-fork" in each.cmdline()):
        process.suspend()  # So the other one answers.
        server.new_client(server.token).ok("GET", "/me")
        process.resume()
    wait_until(lambda: counted() == before + 2, 10)


def test_a_cancelled_download_can_be_asked_for_again_and_a_deletion_ends_it(server, ids):
    client = server.client
    analysis = client.finish("/analyses", json={"dataset_id": ids["dataset_id"]})
    address = f"/analyses/{analysis}/rows.csv"
    with worker_paused(server):
        job = client.ok("GET", address, headers=ASYNC)["job_id"]
        client.ok("POST", f"/jobs/{job}/cancel")
    assert len(client.get(address).text.splitlines()) == N_ROWS + 1
    assert client.ok("GET", f"/analyses/{analysis}/deletion")["also"] == []
    queued = "SELECT count(*) FROM jobs WHERE lane = 'export' AND state = 'queued'"
    with ThreadPoolExecutor(1) as pool, worker_paused(server):
        waiting = pool.submit(client.get, f"{address}?order=unusual")
        wait_until(lambda: scalar(server, queued))
        client.ok("DELETE", f"/analyses/{analysis}")
        assert waiting.result().status_code == 404
    assert not scalar(server, f"SELECT count(*) FROM exports WHERE analysis_id = '{analysis}'")


def test_a_file_that_nobody_asks_for_is_swept_with_its_job(server, path):
    for order in ("table", "unusual"):
        server.client.get(f"{path}/rows.csv?segment=1&order={order}").raise_for_status()
    newest = "SELECT file_id FROM exports ORDER BY used_at DESC LIMIT 1"
    kept, blobs = scalar(server, newest), scalar(server, "SELECT count(*) FROM blobs")
    long_ago = "timestamp '2020-01-01'"
    scalar(server, f"UPDATE exports SET used_at = {long_ago} WHERE file_id <> '{kept}' RETURNING 1")
    ended = "lane = 'export' AND finished_at IS NOT NULL"
    scalar(server, f"UPDATE jobs SET finished_at = {long_ago} WHERE {ended} RETURNING 1")
    wait_until(lambda: scalar(server, "SELECT count(*) FROM blobs") < blobs)
    assert scalar(server, newest) == kept
    assert scalar(server, "SELECT count(*) FROM exports WHERE used_at < '2021-01-01'") == 0

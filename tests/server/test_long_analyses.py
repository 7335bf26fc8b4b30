"""A server on which no process may load a long table, and any table of over 100 rows is long."""

import io

import pytest

from mixatlas import Explorer, analyze, examples, read_table
from mixatlas.figures.layers import LAYERS
from mixatlas.insights.rows import row_page, rows_of
from tests.live import Server, wait_until
from tests.long_tables import ENVIRONMENT

ASYNC = {"Prefer": "respond-async"}
ROWS = examples.subscribers()
COLUMNS = ["plan", "monthly fee", "hours a week", "support tickets", "age"]
OPTIONS = {"target": "left", "columns": COLUMNS, "sample_size": 800, "shape": (3, 4)}
FILE = ROWS[:2000].to_csv(index=False).encode()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("long"), short_table_cells=0)
    server.env |= ENVIRONMENT
    with server:
        yield server.client


@pytest.fixture(scope="module")
def made(client):
    dataset = client.upload(FILE)
    return dataset, client.finish("/analyses", json={"dataset_id": dataset, **OPTIONS})


def test_the_explorer_answers_as_the_library_does_in_memory(client, made):
    path, table = f"/analyses/{made[1]}", read_table(io.BytesIO(FILE))
    explorer = Explorer(analyze(table, **OPTIONS), table)
    assert client.ok("GET", f"{path}/map")["hits"] == explorer.hits.tolist()
    assert client.ok("GET", f"{path}/segments?count=5")["segments"] == [
        each.model_dump(mode="json") for each in explorer.recut(5).segments()
    ]
    survival = "survival?time=months subscribed&event=left"
    layers = [f"map/figure?layer={name}&column=age" for name in LAYERS]
    for route in ["crosstab", "pockets", "survival/columns", survival, "score/columns", *layers]:
        client.ok("GET", f"{path}/{route}")
    assert "random sample" in " ".join(client.ok("GET", path)["notes"])

    first = explorer.segmentation.mask(1)
    for query, rows, needs_job in [
        ({"order": "unusual"}, rows_of(explorer), False),
        ({"order": "typical", "segment": 1}, rows_of(explorer, first), False),
        ({"order": "table", "pocket": 1}, rows_of(explorer, pocket=1), False),
        ({"order": "unusual", "offset": 1900}, rows_of(explorer), True),
        ({"order": "table", "search": "s-0190"}, rows_of(explorer, search="s-0190"), True),
    ]:
        params = query | {"limit": 4}
        at_once = client.get(f"{path}/rows", params=params, headers=ASYNC)
        assert at_once.status_code == (202 if needs_job else 200)
        expected = row_page(explorer, rows, query["order"], query.get("offset", 0), 4)
        assert client.ok("GET", f"{path}/rows", params=params) == expected.model_dump(mode="json")
    assert client.get(f"{path}/rows?pocket=99&search=s").status_code == 422

    client.ok("PUT", f"{path}/positive", json={"positive": "No"})
    assert client.get(f"{path}/pockets", headers=ASYNC).status_code == 202
    for route in ("map/figure?layer=pockets", "pockets.csv", "rows?pocket=1"):
        client.get(f"{path}/{route}").raise_for_status()
    listed = explorer.about("No").found_pockets.listed
    assert client.ok("GET", f"{path}/pockets") == listed.model_dump(mode="json")
    client.ok("PUT", f"{path}/positive", json={"positive": "Yes"})


def test_a_schedule_retrains_on_appended_rows_and_the_result_is_evaluated(client, made):
    dataset, analysis = made
    created = client.ok("POST", "/schedules", json={"analysis_id": analysis})
    schedule = f"/schedules/{created['id']}"
    more = ROWS[2000:2300].to_csv(index=False).encode()
    params = {"filename": "more.csv", "mode": "append"}
    client.finish(f"/datasets/{dataset}/versions", content=more, params=params)
    run = wait_until(
        lambda: (run := client.ok("GET", schedule)["last_run"]) and run["reason"] and run, 120
    )
    assert run["state"] == "promoted", run
    path = f"/analyses/{run['analysis_id']}"
    assert sum(client.ok("GET", f"{path}/map")["hits"]) == 2300
    evaluation = client.ok("GET", path)["evaluation_job"]
    assert client.wait(evaluation["id"])["state"] == "succeeded"

"""From upload to analysis over REST."""

import plotly.graph_objects as go
import pytest

from mixatlas import examples

DRINK = examples.drink().head(400)
PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256))


def csv(frame):
    return frame.to_csv(index=False).encode()


@pytest.fixture(scope="module")
def client(embedded_server):
    return embedded_server.new_user()


@pytest.fixture(scope="module")
def drink(client):
    request = {"dataset_id": client.upload(csv(DRINK)), "target": "Class"}
    return client.ok("GET", f"/analyses/{client.finish('/analyses', json=request)}")


def test_adult_goes_from_upload_to_map_in_both_modes(server, data):
    client = server.new_user()
    dataset = client.upload(data / "papers/adult.csv.gz")
    made = client.finish("/analyses", json={"dataset_id": dataset, "target": "class"})
    (analysis,) = client.ok("GET", "/analyses", params={"dataset_id": dataset})["items"]
    assert analysis["id"] == made
    assert {"age", "capital-gain"} <= set(analysis["columns"])
    assert "fnlwgt" not in analysis["columns"]
    assert analysis["quality"]["mse"] > 0
    assert analysis["quality"]["entropy"] < 0.55  # The whole table has 0.79.
    assert client.get(f"/analyses/{made}/rows.csv").text.count("\n") == 48_843
    client.ok("DELETE", f"/datasets/{dataset}")


@pytest.mark.parametrize(("name", "has_trees"), [("cns.csv.gz", False), ("promoters.csv", True)])
def test_wide_and_categorical_tables_go_through(client, data, name, has_trees):
    dataset = client.upload(data / "papers" / name)
    made = client.finish("/analyses", json={"dataset_id": dataset, "target": "class"})
    columns = client.ok("GET", f"/analyses/{made}")["columns"]
    report = client.ok("GET", f"/analyses/{made}/selection")["report"]
    assert 1 <= len(columns) <= 20
    assert len(report["experts"]) >= 6
    assert client.ok("GET", f"/analyses/{made}/hierarchies")["total"] == has_trees * len(columns)
    client.ok("DELETE", f"/datasets/{dataset}")


def test_each_stage_serves_valid_figures(client, drink):
    path = f"/analyses/{drink['id']}"
    assert client.wait(drink["evaluation_job"]["id"])["state"] == "succeeded"
    selection = client.ok("GET", f"{path}/selection")["figures"]
    trees = client.ok("GET", f"{path}/hierarchies")["items"]
    figures = [
        *selection.values(),
        *(tree["dendrogram"] for tree in trees),
        client.ok("GET", f"{path}/hierarchies/cpm", params={"column": "Drink"}),
        client.ok("GET", f"{path}/training-curve"),
    ]
    assert len(selection) == 5
    assert all(go.Figure(figure).data for figure in figures)
    assert client.ok("GET", path)["evaluation"]["assessment"]["accuracy"] == 1


def test_the_stored_request_reproduces_the_analysis(client, drink):
    request = {"dataset_id": drink["dataset_id"], "lattice": "rect", "random_state": 7}
    first = client.ok("GET", f"/analyses/{client.finish('/analyses', json=request)}")
    again = client.ok("GET", f"/analyses/{client.finish('/analyses', json=first['request'])}")
    assert first["request"] == {**request, "version": 1}
    assert again["quality"] == first["quality"]
    assert (first["quality"]["entropy"], first["evaluation_job"]) == (None, None)


def test_one_request_compares_the_methods(client, drink):
    items = client.ok("POST", f"/analyses/{drink['id']}/compare-methods")["items"]
    assert [client.wait(item["job_id"])["state"] for item in items] == ["succeeded"] * 4
    compared = client.ok("GET", "/comparison", params={"analysis_id": [i["id"] for i in items]})
    comparable = {row["key"]: row["comparable"] for row in compared["metrics"]}
    assert [each["name"] for each in compared["analyses"]] == ["1-of-k", "DCUL", "COFC", "Profile"]
    assert (comparable["entropy"], comparable["mse"]) == (True, False)


def test_methods_are_compared_on_a_map_with_a_spread_factor(client, drink):
    request = {"dataset_id": drink["dataset_id"], "columns": drink["columns"], "spread_factor": 0.3}
    grown = client.finish("/analyses", json=request)
    items = client.ok("POST", f"/analyses/{grown}/compare-methods")["items"]
    assert {client.wait(item["job_id"])["state"] for item in items} == {"succeeded"}
    assert client.get("/analyses", params={"dataset_id": drink["dataset_id"]}).is_success


def test_versions_of_one_length_are_not_the_same_rows(client):
    dataset = client.upload(csv(DRINK[:200]))
    client.finish(f"/datasets/{dataset}/versions?filename=t.csv", content=csv(DRINK[200:]))
    request = {"dataset_id": dataset, "columns": ["N1", "N2"], "shape": [3, 3]}
    ids = [client.finish("/analyses", json=request | {"version": number}) for number in (1, 2)]
    metrics = client.ok("GET", "/comparison", params={"analysis_id": ids})["metrics"]
    assert {row["reason"] for row in metrics} == {"The maps were made from different rows."}


def cause_of(client, response):
    """The message of a refusal, or else of the job that failed."""
    if response.status_code != 202:
        assert response.status_code == 422, response.text
        return response.json()["detail"]
    job = client.wait(response.json()["job_id"])
    assert job["state"] == "failed"
    return job["error"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (PNG, "image")], ids=["empty", "png"]
)
def test_a_file_that_is_no_table_names_the_cause(client, content, cause):
    response = client.post("/datasets", params={"filename": "table.csv"}, content=content)
    assert cause in cause_of(client, response)


@pytest.mark.parametrize(
    ("frame", "target", "cause"),
    [
        (DRINK, "Klass", "'Klass' is not in the table"),
        (DRINK.assign(Class="E"), "Class", "only one class"),
        (DRINK[["Class"]].assign(same=1), "Class", "no usable column"),
    ],
)
def test_a_bad_request_names_the_cause_and_loses_nothing(client, frame, target, cause):
    dataset = client.upload(csv(frame))
    response = client.post("/analyses", json={"dataset_id": dataset, "target": target})
    assert cause in cause_of(client, response)
    assert client.ok("GET", f"/datasets/{dataset}")["latest"]["n_rows"] == len(frame)

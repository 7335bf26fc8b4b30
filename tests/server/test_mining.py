"""The saved tree over REST."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from mixatlas import Model, examples

DRINK = examples.drink()
ROWS = DRINK[::100].drop(columns="Class").to_dict("records")
SPLIT = {"action": "split", "node": 1, "split": {"type": "threshold", "column": "N2", "under": 450}}


def analyse(client, **options):
    dataset = client.upload(DRINK.to_csv(index=False).encode())
    body = {"dataset_id": dataset, "columns": ["Dept", "N1", "N2"], "shape": [4, 4], **options}
    return f"/analyses/{client.finish('/analyses', json=body)}"


@pytest.fixture
def client(embedded_server):
    return embedded_server.client


def test_edits_can_be_undone_one_by_one_and_restored(client):
    path = f"{analyse(client, target='Class')}/tree"
    trees = [client.ok("GET", path)]
    undo = {"action": "undo"}
    edits = [SPLIT, {"action": "finish", "node": 1}, {"action": "prune", "node": 3}]
    for edit in (*edits, undo, undo, undo, {"action": "restore", "to": 2}, undo):
        trees.append(client.ok("PATCH", path, json=edit | {"revision": trees[-1]["revision"]}))
    assert [len(tree["rules"]) for tree in trees] == [1, 2, 4, 3, 4, 2, 1, 4, 1]
    assert trees[2]["nodes"] == trees[4]["nodes"] == trees[7]["nodes"]
    assert client.ok("GET", path) == trees[-1]
    assert not trees[-1]["can_undo"]
    assert client.patch(path, json=undo | {"revision": 8}).status_code == 422
    assert (
        client.ok("GET", f"{path}/revisions")["items"][-1]["change"] == "split tree node 1 by “N2”"
    )


def test_of_simultaneous_edits_one_is_saved(server):
    path = f"{analyse(server.client, target='Class')}/tree"
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(
            lambda _: server.client.patch(path, json=SPLIT | {"revision": 0}), range(4)
        )
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert server.client.ok("GET", path)["nodes"][0]["split"]["under"] == 450


def test_the_tree_reaches_scores_the_model_and_the_report(client):
    path = analyse(client, target="Class")

    def scored():
        return [
            r["tree_class"] for r in client.ok("POST", f"{path}/score", json={"rows": ROWS})["rows"]
        ]

    assert set(scored()) == {None}
    client.ok("PATCH", f"{path}/tree", json={"action": "finish", "node": 1, "revision": 0})
    model = Model.load(io.BytesIO(client.get(f"{path}/model").content))
    assert scored() == model.score(ROWS)["tree_class"].tolist() == DRINK["Class"][::100].tolist()
    assert "A decision tree for" in client.get(f"{path}/report.html").text
    client.ok("PATCH", f"{path}/tree", json={"action": "undo", "revision": 1})
    assert set(scored()) == {None}
    assert client.ok("GET", f"{path}/plots?node=2&revision=1")["rows"] < 1000


def test_without_a_target_the_plots_follow_the_segments(client):
    path = analyse(client)
    assert len(client.ok("GET", f"{path}/plots?count=2")["classes"]) == 2
    client.ok("PATCH", f"{path}/segments", json={"action": "recut", "count": 5, "revision": 0})
    assert len(client.ok("GET", f"{path}/plots")["classes"]) == 5
    assert "needs a target" in client.get(f"{path}/tree").json()["detail"]

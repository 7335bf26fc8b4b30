"""Uploads, readings and versions, through the API of both modes."""

import json

import pytest

from tests.server.versions.desk import Dataset

PARCELS = "zip;day;weight;size;carrier\n" + "".join(
    f"0210{n % 3};{n + 10}/01/2024;{n},5;{n % 3 + 1};{'Post' if n % 2 else 'Van'}\n"
    for n in range(12)
)
HEADER = PARCELS.partition("\n")[0] + "\n"


@pytest.fixture
def parcels(server):
    return Dataset.upload(server.client, PARCELS)


def test_columns_preview_and_reading(parcels):
    assert (
        parcels.get("/reading")["settled"].items()
        >= {"separator": ";", "decimal": ",", "day_first": True}.items()
    )
    assert parcels.get("/preview", limit=1, offset=1, first_column=1)["rows"] == [
        ["2024-01-11", "1.5", "2", "Post"]
    ]
    page = parcels.get("/columns", search="EIGH")
    (weight,) = page["items"]
    assert (page["total"], weight["distinct"], weight["low"], weight["high"]) == (
        1,
        12,
        "0.5",
        "11.5",
    )
    assert sum(bar["count"] for bar in weight["histogram"]) == 12
    assert parcels.get("/columns", kind="categorical", offset=1)["items"][0]["values"] == [
        "Post",
        "Van",
    ]


def test_a_hint_is_one_change_away_and_earlier_versions_stay(parcels):
    (size,) = parcels.get("/columns", hinted=True)["items"]
    parcels.reread(size["findings"][0]["changes"][1]["options"])
    parcels.reread({"markers": {"weight": ["0,5"]}})
    assert (parcels.kinds()["size"], parcels.kinds(version=1)["size"]) == ("ordered", "numeric")
    assert parcels.get("/preview")["rows"][0][2] is None
    assert parcels.get("/versions")["items"][1]["changes"] == [
        "'size': numeric before, now ordered."
    ]
    parcels.reread({}, afresh=True)
    assert parcels.kinds() == parcels.kinds(version=1)


def test_a_change_that_fails_loses_nothing(parcels):
    assert "'carrier'" in parcels.reread({"kinds": {"carrier": "numeric"}})["error"]
    assert parcels.get()["current"]["number"] == 1
    assert parcels.reread({"kinds": {"size": "text"}})["state"] == "succeeded"


def test_an_ambiguous_upload_is_rescued_without_sending_it_again(server):
    dataset = Dataset.upload(server.client, "day;amount\n01/02/2024;1,234\n03/04/2024;2,345\n")
    assert "line 2" in dataset.job["error"]
    assert server.client.get(f"{dataset.path}/columns").status_code == 409
    for _ in range(2):
        dataset.reread(dataset.get()["latest"]["choices"][0]["options"])
    assert dataset.get("/preview")["rows"][0] == ["2024-02-01", "1234"]


def test_options_go_with_the_upload(embedded_server):
    client = embedded_server.client
    options = {"transpose": True, "missing": ["0", "x"], "kinds": json.dumps({"b": "text"})}
    dataset = Dataset.upload(client, "gene,s1,s2\na,0,2\nb,3,4\n", **options)
    assert dataset.get("/preview")["rows"] == [["s1", None, "3"], ["s2", "2", "4"]]
    dataset.reread({"transpose": False})
    assert list(dataset.kinds()) == ["gene", "s1", "s2"]
    for bad in ({"kinds": "b=text"}, {"kinds": '{"b": "blue"}'}, {"skip_rows": -1}):
        params = {"filename": "a.csv", **bad}
        assert client.post("/datasets", content=PARCELS, params=params).status_code == 422


def test_appended_rows_are_read_by_the_stored_decisions(parcels):
    parcels.send(HEADER + "10115;01/02/2024;1,234;2;POST\n", mode="append")
    assert parcels.get("/preview", offset=12)["rows"] == [
        ["10115", "2024-02-01", "1.234", "2", "Post"]
    ]
    assert parcels.get()["latest"]["changes"] == ["'zip': now also has '10115'."]
    parcels.reread({"kinds": {"weight": "text"}})
    assert [row[2] for row in parcels.get("/preview", offset=11)["rows"]] == ["11,5", "1,234"]


def test_a_changed_schema_is_explained(parcels):
    other = "zip;weight;colour\n10115;2,5;red\n"
    assert "lack 'day', 'size' and 'carrier'" in parcels.send(other, mode="append")["error"]
    assert (
        "'weight' held numbers before"
        in parcels.send("zip;weight\n10115;heavy\n", mode="replace")["error"]
    )
    parcels.send(other, mode="replace")
    changes = parcels.get()["current"]["changes"]
    assert {"'day', 'size' and 'carrier': no longer there.", "'colour': new."} <= set(changes)
    assert len(parcels.get("/preview", version=1)["rows"]) == 12


def test_appends_that_do_not_wait_for_one_another_lose_no_rows(parcels):
    texts = [HEADER + f"10115;01/02/2024;{n};2;Van\n" for n in range(3)]
    jobs = [parcels.send(text, wait=False) for text in (texts[0], "x\n1\n", *texts[1:])]
    states = [parcels.client.wait(job["id"])["state"] for job in jobs]
    assert states == ["succeeded", "failed", "succeeded", "succeeded"]
    assert [row[2] for row in parcels.get("/preview", offset=12)["rows"]] == ["0", "1", "2"]

"""Questions, failures, retries and colleagues cost no rows."""

import pytest
from sqlalchemy import func, select

from mixatlas.examples import subscribers
from mixatlas_server.blobs.models import Blob, BlobChunk
from mixatlas_worker import leases
from tests.server.versions.desk import Dataset, ids, month, run, work

ASKS = month("b", day="01/02/2024")
DAY_FIRST = {"day_first": True}

# test_histories.py takes such steps on both databases.
on_sqlite = pytest.mark.parametrize("db", ["sqlite"], indirect=True)


def stored_bytes(db):
    return db.scalar(select(func.sum(func.length(BlobChunk.data))))


@pytest.mark.parametrize("named", [{"version": 2}, {}])
@on_sqlite
def test_an_answer_keeps_the_rows_that_came_meanwhile(sales, named):
    sales.send(ASKS)
    sales.send(month("c"), "mar.csv")
    sales.reread(DAY_FIRST, **named)
    assert sales.column() == ids("a") + ids("c") + ids("b")
    assert sales.waiting() == []


@on_sqlite
def test_a_second_answer_adds_nothing(sales):
    asked = sales.send(ASKS)
    first = sales.reread(DAY_FIRST, version=2, wait=False)
    assert sales.reread(DAY_FIRST, version=2)["id"] == first["id"]
    other = {"options": {"day_first": False}, "version": 2}
    assert sales.client.post(f"{sales.path}/readings", json=other).status_code == 409
    assert sales.client.post(f"/jobs/{asked['id']}/retry").status_code == 409
    assert sales.column() == ids("a") + ids("b")


@on_sqlite
def test_a_retried_append_arrives(sales):
    cancelled = sales.cancel(sales.send(month("b"), wait=False))
    sales.send(month("c"), "mar.csv")
    assert sales.retry(cancelled)["state"] == "succeeded"
    assert sales.column() == ids("a") + ids("c") + ids("b")


@on_sqlite
def test_a_correction_from_an_old_page_is_made_to_all_rows(sales):
    sales.send(month("b"))
    sales.reread({"markers": {"amount": ["1.5"]}}, version=1)
    assert (sales.column(), sales.column(2).count(None)) == (ids("a") + ids("b"), 2)


@on_sqlite
def test_a_file_that_fails_behind_the_scenes_stays_in_view(sales):
    sales.send(ASKS, wait=False)
    assert sales.send(month("c"), "mar.csv")["state"] == "succeeded"
    (waiting,) = sales.get()["waiting"]
    assert waiting["question"].endswith("no other cell settles it.")
    assert [choice["options"] for choice in waiting["choices"]] == [DAY_FIRST, {"day_first": False}]


def test_a_datasets_jobs_take_turns_and_hold_up_no_other(sales):
    sales.send(month("b"), wait=False)
    sales.send(month("c"), wait=False)
    other = Dataset.upload(sales.client, month("x"), wait=False)
    first, second = leases.claim("quick"), leases.claim("quick")
    assert (str(second.job_id), leases.claim("quick")) == (other.job["id"], None)
    run(first)
    work()
    assert sales.column() == ids("a") + ids("b") + ids("c")


@on_sqlite
def test_rows_are_not_appended_past_a_failed_replace(sales):
    sales.send(ASKS, "all.csv", "replace", wait=False)
    held = sales.send(month("c"), "mar.csv")
    assert "“all.csv” was sent to replace" in held["error"]
    params = {"filename": "apr.csv", "mode": "append"}
    refused = sales.client.post(f"{sales.path}/versions", content=month("d"), params=params)
    assert (refused.status_code, refused.json()["detail"]) == (409, held["error"])
    sales.reread(DAY_FIRST, version=2)
    assert sales.get()["current"]["changes"] == ["Took away the 10 rows of 'jan.csv'."]
    sales.retry(held)
    assert sales.column() == ids("b") + ids("c")


@on_sqlite
def test_a_cancelled_replace_cannot_take_rows_that_were_sent_later(sales):
    cancelled = sales.cancel(sales.send(month("b"), mode="replace", wait=False))
    sales.send(month("c"))
    assert sales.client.post(f"/jobs/{cancelled['id']}/retry").status_code == 409
    assert sales.column() == ids("a") + ids("c")


@on_sqlite
def test_a_file_that_is_sent_twice_counts_once(sales):
    for text in (month("b"), month("b"), month("a")):
        assert sales.send(text)["state"] == "succeeded"
    assert sales.column() == ids("a") + ids("b")
    assert "has this file already, as 'jan.csv'" in sales.get()["current"]["changes"][0]
    sales.send(month("b"), duplicate=True)
    assert sales.column() == ids("a") + 2 * ids("b")


@on_sqlite
def test_a_file_that_is_sent_again_with_the_answer_no_longer_waits(sales):
    sales.send(ASKS)
    sales.send(ASKS, day_first=True)
    assert (sales.column(), sales.waiting()) == (ids("a") + ids("b"), [])


def test_a_removed_file_and_its_versions_leave_nothing_behind(db, sales):
    sales.send(month("b", 1))
    sales.send(month("c"), "mar.csv")
    sales.reread({"kinds": {"id": "text"}})
    sales.remove(0)
    assert sales.get()["current"]["changes"] == ["Took away the 10 rows of 'jan.csv'."]
    sales.reread({"missing": ["0.5"]})
    assert (sales.column(), sales.kinds()["day"]) == (ids("b", 1) + ids("c"), "date")
    assert sales.column(version=3) == ids("a") + ids("b", 1) + ids("c")

    sales.send("x\n1\n")
    assert sales.client.delete(f"{sales.path}/versions/6").status_code == 409
    for number in (7, 2, 5, 1, 4, 3):
        sales.client.ok("DELETE", f"{sales.path}/versions/{number}")
    assert (sales.column(), sales.waiting()) == (ids("b", 1) + ids("c"), [])
    # Two files, their tables, and the reading that the first follows.
    assert db.scalar(select(func.count()).select_from(Blob)) == 5
    sales.remove(1)
    assert sales.get()["current"]["number"] == 8
    only = sales.get("/parts")["items"][0]["id"]
    assert sales.client.delete(f"{sales.path}/parts/{only}").status_code == 409
    sales.client.ok("DELETE", sales.path)
    assert not stored_bytes(db)


def test_a_version_stays_while_it_has_a_map(sales):
    sales.client.ok("POST", "/analyses", json={"dataset_id": sales.id})
    sales.send(month("b"))
    assert "has 1 map" in sales.client.delete(f"{sales.path}/versions/1").json()["detail"]


def test_activity_says_what_happened(sales):
    sales.send("x\n1\n", "junk.csv")
    sales.send(month("b"))
    items = sales.client.ok("GET", "/activity")["items"]
    appended, failed, added = (item["action"] for item in items[:3])
    assert appended == "appended 10 rows to “jan.csv” from “feb.csv”"
    assert failed.startswith("ran “Append junk.csv to jan.csv”, which failed: The rows to append")
    assert added == "added the dataset “jan.csv”"


@on_sqlite
def test_a_hundred_appends_store_at_most_twice_what_was_sent(db, user):
    rows = subscribers()
    files = [rows[at : at + 40].to_csv(index=False).encode() for at in range(0, 101 * 20, 20)]
    dataset = Dataset.upload(user, files[0])
    for file in files[1:]:
        dataset.send(file)
    assert dataset.get()["current"]["n_rows"] == 101 * 40
    assert stored_bytes(db) <= 2 * sum(map(len, files))

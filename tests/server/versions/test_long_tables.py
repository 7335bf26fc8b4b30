"""The dataset routes and jobs on a long table, which nothing may load whole."""

import pytest

from mixatlas.tables.table_file import TableFile
from mixatlas_server.caching import CACHE
from tests.server.versions.desk import Dataset, ids, month

pytestmark = pytest.mark.usefixtures("tiny_batches")


@pytest.fixture
def rows_read(monkeypatch):
    """Lists how many stored rows each reading gave."""
    sizes, read = [], TableFile.read

    def counting(file, *wanted):
        found = read(file, *wanted)
        sizes.append(len(found[0]))
        return found

    monkeypatch.setattr(TableFile, "read", counting)
    return sizes


def test_appending_and_describing_read_no_stored_rows(user, rows_read):
    sales = Dataset.upload(user, month("a", 600, amount={590: "oops"}))
    assert sales.send(month("b", 20, amount={3: -5}))["state"] == "succeeded"
    CACHE.clear()
    amount = sales.get("/columns")["items"][2]
    assert (amount["missing"], amount["low"], amount["high"]) == (1, "-5", "599.5")
    assert "'oops' on line 592" in amount["findings"][0]["text"]
    assert sum(bar["count"] for bar in amount["histogram"]) == 619
    assert sum(rows_read) == 0
    page = sales.get("/preview", offset=598, limit=4)["rows"]
    assert [row[0] for row in page] == ["a598", "a599", "b0", "b1"]
    assert sum(rows_read) == 4


def test_a_long_file_is_corrected_appended_and_refused_like_a_short_one(user):
    sales = Dataset.upload(user, month("a", 400))
    turned = "\n".join(",".join(line.split(",")[::-1]) for line in month("b", 400).splitlines())
    assert sales.send(turned)["state"] == "succeeded"
    assert sales.reread({"markers": {"amount": ["399.5"]}})["state"] == "succeeded"
    assert sales.column() == ids("a", 400) + ids("b", 400)
    assert [at for at, cell in enumerate(sales.column(2)) if cell is None] == [399, 799]
    words = month("c", 400, amount=dict.fromkeys(range(250, 400), "many"))
    assert "'many' on line 252" in sales.send(words)["error"]
    assert sales.get()["current"]["n_rows"] == 800


def test_survey_weights_are_offered_from_some_rows(user):
    rows = "".join(f"{at % 7},{(0.5, 1.5)[at % 2]}\n" for at in range(400))
    assert Dataset.upload(user, f"x,weight\n{rows}").get("/weights")["offered"] == ["weight"]

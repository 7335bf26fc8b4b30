"""Prepared datasets follow their inputs, and keep their last good version."""

import pytest

from tests.live import run_sql
from tests.live.processes import wait_until

SALES = b"customer_id,size,amount\n007,small,5\n012,large,7.5\n007,medium,1\n"
DETAILS = b"customer_id,region\n007,north\n031,south\n"
STEPS = [
    {"kind": "roll_up", "key": "customer_id", "measures": [{"what": "sum", "column": "amount"}]},
    {"kind": "join", "input": "details", "key": "customer_id"},
]


def derive(user, inputs, way, **more):
    body = {"inputs": inputs, "sql" if isinstance(way, str) else "steps": way, **more}
    return user.finish("/datasets/derived", json=body)


def settled(user, dataset):
    """Return a dataset once its newest version has ended."""

    def ended():
        found = user.ok("GET", f"/datasets/{dataset}")
        return found["latest"]["job"]["finished_at"] and found

    return wait_until(ended, 120)


def rows(user, dataset):
    settled(user, dataset)
    return user.ok("GET", f"/datasets/{dataset}/preview")["rows"]


def send(user, dataset, file, mode="replace"):
    user.finish(
        f"/datasets/{dataset}/versions", content=file, params={"filename": "a.csv", "mode": mode}
    )


def edit(user, dataset, inputs, sql):
    revision = user.ok("GET", f"/datasets/{dataset}")["revision"]
    body = {"inputs": inputs, "sql": sql, "revision": revision}
    return user.put(f"/datasets/{dataset}/preparation", json=body)


@pytest.fixture
def user(embedded_server):
    return embedded_server.new_user()


def test_a_chain_follows_its_inputs_and_holds_on_to_them(server):
    user = server.new_user()
    project = user.ok("POST", "/projects", json={"name": "Shop"})["id"]
    sales, details = (user.upload(file, project_id=project) for file in (SALES, DETAILS))
    customers = derive(user, {"sales": sales, "details": details}, STEPS, name="Customers")
    assert rows(user, customers) == [["007", "6", "north"], ["012", "7.5", None]]
    both = {"sales": sales, "customers": customers}
    sums = '(SELECT sum(amount) FROM sales) AS a, (SELECT sum("total amount") FROM customers) AS b'
    totals = derive(user, both, f"SELECT {sums}")

    send(user, sales, b"customer_id,size,amount\n031,small,2\n", "append")
    assert rows(user, totals) == [["15.5", "15.5"]]
    assert settled(user, totals)["current"]["number"] == 2  # None had one input old and one new.
    made = user.ok("GET", f"/datasets/{customers}/preparation")
    assert {each["alias"]: each["version"] for each in made["inputs"]} == {"sales": 2, "details": 1}
    assert made["findings"][0]["text"].startswith("1 of 3 rows found no match in 'details'")
    assert [each["id"] for each in made["used_by"]] == [totals]

    send(user, details, b"customer_id,region\n007,west\n", "append")
    assert "would multiply rows" in settled(user, customers)["latest"]["job"]["error"]
    assert len(rows(user, customers)) == 3
    send(user, details, DETAILS.replace(b"north", b"west"))
    assert rows(user, customers)[0] == ["007", "6", "west"]

    assert "cannot be made from itself" in edit(user, customers, {"t": totals}, "FROM t").text
    refusal = user.delete(f"/datasets/{details}")
    assert refusal.status_code == 409
    assert "is an input of “Customers”" in refusal.json()["detail"]
    assert user.ok("GET", f"/datasets/{details}/deletion")["refusal"] == refusal.json()["detail"]
    user.ok("DELETE", f"/projects/{project}")


def test_a_refresh_runs_each_query_behind_it_once(embedded_server, postgres):
    admin, url = embedded_server.client, postgres.new_database()
    run_sql(url, "CREATE TABLE sales AS SELECT 5 AS amount")
    connection = admin.ok("POST", "/connections", json={"name": "Sales", "url": url})["id"]
    source = {"connection_id": connection, "query": "SELECT * FROM sales", "name": "Till"}
    sales = admin.finish("/datasets/from-source", json=source)
    doubled = derive(admin, {"s": sales}, "SELECT 2 * amount AS twice FROM s")
    both = derive(admin, {"s": sales, "d": doubled}, "FROM s, d")

    run_sql(url, "UPDATE sales SET amount = 6")
    admin.finish(f"/datasets/{both}/refresh")
    assert admin.ok("GET", f"/datasets/{both}/preview")["rows"] == [["6", "12"]]
    assert [settled(admin, each)["latest"]["number"] for each in (sales, doubled, both)] == [2] * 3

    run_sql(url, "DROP TABLE sales")
    job = admin.wait(admin.ok("POST", f"/datasets/{both}/refresh")["job_id"])
    assert job["error"].startswith("“Refresh Till” failed")
    assert rows(admin, both) == [["6", "12"]]


def test_corrections_carry_over_and_a_lost_column_needs_consent(user):
    sales = user.upload(SALES)
    copy = derive(user, {"s": sales}, "FROM s")

    def correct(dataset, **options):
        user.finish(f"/datasets/{dataset}/readings", json={"options": options})
        settled(user, copy)
        return {each["name"]: each for each in user.ok("GET", f"/datasets/{copy}/columns")["items"]}

    correct(copy, kinds={"amount": "categorical"})
    order = ["medium", "large", "small"]
    columns = correct(sales, orders={"size": order})
    assert (columns["size"]["kind"], columns["size"]["values"]) == ("ordered", order)
    assert columns["amount"]["kind"] == "categorical"

    send(user, sales, b"customer_id,amount\n007,5\n")
    assert "changed in shape: it lacks 'size'" in settled(user, copy)["latest"]["job"]["error"]
    assert edit(user, copy, {"s": sales}, "FROM s WHERE false").is_success
    after = settled(user, copy)
    assert after["latest"]["job"]["error"] == "The result has no rows."
    assert (after["origin"]["sql"], after["current"]["n_rows"]) == ("FROM s", 3)
    assert edit(user, copy, {"s": sales}, "FROM s").is_success
    assert rows(user, copy) == [["007", "5"]]


def test_a_preview_saves_nothing_and_inputs_stay_within_their_project(embedded_server, user):
    inputs = {"sales": user.upload(SALES), "details": user.upload(DETAILS)}

    def preview(**way):
        return user.ok(
            "GET", f"/previews/{user.finish('/previews', json={'inputs': inputs, **way})}"
        )

    result = preview(steps=STEPS)["result"]
    assert (result["n_rows"], result["rows"][0]) == (2, ["007", "6", "north"])
    assert "can read only its inputs" in preview(sql="FROM datasets")["error"]
    assert user.ok("GET", "/datasets")["total"] == 2

    wrong = {"inputs": inputs, "steps": [STEPS[0], STEPS[0]]}
    script = user.ok("POST", "/preparations/script", json=wrong)
    assert script["fault"] == {"step": 2, "message": "There is no column 'amount'."}
    assert [each["name"] for each in script["columns"][-1]] == ["customer_id", "total amount"]
    assert user.post("/datasets/derived", json=wrong).status_code == 422

    stranger, body = embedded_server.new_user(), {"inputs": inputs, "sql": "FROM sales"}
    for path in ("/datasets/derived", "/previews", "/preparations/script"):
        assert stranger.post(path, json=body).status_code == 404
    elsewhere = user.ok("POST", "/projects", json={"name": "Other"})["id"]
    inputs["details"] = user.upload(DETAILS, project_id=elsewhere)
    assert "in another project" in user.post("/datasets/derived", json=body).json()["detail"]

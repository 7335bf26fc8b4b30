"""Schedules that fetch from a real Postgres, write back to it, and send notices."""

import io
from collections import Counter
from contextlib import contextmanager

import pandas as pd
import psycopg
import pytest

from mixatlas.examples import subscribers
from mixatlas_server.remote import open_url
from tests.live import run_sql, wait_until
from tests.live.receiver import webhook_receiver

ROWS = subscribers()[["plan", "hours a week", "months subscribed"]]
ROWS = ROWS.set_axis(["plan", "hours", "months"], axis="columns").reset_index(names="customer_id")


class Shop:
    """A database with 1,000 customers, and an analyst who has mapped them."""

    def __init__(self, server, postgres):
        self.admin, self.client = server.client, server.new_user()
        self.project = self.client.ok("GET", "/projects")["items"][0]["id"]
        self.url = postgres.new_database()
        columns = "customer_id int, plan text, hours float8, months float8"
        self.sql(f"CREATE TABLE customers ({columns})")
        self.add(ROWS[:1000])
        self.connection = self.connect(self.url)
        source = {"connection_id": self.connection, "query": "SELECT * FROM customers ORDER BY 1"}
        self.dataset = self.client.finish("/datasets/from-source", json=source)
        options = {"key": "customer_id", "columns": ["plan", "hours", "months"], "n_segments": 4}
        self.map = self.client.finish("/analyses", json={"dataset_id": self.dataset, **options})

    def sql(self, *statements):
        return run_sql(self.url, *statements)

    def add(self, rows):
        with psycopg.connect(self.url) as connection:
            statement = f"COPY customers ({', '.join(rows)}) FROM STDIN (FORMAT csv)"
            with connection.cursor().copy(statement) as copy:
                copy.write(rows.to_csv(index=False, header=False))

    def connect(self, url, name="Shop"):
        made = self.admin.ok("POST", "/connections", json={"name": name, "url": url})["id"]
        self.admin.ok("PUT", f"/connections/{made}/grants/{self.project}")
        return made

    def plan(self, table="segments", **plan):
        destination = {"connection_id": self.connection, "table": table}
        return {"analysis_id": self.map, "destination": destination, **plan}

    def schedule(self, **plan):
        made = self.client.ok("POST", "/schedules", json=self.plan(**plan))
        self.id, self.path = made["id"], f"/schedules/{made['id']}"

    def change(self, **fields):
        revision = self.client.ok("GET", self.path)["revision"]
        return self.client.ok("PATCH", self.path, json={"revision": revision, **fields})

    def run(self, action="run"):
        accepted = self.client.ok("POST", f"{self.path}/{action}")
        self.client.wait(accepted["job_id"])
        return self.client.ok("GET", f"/runs/{accepted['id']}")

    def csv(self, path, **params):
        response = self.client.get(path, params=params).raise_for_status()
        return pd.read_csv(io.BytesIO(response.content))

    def written(self):
        return self.sql("SELECT customer_id, segment, segment_name FROM segments ORDER BY 1")

    def expected(self):
        rows = self.csv(f"{self.path}/rows.csv")[["customer_id", "segment", "segment_name"]]
        return list(rows.itertuples(index=False, name=None))

    def warnings(self):
        query = {"schedule_id": self.id, "attention": True}
        return [run["id"] for run in self.client.ok("GET", "/runs", params=query)["items"]]

    def notices(self, run):
        """Wait until a run's notices have been sent, or have failed."""
        found = wait_until(lambda: self.client.ok("GET", f"/runs/{run['id']}")["notices"])
        return [self.client.wait(notice["job"]["id"]) for notice in found]

    @contextmanager
    def stuck_writing(self):
        """Start a run, and keep it waiting for the destination during the block."""
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'segments'::regclass"
        with psycopg.connect(self.url) as blocker:
            blocker.execute("LOCK segments IN SHARE MODE")
            accepted = self.client.ok("POST", f"{self.path}/run")
            wait_until(lambda: self.sql(waiting), 120)
            yield accepted


def test_the_destination_follows_the_rows_and_the_current_map(server, postgres):
    shop = Shop(server, postgres)
    shop.schedule(tolerance=1)
    first = shop.run()
    assert (first["state"], first["scored"]["written_to"]) == ("scored", "segments")
    before = shop.written()
    assert before == shop.expected()
    assert (len(before), first["movement"]["stayed"]) == (1000, 1000)

    shop.add(ROWS[1000:1200])
    shop.sql("DELETE FROM customers WHERE customer_id < 30")
    shop.sql("UPDATE customers SET plan = 'Basic', hours = 1 WHERE customer_id < 100")
    run, after = shop.run(), shop.written()
    assert (run["state"], run["scored"]["rows"], after) == ("promoted", 1170, shop.expected())
    was, now = ({key: segment for key, segment, _ in rows} for rows in (before, after))
    routes = {key: (was.get(key), now.get(key)) for key in was | now}
    flows = {(flow["before"], flow["after"]): flow["size"] for flow in run["movement"]["flows"]}
    assert flows == Counter(routes.values())
    movers = {key for key in was.keys() & now if was[key] != now[key]}
    moves = f"/runs/{run['id']}/moves.csv"
    assert set(shop.csv(moves, change="moved")["customer_id"]) == movers != set()
    route = routes[min(movers)]
    cell = shop.csv(moves, from_segment=route[0], to_segment=route[1])
    assert set(cell["customer_id"]) == {key for key in movers if routes[key] == route}
    assert sorted(shop.csv(moves, change="left")["customer_id"]) == list(range(30))
    history = shop.client.ok("GET", f"{shop.path}/sizes")["points"]
    assert [sum(each["size"] for each in at["sizes"]) for at in history] == [1000, 1000, 1170]
    assert shop.client.ok("GET", "/runs", params={"schedule_id": shop.id})["total"] == 2

    naming = {"revision": 0, "action": "rename", "segment": 1, "name": "O'Neil; --"}
    shop.client.ok("PATCH", f"/analyses/{shop.map}/segments", json=naming)
    shop.client.ok("POST", f"{shop.path}/rollback")
    rolled_back = shop.expected()
    assert (len(rolled_back), "O'Neil; --" in {row[2] for row in rolled_back}) == (1170, True)
    wait_until(lambda: shop.written() == rolled_back)
    naming |= {"revision": 1, "name": "Loyal"}
    shop.client.ok("PATCH", f"/analyses/{shop.map}/segments", json=naming)
    wait_until(lambda: "Loyal" in {row[2] for row in shop.written()})

    shop.change(analysis_id=run["analysis_id"])
    shop.add(ROWS[1200:1210])  # Too few to judge a candidate by.
    assert (shop.run()["state"], len(shop.written())) == ("held", 1180)
    assert shop.written() == shop.expected()
    shop.client.ok("DELETE", f"/datasets/{shop.dataset}")
    assert len(shop.written()) == 1180


@pytest.fixture
def shop(embedded_server, postgres):
    return Shop(embedded_server, postgres)


def test_trouble_leaves_the_destination_and_is_told_once(shop, embedded_server):
    with webhook_receiver() as receiver:
        team = shop.connect(f"http://{receiver.host}/hunter2", "Team")
        shop.schedule(retrain=False, notify=[team], cron="0 3 1 1 *")
        tested = shop.client.ok("POST", f"{shop.path}/notices/test")["results"]
        assert tested == [{"recipient_name": "Team", "error": None}]
        assert shop.run()["state"] == "scored"
        good, troubled = shop.sql("SELECT * FROM segments"), []

        for damage, repair, state, cause in (
            ("ALTER TABLE customers RENAME TO gone", "ALTER TABLE gone RENAME TO customers",
             "failed", "does not exist"),
            ("ALTER TABLE customers RENAME hours TO h", "ALTER TABLE customers RENAME h TO hours",
             "failed", "hours"),
            ("DELETE FROM customers", "SELECT 1", "failed", "no rows"),
        ):  # fmt: skip
            shop.sql(damage)
            troubled.append(run := shop.run())
            shop.sql(repair)
            assert (run["state"], cause in run["job"]["error"]) == (state, True), run["job"]
            assert shop.warnings() == [run["id"]]
        shop.add(ROWS[:300])
        shop.sql("ALTER TABLE customers ADD COLUMN note text")  # An added column fails no run.
        troubled.append(partial := shop.run())
        assert (partial["state"], shop.warnings()) == ("held", [partial["id"]])
        assert (
            partial["withheld"] == "300 rows where there were 1,000: is part of the table missing?"
        )
        assert shop.sql("SELECT * FROM segments") == good

        for run in troubled:
            assert [job["state"] for job in shop.notices(run)] == ["succeeded"]
        _, *told = receiver.received
        assert sorted(notice["title"].split()[-1] for notice in told) == 3 * ["failed"] + ["held"]
        assert all("“segments” was not replaced" in notice["message"] for notice in told)

        assert shop.run("rescore?anyway=true")["movement"]["left"] == 700
        assert (len(shop.written()), shop.warnings()) == (300, [])

        receiver.status = 500
        shop.add(ROWS[2000:2500].assign(hours=ROWS["hours"] + 20))
        drifted = shop.run()
        assert (drifted["state"], "“hours”" in drifted["drift"]) == ("scored", True)
        assert (len(shop.written()), shop.warnings()) == (800, [drifted["id"]])
        (refused,) = shop.notices(drifted)
        assert (refused["state"], "500" in refused["error"]) == ("failed", True)
        receiver.status = 200
        shop.client.wait(shop.client.ok("POST", f"/jobs/{refused['id']}/retry")["id"])
        assert ["drifted" in notice["title"] for notice in receiver.received[5:]] == [True]
    assert "hunter2" not in refused["error"] + embedded_server.log.read_text()


def test_a_stopped_run_writes_nothing_and_only_what_is_ours_can_be_named(shop, minio):
    shop.schedule(retrain=False, cron="0 3 1 1 *")
    shop.run()
    shop.add(ROWS[1000:1100])
    with shop.stuck_writing() as stopped:
        shop.client.ok("POST", f"/jobs/{stopped['job_id']}/cancel")
    assert len(shop.written()) == 1000
    shop.client.wait(shop.client.ok("POST", f"/jobs/{stopped['job_id']}/retry")["id"])
    assert len(shop.written()) == 1100

    twin, theirs = (
        shop.connect(shop.url),
        shop.admin.ok("POST", "/connections", json={"name": "Not granted", "url": shop.url})["id"],
    )
    for plan, status, cause in (
        (shop.plan("customers"), 422, "did not make it"),
        (shop.plan(), 409, "Another schedule"),
        (
            shop.plan(destination={"connection_id": twin, "table": "public.segments"}),
            422,
            "another",
        ),
        (shop.plan(destination={"connection_id": theirs, "table": "t"}), 404, "no such connection"),
        (
            shop.plan(destination={"connection_id": twin, "path": "t.csv"}),
            422,
            "cannot take a path",
        ),
        (shop.plan("t" * 64), 422, "63 bytes"),
        (shop.plan("t", key="nobody"), 422, "'nobody'"),
        (shop.plan("t", notify=[twin]), 409, "not a connection"),
    ):
        refusal = shop.client.post("/schedules", json=plan)
        assert (refusal.status_code, cause in refusal.text) == (status, True), refusal.text

    shop.client.ok("DELETE", shop.path)
    shop.schedule(retrain=False, cron="0 3 1 1 *")  # The table is handed on.
    assert shop.run("rescore")["state"] == "scored"

    bucket = minio.new_bucket()
    store = shop.connect(bucket)
    shop.change(destination={"connection_id": store, "path": "out/all.parquet"}, key=None)
    assert shop.run("rescore")["movement"] is None
    rows = pd.read_parquet(io.BytesIO(b"".join(open_url(bucket).chunks("out/all.parquet"))))
    assert [*rows.columns[:6], rows.columns[-1]] == [*ROWS, "segment", "segment_name", "scored_at"]
    assert rows["segment"].tolist() == [segment for _, segment, _ in shop.expected()]

    assert shop.admin.delete(f"/connections/{store}").status_code == 409
    shop.admin.ok("DELETE", f"/connections/{store}/grants/{shop.project}")
    assert "may no longer use" in shop.run("rescore")["job"]["error"]


def test_columns_go_back_with_their_types_and_values(shop):
    query = """
        SELECT customer_id, customer_id AS code_id, hours, round(months) AS months,
          hours > 5 AS keen, customer_id % 50 AS age, date '2025-01-01' + customer_id AS day,
          timestamptz '2025-01-01 00:30+02' + customer_id * interval '1 hour' AS seen
        FROM customers"""
    source = {"connection_id": shop.connection, "query": query}
    inputs = {"t": shop.client.finish("/datasets/from-source", json=source)}
    sql = "SELECT * REPLACE (lpad(code_id, 5, '0') AS code_id) FROM t"
    dataset = shop.client.finish("/datasets/derived", json={"inputs": inputs, "sql": sql})
    options = {"dataset_id": dataset, "columns": ["hours", "months"], "n_segments": 2}
    shop.map = shop.client.finish("/analyses", json=options)
    shop.schedule(retrain=False, key=None)
    assert shop.run("rescore")["state"] == "scored"
    shop.sql("UPDATE customers SET months = NULL WHERE customer_id = 3")
    assert shop.run()["state"] == "scored"
    columns = "customer_id, months, keen, age, day, seen"
    expected = shop.sql(f"SELECT {columns} FROM ({query}) AS t ORDER BY 1")
    assert shop.sql(f"SELECT {columns} FROM segments ORDER BY 1") == expected

    shop.change(key="code_id")
    assert shop.run("rescore")["state"] == "scored"
    assert shop.sql("SELECT min(code_id) FROM segments") == [("00000",)]

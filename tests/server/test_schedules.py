import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from subprocess import check_output

import pytest

from mixatlas.examples import subscribers
from mixatlas_server.schedules.times import next_times
from tests.live.processes import wait_until

ROWS = subscribers().drop(columns="age")
COLUMNS = ["plan", "channel", "monthly fee", "months subscribed", "hours a week"]


class Scheduled:
    """A dataset of 2,000 rows with a map and a schedule, as one user sees them."""

    def __init__(self, client, target=None, **plan):
        self.client = client
        self.dataset = client.upload(ROWS[:2000].to_csv(index=False).encode())
        self.request = {"dataset_id": self.dataset, "columns": COLUMNS, "target": target}
        self.first = client.finish("/analyses", json=self.request)
        self.id = client.ok("POST", "/schedules", json={"analysis_id": self.first, **plan})["id"]
        self.path = f"/schedules/{self.id}"

    def read(self):
        return self.client.ok("GET", self.path)

    def change(self, **fields):
        return self.client.ok(
            "PATCH", self.path, json={"revision": self.read()["revision"], **fields}
        )

    def upload(self, rows, mode):
        file = {"content": rows.to_csv(index=False), "params": {"filename": "n.csv", "mode": mode}}
        self.client.finish(f"/datasets/{self.dataset}/versions", **file)

    def run(self):
        accepted = self.client.ok("POST", f"{self.path}/run")

        def ended():
            run = self.client.ok("GET", f"/runs/{accepted['id']}")
            return run["state"] not in ("queued", "running") and run

        return wait_until(ended, 120)

    def runs(self, **filters):
        return self.client.ok("GET", "/runs", params={"schedule_id": self.id, **filters})["items"]

    def score(self):
        return self.client.ok(
            "POST", f"{self.path}/score", json={"rows": ROWS[:2000].to_dict("records")}
        )


def test_a_new_version_is_retrained_promoted_and_rolled_back(colleague):
    schedule = Scheduled(colleague)
    naming = {"revision": 0, "action": "rename", "segment": 1, "name": "Loyal"}
    colleague.ok("PATCH", f"/analyses/{schedule.first}/segments", json=naming)
    before = schedule.score()
    assert schedule.run()["state"] == "skipped"

    schedule.upload(ROWS[2000:2200], "append")
    run = wait_until(lambda: (last := schedule.read()["last_run"]) and last["reason"] and last, 120)
    assert (run["state"], run["trigger"], run["drift"]) == ("promoted", "version", None)
    after = schedule.score()
    assert after["analysis_id"] == run["analysis_id"] != schedule.first
    names = [[row["segment_name"] for row in scores["rows"]] for scores in (before, after)]
    assert "Loyal" in names[1]
    assert sum(old == new for old, new in zip(*names, strict=True)) >= 0.9 * 2000
    assert colleague.ok("GET", f"/analyses/{run['analysis_id']}")["n_rows"] == 2200
    assert len(colleague.ok("GET", f"{schedule.path}/trend")["data"][0]["y"]) == 2

    for stale in (0, 1):
        assert colleague.post(f"{schedule.path}/rollback?revision={stale}").status_code == 409
    colleague.ok("POST", f"{schedule.path}/rollback")
    assert schedule.score() == before
    assert colleague.post(f"{schedule.path}/rollback").status_code == 409

    assert "1 schedule" in colleague.ok("GET", f"/datasets/{schedule.dataset}/deletion")["also"]
    colleague.ok("DELETE", f"/datasets/{schedule.dataset}")
    assert colleague.get(schedule.path).status_code == 404


def test_a_candidate_keeps_the_tree_and_outlives_its_schedule(embedded_server):
    client = embedded_server.new_user()
    schedule = Scheduled(client, target="left")
    finish = {"revision": 0, "action": "finish", "node": 1}
    client.ok("PATCH", f"/analyses/{schedule.first}/tree", json=finish)
    schedule.change(paused=True, tolerance=1)
    schedule.upload(ROWS[2000:2200], "append")
    run = schedule.run()
    scores, candidate = schedule.score(), f"/analyses/{run['analysis_id']}"
    assert scores["analysis_id"] == run["analysis_id"]
    assert {row["tree_class"] for row in scores["rows"]} == {"Yes", "No"}

    client.ok("DELETE", schedule.path)
    kept = client.ok("GET", candidate)
    assert (kept["job"]["id"], kept["request"]) == (run["job"]["id"], {})


def test_trouble_needs_attention_and_leaves_the_current_map(colleague):
    schedule = Scheduled(colleague)
    schedule.change(paused=True)

    schedule.upload(ROWS[2000:2120], "replace")
    worse = schedule.run()
    assert (worse["state"], worse["drift"]) == ("held", None)
    assert worse["reason"] == "120 rows where there were 2,000: did you mean to append?"
    assert [run["id"] for run in schedule.runs(attention=True)] == [worse["id"]]

    schedule.upload(ROWS[:2200].drop(columns="plan"), "replace")
    failed = schedule.run()
    assert "'plan'" in failed["job"]["error"]
    assert [run["state"] for run in schedule.runs(attention=True)] == ["failed"]
    assert schedule.read()["analysis_id"] == schedule.first

    schedule.upload(ROWS.assign(**{"hours a week": ROWS["hours a week"] + 8})[2000:4000], "replace")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(colleague.post, [f"{schedule.path}/run"] * 4))
    assert sorted(answer.status_code for answer in answers) == [202, 409, 409, 409]
    (drifted,) = wait_until(lambda: schedule.runs(attention=True), 120)
    assert "“hours a week”" in drifted["drift"]
    colleague.ok("POST", f"/runs/{drifted['id']}/dismiss")
    assert schedule.runs(attention=True) == []

    retried = colleague.ok("POST", f"/jobs/{failed['job']['id']}/retry")
    assert "later run" in colleague.wait(retried["id"])["error"]
    assert schedule.change(analysis_id=worse["analysis_id"])["analysis"]["version"] == 2
    schedule.change(analysis_id=colleague.finish("/analyses", json=schedule.request))
    colleague.ok("DELETE", f"/analyses/{schedule.first}")
    assert colleague.ok("GET", f"/runs/{worse['id']}")["unit_drift"]
    assert {run["trigger"] for run in schedule.runs()} == {"manual"}


def test_a_warning_lasts_as_long_as_it_is_true(colleague):
    schedule = Scheduled(colleague)
    schedule.change(paused=True)

    def warnings():
        return [run["state"] for run in schedule.runs(attention=True)]

    schedule.upload(ROWS[:2200].drop(columns="plan"), "replace")
    failed = schedule.run()
    assert colleague.ok("POST", f"/runs/{failed['id']}/dismiss")["dismissed"]
    assert warnings() == []
    colleague.wait(colleague.ok("POST", f"/jobs/{failed['job']['id']}/retry")["id"])
    assert warnings() == ["failed"]
    schedule.upload(ROWS[:2000], "replace")
    assert (schedule.run()["state"], warnings()) == ("skipped", [])

    schedule.upload(ROWS[2000:2010], "append")  # Too few to judge by, which is no trouble.
    assert (schedule.run()["state"], warnings()) == ("held", [])
    schedule.upload(ROWS[:1], "replace")
    untrained = schedule.run()
    assert (untrained["analysis_id"], warnings()) == (None, ["held"])
    assert "1 row where there were 2,000" in untrained["reason"]
    schedule.upload(ROWS[:300], "replace")
    held = schedule.run()
    assert warnings() == ["held"]
    schedule.change(analysis_id=held["analysis_id"])
    assert warnings() == []
    assert colleague.ok("GET", f"{schedule.path}/trend")["data"]


def test_old_maps_go_unless_they_are_needed_or_hold_someones_work(colleague):
    schedule = Scheduled(colleague)
    assert schedule.read()["keep_maps"] == 12
    assert schedule.change(paused=True, tolerance=1, keep_maps=None)["keep_maps"] is None

    def next_map(rows, mode="append"):
        schedule.upload(rows, mode)
        return schedule.run()["analysis_id"]

    def maps():
        found = colleague.ok("GET", "/analyses", params={"dataset_id": schedule.dataset})
        return {each["id"] for each in found["items"]}

    noted, scored, plain, previous, current = (
        next_map(ROWS[start : start + 100]) for start in range(2000, 2500, 100)
    )
    note = {"revision": 1, "action": "annotate", "segment": 1, "note": "Call these"}
    colleague.ok("PATCH", f"/analyses/{noted}/segments", json=note)
    file = {"content": ROWS[:5].to_csv(index=False), "params": {"filename": "five.csv"}}
    colleague.finish(f"/analyses/{scored}/scorings", **file)
    assert plain in maps()

    schedule.change(keep_maps=1)
    held = next_map(ROWS[:200], "replace")
    assert maps() == {schedule.first, noted, scored, previous, current, held}

    for needed, use in ((current, "scores with"), (previous, "to roll back")):
        refused = colleague.delete(f"/analyses/{needed}")
        assert (refused.status_code, use in refused.json()["detail"]) == (409, True)
        assert use in colleague.ok("GET", f"/analyses/{needed}/deletion")["refusal"]
    assert colleague.ok("POST", f"{schedule.path}/rollback")["analysis_id"] == previous
    colleague.ok("DELETE", f"/analyses/{current}")


@pytest.fixture
def set_clock(server, tmp_path):
    """Start three workers, and return the function that moves their clock and waits for them."""
    clock, used = tmp_path / "clock", [tmp_path / name for name in "abc"]

    def move(time):
        (tmp_path / "next").write_text(time)
        (tmp_path / "next").replace(clock)
        wait_until(lambda: all(file.exists() and file.read_text() == time for file in used), 60)

    clock.write_text("2000-01-01T00:00Z")
    script = Path(__file__).with_name("clocked_worker.py")
    workers = [server.spawn(sys.executable, script, clock, file) for file in used]
    yield move
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.wait()


def test_three_workers_fire_once_across_daylight_saving(colleague, set_clock):
    schedule = Scheduled(colleague, cron="30 2 * * *", timezone="Europe/Berlin")
    expected = [schedule.read()["next_runs"][0]]  # Years of downtime are caught up by this one.
    nights = {
        "2041-03-30T12:00Z": None,
        "2041-03-31T01:00Z": "2041-03-31T01:00:00Z",  # 02:30 is skipped; the clocks show 03:00.
        "2041-10-26T12:00Z": "2041-04-01T00:30:00Z",
        "2041-10-27T01:10Z": "2041-10-27T00:30:00Z",  # Late, and with a second 02:30 ahead.
    }
    for time, due in nights.items():
        schedule.upload(ROWS[:2000], "replace")
        set_clock(time)
        expected += [due] if due else []
        runs = schedule.runs()
        assert [run["due_at"] for run in reversed(runs)] == expected
        assert colleague.wait(runs[0]["job"]["id"])["state"] == "succeeded"
    set_clock("2041-10-27T01:31Z")
    assert len(schedule.runs()) == len(expected)

    for day in (28, 29):
        set_clock(f"2041-10-{day}T01:30Z")
    last, *earlier = schedule.runs()
    assert (last["due_at"], last["state"], last["job"]) == ("2041-10-29T01:30:00Z", "skipped", None)
    assert len(earlier) == len(expected)
    schedule.change(paused=True)
    set_clock("2041-10-30T01:30Z")
    assert schedule.runs()[0] == last
    assert schedule.change(paused=False)["next_runs"][0] > last["due_at"]


def test_an_hourly_schedule_keeps_its_pace_through_a_repeated_hour():
    times = next_times(
        "0 * * * *", "America/New_York", datetime.fromisoformat("2041-11-03T04:30Z"), 3
    )
    assert [time.hour for time in times] == [5, 6, 7]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"cron": "61 * * * *"}, "minute"),
        ({"cron": "* * * * * *"}, "five fields"),
        ({"cron": "0 0 30 2 *"}, "day-of-month"),
        ({"cron": "0 3 * * *", "timezone": "Europe"}, "time zone"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(server, furnished, plan, cause):
    path = f"/schedules/{furnished['schedule_id']}"
    before = server.client.ok("GET", path)
    for response in (
        server.client.post("/schedules", json={"analysis_id": furnished["analysis_id"], **plan}),
        server.client.patch(path, json={"revision": before["revision"], **plan}),
    ):
        assert response.status_code == 422
        assert cause in response.json()["detail"]
    assert server.client.ok("GET", path) == before


def test_a_zones_old_name_works_on_a_system_without_zone_files():
    code = (
        "from datetime import datetime\n"
        "from mixatlas_server.schedules.times import next_times\n"
        "after = datetime.fromisoformat('2041-01-01T00:00Z')\n"
        "print(next_times('0 12 * * *', 'Asia/Calcutta', after, 1)[0].time())"
    )
    without_files = os.environ | {"PYTHONTZPATH": ""}
    assert check_output([sys.executable, "-c", code], env=without_files).strip() == b"06:30:00"

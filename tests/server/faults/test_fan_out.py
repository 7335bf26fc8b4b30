"""kill -9 a worker while a long table is being placed or scored across two."""

import os
from pathlib import Path

import psutil
import pytest

from mixatlas.examples import subscribers
from tests.live import run_sql, wait_until
from tests.live.server import Server

FILE = subscribers()[:1200].to_csv(index=False).encode()
MAP = {"target": "left", "columns": ["plan", "monthly fee", "age"], "sample_size": 200}


class Cluster(Server):
    def __init__(self, folder, **urls):
        super().__init__(folder, workers=0, lease_seconds=4, housekeeping_seconds=0.2, **urls)
        path = [Path(__file__).parent / "piece_hooks", Path(__file__).parents[3]]
        self.env |= {"PYTHONPATH": os.pathsep.join(map(str, path)), "GATES": str(folder)}
        self.database = urls["database_url"]

    def fill_up(self, n_workers):
        """Start workers until so many are alive."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < n_workers:
            self.workers.append(self.spawn(*self.command, "worker", "--lanes", "quick,main"))
        self.wait_for_heartbeats(n_workers)

    def wait_for_heartbeats(self, n_workers):
        alive = "SELECT count(*) FROM heartbeats WHERE alive_until > extract(epoch FROM now())"
        wait_until(lambda: run_sql(self.database, alive)[0][0] == n_workers, 120)

    def finish_despite_a_kill(self, victim, path, **request):
        """Kill the "helper" or the "owner" of a job once a piece is all but done."""
        self.fill_up(2)
        hold, held = self.folder / "hold", self.folder / "held"
        held.write_text("")
        hold.touch()
        accepted = self.client.ok("POST", path, **request)
        helping = psutil.Process(int(wait_until(held.read_text, 240)))
        above = {process.pid for process in helping.parents()}
        running = self.client.ok("GET", "/jobs?state=running")["items"]
        assert [job["id"] for job in running] == [accepted["job_id"]]
        (doomed,) = (each for each in self.workers if (each.pid in above) == (victim == "helper"))
        doomed.kill()
        doomed.wait()
        hold.unlink()
        job = self.client.wait(accepted["job_id"])
        assert job["state"] == "succeeded", job
        assert victim == "helper" or job["attempt"] > 1
        pieces = "SELECT count(*) FROM jobs WHERE kind = 'piece'"
        wait_until(lambda: run_sql(self.database, pieces)[0][0] == 0)
        self.wait_for_heartbeats(1)  # Or the dead worker could be taken for its successor.
        return accepted["id"]

    def scored(self, scoring):
        summary = self.client.ok("GET", f"/scorings/{scoring}")["summary"]
        return summary, self.client.get(f"/scorings/{scoring}/rows.csv").raise_for_status().content

    def placed(self, analysis):
        paths = (f"/analyses/{analysis}/{view}" for view in ("rows.csv", "crosstab", "map"))
        return [self.client.get(path).raise_for_status().content for path in paths]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, redis):
    """With a map and a scored file that one worker made alone."""
    urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
    with Cluster(tmp_path_factory.mktemp("fan_out"), **urls) as cluster:
        cluster.fill_up(1)
        cluster.request = MAP | {"dataset_id": cluster.client.upload(FILE)}
        cluster.analysis = cluster.client.finish("/analyses", json=cluster.request)
        cluster.scorings = f"/analyses/{cluster.analysis}/scorings?filename=new.csv"
        cluster.alone = cluster.client.finish(cluster.scorings, content=FILE)
        assert '"kind": "piece"' not in cluster.log.read_text()
        yield cluster


def test_health_names_a_lane_that_no_worker_serves(cluster):
    detail = cluster.client.get("/health").json()["detail"]
    assert "No worker serves the background lane." in detail
    assert "main" not in detail


def test_placing_gives_the_same_bits_though_a_helper_is_killed(cluster):
    analysis = cluster.finish_despite_a_kill("helper", "/analyses", json=cluster.request)
    assert cluster.placed(analysis) == cluster.placed(cluster.analysis)


@pytest.mark.parametrize("victim", ["helper", "owner"])
def test_scoring_loses_and_repeats_no_row(cluster, victim):
    scoring = cluster.finish_despite_a_kill(victim, cluster.scorings, content=FILE)
    summary, content = cluster.scored(scoring)
    assert (summary, content) == cluster.scored(cluster.alone)
    ids = [line.split(b",")[0].strip(b'"') for line in content.splitlines()]
    assert ids == [line.split(b",")[0] for line in FILE.splitlines()]

    parts = f"SELECT count(*) FROM scoring_parts WHERE scoring_id = '{scoring}'"
    assert run_sql(cluster.database, parts)[0][0] > 5
    cluster.client.ok("DELETE", f"/scorings/{scoring}")
    assert run_sql(cluster.database, parts)[0][0] == 0

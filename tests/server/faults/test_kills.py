"""kill -9 each part while one job is running and one upload is half sent."""

import signal

import psutil
import pytest

from tests.live import wait_until


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def worker_of(child):
    return next(each for each in child.parents() if "forkserver" not in " ".join(each.cmdline()))


def kill_job_process(rig, child):
    child.kill()


def kill_worker(rig, child):
    worker_of(child).kill()
    wait_until(lambda: is_gone(child))
    if not rig.embedded:  # `serve` restarts its own.
        rig.start_worker()


def kill_api(rig, child):
    rig.api.kill()
    rig.api.wait()
    if rig.embedded:
        wait_until(lambda: is_gone(child))
    rig.start_api()


def kill_redis(rig, child):
    rig.redis.kill()
    assert "broker" in rig.client.get("/health").json()["detail"]
    assert rig.client.get("/health/api").status_code == 200
    assert rig.submit("without-a-broker.csv", rig.new_user())["state"] == "succeeded"
    rig.redis.start()


def kill_postgres(rig, child):
    rig.postgres.kill()
    assert rig.client.get("/health").status_code == 503
    assert rig.client.get("/datasets").status_code == 503
    rig.postgres.start()


@pytest.mark.parametrize(
    ("mode", "kill", "attempts"),
    [
        ("embedded", kill_api, {2}),
        ("embedded", kill_job_process, {2}),
        ("embedded", kill_worker, {2}),
        ("team", kill_api, {1}),
        ("team", kill_job_process, {2}),
        ("team", kill_worker, {2}),
        ("team", kill_redis, {1}),
        ("team", kill_postgres, {1, 2}),  # Depending on whether the lease outlasts the outage.
    ],
)
def test_every_accepted_job_ends_exactly_once(request, mode, kill, attempts):
    rig = request.getfixturevalue(f"{mode}_rig")
    before = rig.client.ok("GET", "/datasets")["total"]
    job = rig.hold()
    child = job.process()
    with rig.half_uploaded() as upload:
        kill(rig, child)
    rig.wait_for("/health")
    job.release()

    rig.assert_ended_once(job.id, job.dataset_id, n_rows=3)
    assert job.read()["attempt"] in attempts
    response = upload.result()
    accepted = response is not None and response.status_code == 202
    assert accepted or kill in (kill_api, kill_postgres)
    if accepted:
        rig.assert_ended_once(response.json()["job_id"], response.json()["id"], n_rows=5000)
    assert rig.client.ok("GET", "/datasets")["total"] == before + 1 + accepted


def test_a_frozen_worker_loses_its_job_and_cannot_publish_when_it_thaws(team_rig):
    job = team_rig.hold()
    child = job.process()
    frozen = worker_of(child)
    frozen.suspend()
    team_rig.start_worker()
    successor = job.process(attempt=2)
    successor.suspend()
    held = f"blobs WHERE held_by_job = '{job.id}'"
    before = team_rig.count(held)  # A sweep may have passed while the job was queued.
    job.release()  # The first attempt now runs to its end while the second is still under way.
    wait_until(lambda: team_rig.count(held) == before + 1)
    frozen.resume()
    wait_until(lambda: f'"job stopped", "job_id": "{job.id}"' in team_rig.log.read_text())
    assert job.read()["state"] == "running"
    successor.resume()
    team_rig.assert_ended_once(job.id, job.dataset_id, n_rows=3)
    frozen.terminate()


def test_a_graceful_stop_hands_the_job_back_and_is_no_crash(team_rig):
    wait_until(lambda: team_rig.client.ok("GET", "/health")["workers"] == 1)
    job = team_rig.hold()
    child = job.process()
    worker = worker_of(child)
    for process in (child, worker):  # As systemd does.
        process.send_signal(signal.SIGTERM)
    wait_until(lambda: is_gone(worker))
    assert job.read()["state"] == "queued"
    assert team_rig.count(f"jobs WHERE id = '{job.id}' AND crashes = 0") == 1
    assert team_rig.client.get("/health").json()["detail"] == "No worker is running."
    team_rig.start_worker()
    job.release()
    team_rig.assert_ended_once(job.id, job.dataset_id, n_rows=3)


def test_what_the_kills_left_half_written_is_swept(rig):
    """Last, so that the waits for stalled uploads overlap."""
    rig.wait_until_nothing_is_half_written()

"""Jobs that are cancelled, fail, crash, or compete."""

from tests.live import wait_until
from tests.server.furnish import TABLE


def test_cancel_kills_the_process_and_retry_runs_the_job_again(rig):
    job = rig.hold()
    child = job.process()
    assert job.read()["progress"] == 0.5
    assert rig.client.post(f"/jobs/{job.id}/retry").status_code == 409
    assert rig.client.ok("POST", f"/jobs/{job.id}/cancel")["state"] == "cancelled"
    wait_until(lambda: not child.is_running())
    assert rig.client.get(f"/datasets/{job.dataset_id}/columns").status_code == 409

    job.release()
    assert rig.client.ok("POST", f"/jobs/{job.id}/retry")["state"] == "queued"
    rig.assert_ended_once(job.id, job.dataset_id, n_rows=3)
    assert rig.client.ok("POST", f"/jobs/{job.id}/cancel")["state"] == "succeeded"


def test_deleting_a_dataset_cancels_its_job(team_rig):
    job = team_rig.hold()
    child = job.process()
    team_rig.client.ok("DELETE", f"/datasets/{job.dataset_id}")
    assert job.read()["state"] == "cancelled"
    wait_until(lambda: not child.is_running())


def test_a_job_past_its_memory_fails_with_that_reason_and_the_worker_lives(rig):
    job = rig.submit("hog.csv")
    assert (job["state"], job["attempt"]) == ("failed", 1)
    assert "more memory than the limit of 600.0 MiB" in job["error"]
    assert rig.submit("fine.csv")["state"] == "succeeded"


def test_a_job_that_keeps_killing_its_process_fails_after_three_attempts(embedded_rig):
    job = embedded_rig.submit("die.csv")
    assert (job["state"], job["attempt"]) == ("failed", 3)
    assert "interrupted 3 times" in job["error"]


def test_a_bug_fails_the_job_once_and_is_logged(team_rig):
    job = team_rig.submit("bug.csv")
    assert (job["state"], job["attempt"]) == ("failed", 1)
    assert "private" not in job["error"]
    assert "KeyError: 'private'" in team_rig.log.read_text()


def test_bad_input_fails_the_job_with_the_cause(team_rig):
    image = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    accepted = team_rig.client.ok("POST", "/datasets?filename=photo.png", content=image)
    assert "image" in team_rig.client.wait(accepted["job_id"])["error"]


def test_an_upload_past_the_limit_is_refused_and_dropped(rig):
    for body in (bytes(7 * 2**20), iter([bytes(2**20)] * 7)):  # With a length, and without.
        answer = rig.client.post("/datasets?filename=big.csv", content=body)
        assert answer.status_code == 413
        assert "6.0 MiB (MIXATLAS_MAX_UPLOAD_BYTES)" in answer.json()["detail"]
    assert rig.count("blobs WHERE held_until IS NOT NULL") == 0


def test_a_map_is_not_made_of_the_version_before_one_that_is_being_read(team_rig):
    client = team_rig.client
    request = {"dataset_id": client.upload(TABLE)}
    versions = f"/datasets/{request['dataset_id']}/versions?filename=hold-next.csv"
    reading = client.ok("POST", versions, content=TABLE)["job_id"]
    assert client.post("/analyses", json=request).status_code == 409
    client.ok("POST", f"/jobs/{reading}/cancel")
    accepted = client.ok("POST", "/analyses", json=request)
    assert client.ok("GET", f"/analyses/{accepted['id']}")["version"] == 1
    client.ok("DELETE", f"/datasets/{request['dataset_id']}")


def test_an_upload_does_not_wait_behind_an_analysis(team_rig):
    client = team_rig.client
    slow = {"trainer": "online", "epochs": 1000, "shape": [80, 80]}
    slow["dataset_id"] = client.finish("/datasets/examples/subscribers")
    job = f"/jobs/{client.ok('POST', '/analyses', json=slow)['job_id']}"
    wait_until(lambda: client.ok("GET", job)["state"] == "running")
    assert team_rig.submit("small.csv")["state"] == "succeeded"
    assert client.ok("POST", f"{job}/cancel")["state"] == "cancelled"


def test_one_users_long_reads_hold_up_no_one_else(team_rig):
    running, waiting = team_rig.hold(), team_rig.hold()
    running.process()
    assert team_rig.submit("small.csv", team_rig.new_user())["state"] == "succeeded"
    assert waiting.read()["state"] == "queued"
    for job in (running, waiting):
        job.release()
        team_rig.assert_ended_once(job.id, job.dataset_id, n_rows=3)

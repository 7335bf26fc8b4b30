"""The job row's transitions, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from sqlalchemy import select

from mixatlas_server.accounts.service import create_user
from mixatlas_server.blobs.models import Blob
from mixatlas_server.blobs.sweep import sweep_blobs
from mixatlas_server.jobs.models import Job
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.projects.models import Project
from mixatlas_server.settings import settings
from mixatlas_worker import leases
from mixatlas_worker.context import JobContext, LeaseLost
from mixatlas_worker.handlers import HANDLERS, find_handler
from mixatlas_worker.lanes import LaneRunner
from mixatlas_worker.warm_up import COMPILING, warm_up


@pytest.fixture
def add_job(db):
    users = {name: create_user(db, f"{name}@example.org", name, is_admin=False) for name in "ab"}
    db.commit()
    project = db.scalar(select(Project))

    def add(title, lane="main"):
        """The title's first letter is its user."""
        job = enqueue(db, JobKind("test", lane), project, title=title, user_id=users[title[0]].id)
        db.commit()
        return job

    return add


def test_of_many_claims_at_once_each_job_is_won_once(add_job):
    jobs = [add_job("a") for _ in range(4)]
    add_job("a", lane="quick")
    with ThreadPoolExecutor(8) as pool:
        won = [lease.job_id for lease in pool.map(leases.claim, ["main"] * 8) if lease]
    assert sorted(won) == sorted(job.id for job in jobs)


def test_users_take_turns(db, add_job):
    titles = ["a1", "a2", "a3", "a4", "b1", "b2"]
    for title in titles:
        add_job(title)
    order = [db.get_one(Job, leases.claim("main").job_id).title for _ in titles]
    assert order == ["a1", "b1", "a2", "b2", "a3", "a4"]


def test_an_earlier_attempt_can_write_nothing(db, add_job):
    job = add_job("a")
    stale = leases.claim("main")
    leases.crashed(stale.held)
    current = leases.claim("main")
    leases.renew(stale, "Stale", 0.9)
    leases.fail(stale, "Stale")
    leases.release(stale)
    with pytest.raises(LeaseLost), JobContext(db, stale, print).finish():
        pass
    db.rollback()
    assert (job.state, job.stage, job.attempt) == ("running", "Starting", 2)
    assert (leases.is_lost(stale), leases.is_lost(current)) == (True, False)


def test_a_fault_while_finishing_publishes_nothing(db, add_job):
    job = add_job("a")
    lease = leases.claim("main")
    context = JobContext(db, lease, print)
    blob_id = context.store(lambda file: file.write(b"result"))

    def publish():
        with context.finish():
            context.subject(Project).name = "Changed"
            db.flush()
            context.progress("Nearly there", 0.99)
            raise MemoryError

    with pytest.raises(MemoryError):
        publish()
    db.rollback()
    sweep_blobs()
    assert (job.state, db.scalars(select(Blob.id)).all()) == ("running", [blob_id])
    assert context.subject(Project).name != "Changed"
    db.commit()
    leases.fail(lease, "Out of memory")
    sweep_blobs()
    assert db.scalars(select(Blob.id)).all() == []


def test_a_job_past_its_time_is_killed_and_fails_with_that_reason(db, add_job, monkeypatch):
    monkeypatch.setattr(
        settings(), "max_job_seconds", 0.01
    )  # Less than its process takes to start.
    job, lane = add_job("a"), LaneRunner("main", warm=0, spare=1)
    lane.work()
    lane.stop()
    db.refresh(job)
    assert (job.state, job.attempt) == ("failed", 1)
    assert "longer than the limit of 0.01 s" in job.error


def test_warming_up_says_when_it_compiles(db, monkeypatch):
    kernel, stages = numba.njit(lambda x: x + 1), []
    monkeypatch.setattr("mixatlas.analysis.pipeline.warm_up", lambda: kernel(1))
    for _ in range(2):  # The second time, there is nothing to compile.
        warm_up("main", stages.append)
    assert stages == [COMPILING]


@pytest.mark.parametrize("kind", HANDLERS)
def test_every_registered_body_exists(kind):
    assert callable(find_handler(kind))

"""Jobs that wait for others or share their work, stepped through in this process."""

from uuid import uuid4

import numpy as np
import pyarrow as pa
import pytest
from sqlalchemy import func, select

from mixatlas.errors import MixatlasError
from mixatlas_server.blobs.models import Blob
from mixatlas_server.jobs.models import PIECE, Job
from mixatlas_server.jobs.service import JobKind, cancel_where, enqueue, retry
from mixatlas_server.projects.models import Project
from mixatlas_worker import handlers, leases, runner, supervisor
from mixatlas_worker.fan_out import fan_out
from mixatlas_worker.handlers import pieces
from mixatlas_worker.leases import drop_stray_pieces


class Bench:
    """Stands in for a worker with one process: it claims a job, runs it and records its end."""

    def __init__(self, db):
        self.db, self.handlers = db, {PIECE: handlers.find_handler(PIECE)}
        self.project = Project(name="Jobs")
        db.add(self.project)
        db.commit()

    def add(self, name, handler, db=None):
        self.handlers[name] = handler
        kind = JobKind(name, "main")
        job = enqueue(db or self.db, kind, self.project, title=name, user_id=None)
        self.db.commit()
        return job

    def step(self):
        lease = leases.claim("main")
        return lease and (lease.kind, supervisor._record(lease, runner._run(lease, lambda _: None)))

    def drain(self):
        return list(iter(self.step, None))

    def state(self, job):
        self.db.refresh(job)
        return job.state, job.error or job.stage

    def count(self, model, **filters):
        return self.db.scalar(select(func.count()).select_from(model).filter_by(**filters))


@pytest.fixture
def bench(db, monkeypatch):
    bench = Bench(db)
    monkeypatch.setattr(runner, "find_handler", bench.handlers.__getitem__)
    monkeypatch.setattr(leases, "wake", lambda lane: None)
    monkeypatch.setitem(pieces.WORK, "Echo", __name__)
    return bench


def refuse(job):
    raise MixatlasError("No rows.")


def waits_for(bench, **others):
    return lambda job: job.wait_for(
        "others", lambda db: [bench.add(name, handler, db) for name, handler in others.items()]
    )


def test_one_process_runs_jobs_that_wait_for_each_other(bench):
    bench.add("top", waits_for(bench, middle=waits_for(bench, bottom=id), beside=id))
    assert bench.drain() == [
        ("top", "waiting"),
        ("middle", "waiting"),
        ("beside", "succeeded"),
        ("bottom", "succeeded"),
        ("middle", "succeeded"),
        ("top", "succeeded"),
    ]


def test_a_chain_of_waits_names_only_the_job_that_failed_first(bench):
    top = bench.add("top", waits_for(bench, middle=waits_for(bench, read=refuse)))
    bench.drain()
    assert bench.state(top) == ("failed", "“read” failed: No rows.")


def test_a_wait_ends_with_the_cause_and_a_retry_starts_afresh(bench):
    top = bench.add("top", waits_for(bench, read=refuse))
    bench.step()
    assert bench.state(top) == ("queued", "Waiting for “read”")
    bench.drain()
    assert bench.state(top) == ("failed", "“read” failed: No rows.")

    retry(bench.db, top)
    bench.db.commit()
    assert bench.step() == ("top", "waiting")
    assert cancel_where(bench.db, Job.kind == "read") == 1
    bench.db.commit()
    bench.drain()
    assert bench.state(top) == ("failed", "“read” was cancelled.")


def test_an_early_commit_outlasts_a_failure_but_a_cancelled_job_makes_none(bench):
    def rename(name, is_cancelled):
        def handler(job):
            if is_cancelled:
                cancel_where(bench.db, Job.id == job.id)
                bench.db.commit()
            with job.committing():
                job.subject(Project).name = name
            refuse(job)

        bench.add(name, handler)
        outcome = bench.step()[1]
        bench.db.refresh(bench.project)
        return outcome, bench.project.name

    assert rename("Kept", is_cancelled=False) == ("failed", "Kept")
    assert rename("Lost", is_cancelled=True) == ("stopped", "Kept")


class Echo:
    """Returns its item in each form that a parcel holds, and says who did the work."""

    def __init__(self, is_helper=False):
        self.is_helper = is_helper

    def __call__(self, number):
        if number == "bad" or (self.is_helper and number % 5 == 4):
            raise MixatlasError(f"Cannot do {number}.")
        forms = [np.array([number]), pa.table({"n": [number]}), bytes([number])]
        return {"forms": forms, "by_helper": self.is_helper}

    def to_state(self):
        return {"is_helper": True}

    @classmethod
    def from_state(cls, state):
        return cls(**state)


def fan_out_echoes(bench, items):
    results = []
    job = bench.add("long", lambda job: results.extend(fan_out(job, Echo(), items)))
    bench.step()
    return job, results


@pytest.mark.parametrize("helps_every", [1, 3, 100])
def test_a_fan_out_keeps_the_order_whatever_its_helper_does(bench, helps_every):
    def items():
        for number in range(24):
            if number % helps_every == helps_every - 1:
                bench.step()
            yield number

    leases.heartbeat(uuid4(), {"main": 2})
    job, results = fan_out_echoes(bench, items())
    assert bench.state(job)[0] == "succeeded"
    forms = [result["forms"] for result in results]
    assert [(a[0], t["n"][0].as_py(), b[0]) for a, t, b in forms] == [(n, n, n) for n in range(24)]
    assert any(result["by_helper"] for result in results) == (helps_every < 100)
    assert (bench.count(Job), bench.count(Blob)) == (1, 1)  # The job, and the state of its work.


@pytest.mark.parametrize(("processes", "n_items"), [(1, 9), (2, 1)])
def test_one_process_or_one_item_writes_nothing(bench, processes, n_items):
    leases.heartbeat(uuid4(), {"main": processes})
    assert len(fan_out_echoes(bench, range(n_items))[1]) == n_items
    assert bench.count(Blob) == 0


def test_pieces_give_way_to_whole_jobs_and_go_with_their_own(bench):
    def items():
        yield from (1, 2)
        bench.add("short", id)
        assert bench.step() == ("short", "succeeded")
        drop_stray_pieces()
        assert bench.count(Job, kind=PIECE) == 1
        yield "bad"

    leases.heartbeat(uuid4(), {"main": 2})
    job, _ = fan_out_echoes(bench, items())
    assert bench.state(job) == ("failed", "Cannot do bad.")
    assert bench.count(Job, kind=PIECE) == 2
    drop_stray_pieces()
    assert bench.count(Job, kind=PIECE) == 0

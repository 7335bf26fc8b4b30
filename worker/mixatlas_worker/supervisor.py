"""Watch one attempt at a job: relay its progress, renew its lease, and enforce its limits."""

import time
from contextlib import suppress

from sqlalchemy.exc import DBAPIError

from mixatlas_server.settings import settings
from mixatlas_worker import leases
from mixatlas_worker.child import Child
from mixatlas_worker.leases import Lease
from mixatlas_worker.messages import Ended, Progressed

_TICK_SECONDS = 0.2


def supervise(lease: Lease, child: Child) -> str:
    """Run the job in ``child``, record how it ended, and return that in a word for the log."""
    start = renewed = time.monotonic()
    latest = written = Progressed("Starting", 0.0)
    child.send(lease)
    while True:
        for message in child.receive(_TICK_SECONDS):
            if isinstance(message, Ended):
                return _record(lease, message)
            latest = message
        if excess := _past_a_limit(child, time.monotonic() - start):
            child.kill()
            return _record(lease, Ended("failed", excess))
        # While the database is away the job carries on. Its last commit will check the lease.
        with suppress(DBAPIError):
            if leases.is_lost(lease):
                child.kill()
                return "stopped"
            if latest != written or time.monotonic() - renewed > settings().lease_seconds / 4:
                leases.renew(lease, *latest)
                written, renewed = latest, time.monotonic()


def _past_a_limit(child: Child, seconds: float) -> str | None:
    if child.memory() > (memory := settings().max_job_bytes):
        limit = memory.human_readable(separator=" ")
        return f"The job needed more memory than the limit of {limit} (MIXATLAS_MAX_JOB_BYTES)."
    if seconds > (longest := settings().max_job_seconds):
        return f"The job took longer than the limit of {longest:g} s (MIXATLAS_MAX_JOB_SECONDS)."
    return None


def _record(lease: Lease, end: Ended) -> str:
    if end.outcome == "failed":
        leases.fail(lease, end.text)
    elif end.outcome == "crashed":
        leases.crashed(lease.held, end.text)
    elif end.waits_for:
        leases.set_aside(lease, end.waits_for, end.text)
    leases.wake_those_waiting_for(lease)
    return end.outcome

"""Run one lane's jobs, each in a child process that has already warmed up."""

import logging
import threading
import time

from sqlalchemy.exc import DBAPIError

from mixatlas_server.jobs.models import Lane
from mixatlas_server.settings import settings
from mixatlas_worker import leases
from mixatlas_worker.child import Child
from mixatlas_worker.leases import Lease
from mixatlas_worker.supervisor import supervise

logger = logging.getLogger(__name__)

_MAX_IDLE_BYTES = 2 * 2**30


class LaneRunner:
    """``warm`` children start before they are needed, and ``spare`` ones when they are.

    A spare child is kept for a user who has no job running here, so nobody can take the whole lane.
    """

    def __init__(self, lane: Lane, warm: int, spare: int) -> None:
        self._lane = lane
        self._lock = threading.Lock()
        self._warm = warm
        # A stack: the last child is used first.
        self._idle = [Child(lane) for _ in range(spare + warm)]
        self._busy: dict[Lease, Child] = {}
        self._stopped = False
        self.rouse()

    def work(self) -> None:
        """Run jobs until none waits. Return at once if every child is busy: they will get to it."""
        try:
            while lease := self._claim():
                self._run(lease)
        except DBAPIError as error:  # A job that was cut off comes back when its lease expires.
            logger.error("The database failed: %s", error.orig)

    def stop(self) -> None:
        """Put the running jobs back in the queue, and end every child."""
        with self._lock:
            self._stopped = True
            for lease, child in self._busy.items():
                # Release before killing, so that the child's death does not count as a crash.
                leases.release(lease)
                child.kill()
            for child in self._idle:
                child.kill()

    def rouse(self) -> None:
        """Restart the warm children if they have ended, since work is likely to come."""
        with self._lock:
            n_missing = 0 if self._stopped else max(self._warm - len(self._busy), 0)
            for child in self._idle[::-1][:n_missing]:
                child.used_at = time.monotonic()
                child.start()

    def end_idle(self) -> None:
        """End the children that have gone unused for a while, which frees all that they hold."""
        with self._lock:
            for child in self._idle:
                is_unused = time.monotonic() - child.used_at > settings().idle_seconds
                # A child that is computing without a job is still compiling its kernels.
                if is_unused and not child.is_computing:
                    child.kill()

    def _claim(self) -> Lease | None:
        with self._lock:
            if self._stopped or not self._idle:
                return None
            served = [lease.user_id for lease in self._busy if lease.user_id]
            lease = leases.claim(self._lane, served if len(self._busy) >= self._warm else ())
            if lease:
                self._busy[lease] = self._idle.pop()
            return lease

    def _run(self, lease: Lease) -> None:
        child, start = self._busy[lease], time.monotonic()
        fields = {"job_id": lease.job_id, "kind": lease.kind, "attempt": lease.attempt}
        try:
            child.start()
            logger.info("job started", extra={"fields": fields | {"pid": child.pid}})
            outcome = supervise(lease, child)
            seconds = round(time.monotonic() - start, 3)
            logger.info("job %s", outcome, extra={"fields": fields | {"seconds": seconds}})
        except BaseException:
            child.kill()  # The child may still be working, and must not be given a second job.
            raise
        finally:
            if child.memory() > min(_MAX_IDLE_BYTES, settings().max_job_bytes // 2):
                # Memory that the child still holds would count against the next job's limit.
                child.kill()
            with self._lock:
                child.used_at = time.monotonic()
                self._idle.append(self._busy.pop(lease))
                if not self._stopped:
                    child.start()

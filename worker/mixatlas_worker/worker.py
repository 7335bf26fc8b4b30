"""The worker process: Celery's consumer, a set of child processes a lane, and housekeeping."""

import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NoReturn
from uuid import uuid4

from mixatlas_server.jobs.broker import WORK_TASK, celery
from mixatlas_server.jobs.models import Lane
from mixatlas_server.jobs.service import chosen_lanes
from mixatlas_server.logs import configure_logs
from mixatlas_server.settings import settings
from mixatlas_worker import housekeeping, leases
from mixatlas_worker.lanes import LaneRunner

logger = logging.getLogger(__name__)

_LONGEST_PAUSE = 600


def run(attached: bool = False) -> None:
    """Start the lanes, the heartbeat and housekeeping, and take jobs until a signal comes.

    An ``attached`` worker belongs to ``mixatlas serve``, and also stops when its stdin closes.
    """
    configure_logs()
    # Otherwise the fork server would import from the working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    worker_id = uuid4()
    children: dict[Lane, tuple[int, int]] = {  # The numbers of warm and of spare children.
        "quick": (1, 1),
        "main": (settings().worker_slots, 0),
        "background": (0, 1),
        "export": (0, 2),
        "fetch": (0, 2),
    }
    if not attached:  # The worker of `serve` is its only one, so it takes every lane.
        children = {lane: children[lane] for lane in chosen_lanes(settings().worker_lanes)}
    lanes = {lane: LaneRunner(lane, *counts) for lane, counts in children.items()}

    def stop(status: int = 0) -> NoReturn:
        """Requeue the running jobs. Celery's messages hold no work, so nothing is awaited."""
        try:
            for lane in lanes.values():
                lane.stop()
            leases.sign_off(worker_id)
        finally:
            os._exit(status)

    def look_for_jobs() -> None:
        """Find the jobs whose message was lost, or that were requeued."""
        for lane in lanes.values():
            _in_thread(lane.work)

    def end_idle() -> None:
        for lane in lanes.values():
            lane.end_idle()

    @celery().task(name=WORK_TASK)
    def work(lane: Lane) -> None:
        for each in lanes.values():  # One job leads to another, as an upload to a map.
            each.rouse()
        if lane in lanes:
            lanes[lane].work()

    # A thread does the stopping, since a signal may arrive while this one holds any lock.
    signal.signal(signal.SIGTERM, lambda *_: _in_thread(stop))
    signal.signal(signal.SIGINT, lambda *_: _in_thread(stop))
    if attached:
        _in_thread(lambda: (sys.stdin.read(), stop()))
    capacity = {lane: warm or spare for lane, (warm, spare) in children.items()}
    beat = partial(leases.heartbeat, worker_id, capacity)
    # Leases have a thread of their own, so that no slow chore holds them up.
    _in_thread(partial(_repeat, [beat, leases.recover_expired, look_for_jobs]))
    _in_thread(partial(_repeat, [*housekeeping.CHORES, end_idle]))
    _in_thread(partial(_repeat, housekeeping.SWEEPS, rest=50))

    logger.info("worker started", extra={"fields": {"worker_id": worker_id}})
    try:
        celery().WorkController(
            pool_cls="threads",
            # The extra thread is always free to take a message.
            concurrency=sum(map(sum, children.values())) + 1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
    except Exception:
        logger.exception("Celery failed.")
    stop(1)


def _in_thread(function: Callable[[], object]) -> None:
    threading.Thread(target=function, daemon=True).start()


def _repeat(chores: list[housekeeping.Chore], rest: float = 0) -> NoReturn:
    """Run ``chores`` again and again, pausing for at least ``rest`` times as long as they take."""
    lately = deque([0.0], maxlen=3)  # One slow round, as during an outage, should delay nothing.
    while True:
        start = time.monotonic()
        for chore in chores:
            try:
                chore()
            except Exception:
                logger.exception("Housekeeping failed, and will be tried again.")
        lately.append(time.monotonic() - start)
        time.sleep(max(settings().housekeeping_seconds, min(rest * min(lately), _LONGEST_PAUSE)))

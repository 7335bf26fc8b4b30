"""The process that runs job handlers, as its worker sees it. Killing it is how a job is stopped."""

import logging
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.process import BaseProcess

import psutil

from mixatlas_server.jobs.models import Lane
from mixatlas_worker.boot import boot
from mixatlas_worker.leases import Lease
from mixatlas_worker.messages import Ended, Progressed

logger = logging.getLogger(__name__)
_spawn = multiprocessing.get_context("spawn")  # A fork would inherit threads' locks and sockets.


class Child:
    def __init__(self, lane: Lane) -> None:
        self.idle_since = time.monotonic()
        self._lane = lane
        self._process: BaseProcess | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.is_alive() else None

    def start(self) -> None:
        """Start the process unless it lives. It warms up while it waits for a job."""
        if self.pid is None:
            self._pipe, theirs = _spawn.Pipe()
            self._process = _spawn.Process(target=boot, args=(theirs, self._lane))
            self._process.start()
            theirs.close()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()

    def send(self, lease: Lease) -> None:
        with suppress(OSError):  # If it has just died, `receive` says so.
            self._pipe.send(lease)

    def receive(self, seconds: float) -> Iterator[Progressed | Ended]:
        """Yield messages as they come, for so many seconds."""
        deadline = time.monotonic() + seconds
        try:
            while (left := deadline - time.monotonic()) > 0 and self._pipe.poll(left):
                yield self._pipe.recv()
        except (EOFError, OSError):
            self.kill()
            logger.warning("A job's process died: %s", self._process)
            yield Ended("crashed")

    def memory(self) -> int:
        """Return its resident size in bytes, or 0 if it is gone."""
        with suppress(psutil.Error):
            return psutil.Process(pid).memory_info().rss if (pid := self.pid) else 0
        return 0

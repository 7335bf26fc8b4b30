"""The process that runs job handlers, as its worker sees it. Killing it is how a job is stopped."""

import logging
import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

import psutil

from mixatlas_server.jobs.models import Lane
from mixatlas_worker.boot import boot
from mixatlas_worker.leases import Lease
from mixatlas_worker.messages import Ended, Progressed

logger = logging.getLogger(__name__)
# A fork of the worker would inherit its threads' locks and its sockets. The fork server has none,
# and has imported the libraries, so its children start at once and share that memory. Only on
# Linux is it safe to fork after those imports.
_context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
if sys.platform == "linux":
    _context.set_forkserver_preload(["mixatlas_worker.template"])


class Child:
    def __init__(self, lane: Lane) -> None:
        self.used_at = time.monotonic()
        self._lane = lane
        self._process: BaseProcess | None = None
        # multiprocessing loses sight of a process if the fork server dies, and psutil does not.
        self._seen: psutil.Process | None = None

    def _status(self) -> str:
        with suppress(psutil.Error):
            if self._seen and self._seen.is_running():
                return self._seen.status()
        return psutil.STATUS_DEAD

    @property
    def pid(self) -> int | None:
        has_ended = self._status() in (psutil.STATUS_DEAD, psutil.STATUS_ZOMBIE)
        return self._seen.pid if self._seen and not has_ended else None

    @property
    def is_computing(self) -> bool:
        """Whether it is on a processor, or waits for one."""
        return self._status() == psutil.STATUS_RUNNING

    def start(self) -> None:
        """Start the process unless it lives. It warms up while it waits for a job."""
        if self.pid is None:
            self._pipe, theirs = _context.Pipe()
            self._process = process = _context.Process(target=boot, args=(theirs, self._lane))
            process.start()
            theirs.close()
            with suppress(psutil.Error):
                self._seen = psutil.Process(process.pid)

    def kill(self) -> None:
        seen, self._seen = self._seen, None
        if seen and self._process:
            with suppress(psutil.Error):
                seen.kill()
            self._process.join()

    def send(self, lease: Lease) -> None:
        with suppress(OSError):  # If the child has just died, `receive` reports that.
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

"""A child process's first steps, taken before its slow imports."""

import os
import signal
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from mixatlas_server.startup import exit_with_parent, loading_libraries

if TYPE_CHECKING:
    from mixatlas_server.jobs.models import Lane


def boot(pipe: Connection, lane: "Lane") -> None:
    # A terminal or systemd signals the whole group. The worker must act first, to requeue the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    exit_with_parent()
    if hasattr(os, "nice"):  # The API comes first, since people are waiting for it.
        os.nice(19 if lane == "background" else 10)
    # BLAS's threads would spin beside the kernels' pool. Arrow takes its count from OpenMP's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if threads := os.environ.get("MIXATLAS_THREADS"):
        os.environ.setdefault("OMP_NUM_THREADS", threads)
    with loading_libraries():
        from mixatlas_worker import runner

    runner.serve_jobs(pipe, lane)

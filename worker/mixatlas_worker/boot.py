"""A child process's first steps."""

import os
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from mixatlas_server.startup import exit_with_parent

if TYPE_CHECKING:
    from mixatlas_server.jobs.models import Lane


def boot(pipe: Connection, lane: "Lane") -> None:
    exit_with_parent()
    if hasattr(os, "nice"):  # The API comes first, since people are waiting for it.
        os.nice(19 if lane == "background" else 10)
    from mixatlas_worker.template import runner  # Slow, unless the fork server has done it.

    runner.serve_jobs(pipe, lane)

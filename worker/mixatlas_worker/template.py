"""Importing this prepares a process for jobs. The fork server does so once, for all its children.

Nothing here may open a connection or start work in a thread, which a fork would not carry over.
"""

import os
import signal

from mixatlas_server.startup import loading_libraries

__all__ = ["runner"]

# A terminal or systemd signals the whole group. The worker must act first, to requeue the job.
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if threads := os.environ.get("MIXATLAS_THREADS"):  # Arrow takes its count from OpenMP's.
    os.environ.setdefault("OMP_NUM_THREADS", threads)

with loading_libraries():
    from sqlalchemy.orm import configure_mappers

    from mixatlas_worker import runner
    from mixatlas_worker.handlers import find_handler

    for kind in ("read", "analyze"):
        find_handler(kind)
    configure_mappers()

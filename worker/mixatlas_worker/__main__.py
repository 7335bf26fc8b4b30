"""Run a worker. With --attached it stops when its standard input closes, as `serve` needs."""

import signal
import sys

from mixatlas_server.startup import loading_libraries

signal.signal(signal.SIGINT, signal.SIG_DFL)  # An early Ctrl+C needs no traceback.
with loading_libraries():
    from mixatlas_worker.worker import run

run(attached="--attached" in sys.argv)

"""Run a worker. With --attached it stops when its standard input closes, as `serve` needs."""

import sys

from mixatlas_server.startup import loading_libraries

with loading_libraries():
    from mixatlas_worker.worker import run

run(attached="--attached" in sys.argv)

"""On PYTHONPATH, makes a real worker's reading of a file misbehave as the file's name says.

hold-NAME.csv   stores a blob, then waits until a file of that name is in the folder $GATES
hog.csv         takes memory without end
die.csv         kills its own process
bug.csv         raises
"""

import os
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path


def _misbehave(job, name):
    if name.startswith("hold-"):
        job.store(lambda file: file.write(bytes(1_500_000)))
        job.progress(f"Held by {os.getpid()}", 0.5)
        while not (Path(os.environ["GATES"]) / name).exists():
            time.sleep(0.01)
    hoard = []
    while name == "hog.csv":
        hoard.append(b"x" * 20_000_000)
        time.sleep(0.005)
    if name == "die.csv":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "bug.csv":
        raise KeyError("private")


def _serve_jobs(pipe, lane):
    if lane != "quick":
        pipe.poll(None)  # Spare the time of warming up what these tests never use.
    from mixatlas_server.activity.service import record
    from mixatlas_server.datasets.models import DatasetVersion
    from mixatlas_worker.handlers import datasets

    read = datasets.read_version

    def read_and_sign(job):
        version = job.subject(DatasetVersion)
        _misbehave(job, version.filename)
        finish = job.finish

        @contextmanager
        def signed():
            with finish() as db:
                record(db, None, "published", version)  # A second ending would leave two.
                yield db

        job.finish = signed
        read(job)

    datasets.read_version = read_and_sign
    _real_serve_jobs(pipe, lane)


if any(sign in " ".join(sys.orig_argv) for sign in ("--multiprocessing-fork", "forkserver")):
    from mixatlas_worker import runner

    _real_serve_jobs, runner.serve_jobs = runner.serve_jobs, _serve_jobs

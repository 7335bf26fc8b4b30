"""Job processes end when they have no work, and come back with it."""

import subprocess
import sys
import time

import pytest

from mixatlas_server.settings import settings
from mixatlas_worker import lanes


class StandInChild:
    def __init__(self):
        self.used_at, self.lives, self.is_computing = time.monotonic(), False, False

    def start(self):
        self.lives = True

    def kill(self):
        self.lives = False


def test_idle_processes_end_and_the_warm_ones_return_when_roused(monkeypatch):
    spare, compiling, warm = children = [StandInChild() for _ in range(3)]
    unused = iter(children)
    monkeypatch.setattr(lanes, "Child", lambda _lane: next(unused))
    runner = lanes.LaneRunner("main", warm=2, spare=1)
    spare.lives = compiling.is_computing = True
    runner.end_idle()
    assert [child.lives for child in children] == [True, True, True]
    for child in children:
        child.used_at -= settings().idle_seconds + 1
    runner.end_idle()
    assert [child.lives for child in children] == [False, True, False]
    runner.rouse()
    runner.end_idle()
    assert (spare.lives, warm.lives) == (False, True)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere no process is forked.")
def test_the_process_that_is_forked_has_no_thread_that_a_fork_would_break():
    look = "import mixatlas_worker.template, os; os.system(f'cat /proc/{os.getpid()}/task/*/comm')"
    names = subprocess.check_output([sys.executable, "-c", look], text=True).split()
    assert (
        len([name for name in names if not name.startswith("jemalloc")]) == 1
    )  # It expects forks.


def test_the_worker_itself_loads_no_library_that_only_jobs_need():
    look = "import mixatlas_worker.worker, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", look], text=True).split()
    assert not {"pandas", "pyarrow", "numba"} & {*loaded}

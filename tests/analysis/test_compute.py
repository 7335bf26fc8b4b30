import threading

import pytest

from mixatlas._core.compute import thread_map


@pytest.mark.parametrize("threads", ["1", "2"])
def test_results_and_progress_come_in_order(monkeypatch, threads):
    monkeypatch.setenv("MIXATLAS_THREADS", threads)
    shares = []
    assert thread_map(abs, [-1, -2, -3, -4], shares.append) == [1, 2, 3, 4]
    assert shares == [0.25, 0.5, 0.75, 1]


def test_progress_stops_the_work_by_raising(monkeypatch):
    monkeypatch.setenv("MIXATLAS_THREADS", "2")
    begun, stopped = [], threading.Event()

    def work(item):
        begun.append(item)
        return item == 0 or stopped.wait(10)

    def stop(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        thread_map(work, range(50), stop)
    stopped.set()
    thread_map(abs, range(4))  # The pool has now passed anything that was left in it.
    assert len(begun) <= 3

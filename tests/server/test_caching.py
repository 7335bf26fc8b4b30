"""One budget for every cache, in bytes that are measured."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from mixatlas_server.caching import IN_USE_SECONDS, Cache
from mixatlas_server.weighing import weigh

MB = 10**6


class Shelf(Cache):
    """A cache of 10 MB with a clock that is set by hand, and a record of what it loads."""

    def __init__(self):
        super().__init__(lambda: 10 * MB, lambda: self.now)
        self.now, self.loads = 0, []

    def array(self, megabytes):
        self.now += 1
        return self.get(megabytes, lambda: self.loads.append(megabytes) or zeros(megabytes))


def zeros(megabytes):
    return np.zeros(megabytes * MB, np.uint8)


def lazily_loaded():
    load = cache(lambda: zeros(3))
    load()
    return lambda: load()


@pytest.mark.parametrize(
    "make",
    [
        lambda: zeros(3)[:10],
        lambda: {f"column {n}": [n + 0.5, str(n)] for n in range(10_000)},
        lambda: pd.DataFrame({"n": np.arange(1e5), "text": [f"{n:080}" for n in range(10**5)]}),
        lambda: pd.Series([f"{n:080}" for n in range(10**4)], dtype=object),
        lambda: pa.table({"text": [f"{n:080}" for n in range(10**4)]}).slice(0, 1),
        lambda: pa.array([f"{n:080}" for n in range(10**4)]).dictionary_encode(),
        lazily_loaded,
    ],
)
def test_a_weight_is_what_the_allocators_gave_out(make):
    make()  # The first call also imports.
    tracemalloc.start()
    before = pa.total_allocated_bytes()
    value = make()
    allocated = tracemalloc.get_traced_memory()[0] + pa.total_allocated_bytes() - before
    tracemalloc.stop()
    assert weigh(value).total == pytest.approx(allocated, rel=0.1)


def test_what_has_gone_unused_for_longest_is_dropped():
    shelf = Shelf()
    for megabytes in (4, 3, 4, 5, 4, 3):
        shelf.array(megabytes)
        assert shelf.bytes < 10 * MB
    assert shelf.loads == [4, 3, 5, 3]


def test_a_shared_array_counts_once_and_until_its_last_holder_goes():
    shelf = Shelf()
    shared = shelf.array(6)
    shelf.get("view", lambda: [shared[:5]])
    assert shelf.bytes // MB == 6
    shelf.array(5)
    assert shelf.bytes // MB == 5


def test_what_a_value_loads_later_counts_too():
    shelf = Shelf()
    shelf.array(4)
    shelf.get("explorer", list).append(zeros(7))
    shelf.settle()
    assert shelf.bytes // MB == 7


def test_one_value_beyond_the_budget_stays_while_it_is_in_use():
    shelf = Shelf()
    for megabytes in (1, 50, 2, 50, 1, 60, 1, 2, 60):
        shelf.array(megabytes)
    assert (shelf.loads, shelf.bytes // MB) == ([1, 50, 2, 60], 63)
    shelf.now += IN_USE_SECONDS
    shelf.settle()
    assert shelf.bytes // MB == 3


def test_simultaneous_calls_share_one_load_and_hold_up_no_other_key():
    shelf, started, release = Shelf(), threading.Semaphore(0), threading.Event()

    def load():
        started.release()
        assert release.wait(20)
        return object()

    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(shelf.get, "slow", load) for _ in range(4)]
        assert started.acquire(timeout=20)
        shelf.array(1)
        release.set()
    assert len({call.result() for call in calls}) == 1


def test_a_load_that_fails_is_tried_again():
    shelf = Shelf()
    with pytest.raises(ZeroDivisionError):
        shelf.get("key", lambda: 1 / 0)
    assert shelf.get("key", lambda: 1) == 1

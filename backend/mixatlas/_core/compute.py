"""How kernels are compiled and spread over cores.

Kernels release the GIL and share one thread pool. numba's own ``parallel=True`` is not used: it
dies after a fork under OpenMP, and under two callers with its work queue.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from numba import njit

from mixatlas._core.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

# "nnan" and "ninf" are left out: NaN marks a missing number, and searches start from infinity.
_NAN_SAFE = {"reassoc", "contract", "nsz", "arcp"}

# numba's cache misses edits to a callee in another file, so keep a kernel with its callees.
kernel = njit(nogil=True, cache=True, fastmath=_NAN_SAFE, error_model="numpy")
# Without fastmath, a row's result has the same bits whatever its position among the rows.
exact_kernel = njit(nogil=True, cache=True, error_model="numpy")

_POOL_NAME = "mixatlas-compute"
_usable_cores = cache(cpu_count)  # Honours affinity and a container's CPU quota.


def n_threads() -> int:
    """Return ``MIXATLAS_THREADS``, or else the number of cores that this process may use."""
    return max(1, int(os.environ.get("MIXATLAS_THREADS") or _usable_cores()))


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix=_POOL_NAME)


@cache
def taking_turns() -> threading.Lock:
    """Return the lock for work that drops and retakes the GIL every few microseconds.

    Two threads that do such work at once spend longer waking each other than they save.
    """
    return threading.Lock()


if hasattr(os, "register_at_fork"):  # Threads do not survive a fork, though their locks stay held.
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=taking_turns.cache_clear)


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress = silent
) -> list[Result]:
    """Apply ``function`` to each item on the shared pool, and return the results in order.

    ``progress`` is called in the caller's thread after each result; if it raises, the items that
    have not begun are dropped. A call from inside the pool runs in place, since waiting there
    could deadlock.
    """
    items = list(items)
    nested = threading.current_thread().name.startswith(_POOL_NAME)
    in_place = nested or len(items) < 2 or n_threads() == 1
    arriving = map(function, items) if in_place else _pool(n_threads()).map(function, items)
    results = []
    try:
        for result in arriving:
            results.append(result)
            progress(len(results) / len(items))
    finally:
        del arriving  # The pool's iterator cancels what is pending when it is dropped.
    return results


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Cut rows into blocks that ignore the thread count, so that sums merge in one order."""
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]

"""Keep in memory what is loaded from blobs, which never change."""

from collections.abc import Callable, Hashable
from threading import Condition
from typing import Any, TypeVar

from cachetools import LRUCache, cached
from cachetools.keys import hashkey

MiB = 2**20

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_by_size(
    max_bytes: int, size: Callable[[Any], int], key: Callable[..., Hashable] = hashkey
) -> Callable[[Function], Function]:
    """Cache a function's results up to ``max_bytes``, as ``size`` estimates them.

    Simultaneous calls for one key wait for one computation. Callers share the result, and must not
    change it.
    """

    def charged(value: Any) -> int:
        # One result of any size is kept, and small ones that come and go do not push it out.
        return min(size(value) + 1000, max_bytes * 3 // 4)

    return cached(LRUCache(max_bytes, charged), key, condition=Condition())  # type: ignore[return-value]

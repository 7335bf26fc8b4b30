"""A cache for results whose size follows a column's number of categories."""

import threading
from collections.abc import Callable
from typing import Any

from cachetools import LRUCache, cached

_MOST_CATEGORIES = 2**17  # In all the entries of one cache.
_OVERHEAD = 256  # Each entry counts for so many more categories, which also limits small entries.


def by_categories(count: Callable[[Any], int]) -> Any:
    """Return a decorator like ``lru_cache``, but bounded by categories instead of entries.

    ``count`` gives the number of categories in a result. One that does not fit is not kept.
    """
    kept: LRUCache = LRUCache(_MOST_CATEGORIES, lambda result: count(result) + _OVERHEAD)
    return cached(kept, lock=threading.Lock())

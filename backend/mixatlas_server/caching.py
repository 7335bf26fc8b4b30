"""Keep in memory what is loaded from blobs, which never change, within one budget a process."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from itertools import takewhile
from typing import Any, ParamSpec, TypeVar

from mixatlas_server.memory import give_back_memory
from mixatlas_server.settings import settings
from mixatlas_server.weighing import Weight, weigh

IN_USE_SECONDS = 60
"""For so long after it was last asked for, a value may still be loading parts of itself."""
_ENTRY_BYTES = 500
# After measuring a value's memory, wait this many times as long before measuring it again.
_REST = 100

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


@dataclass(eq=False)
class _Entry:
    key: Hashable
    value: Any
    weight: Weight
    used_at: float
    weigh_at: float


class Cache:
    """Values by key. Past the budget, those that have gone unused for longest are dropped.

    A value that is larger than the whole budget would be loaded again for every request. So the
    latest such value stays while it is in use, on top of the budget.
    """

    def __init__(self, budget: Callable[[], int], clock: Callable[[], float] = time.monotonic):
        self.bytes = 0
        self._budget, self._clock = budget, clock
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()  # The latest used is last.
        self._oversized: set[_Entry] = set()
        self._holders: Counter[tuple[int, int]] = Counter()  # How many entries share each buffer.
        self._loading: set[Hashable] = set()
        self._changed = threading.Condition()

    def get(self, key: Hashable, load: Callable[[], Value]) -> Value:
        """Return the value under ``key``. Simultaneous calls wait for one ``load``."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._loading)
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                entry.used_at = self._clock()
                return entry.value
            self._loading.add(key)
        try:
            value = load()
            weight, weigh_at = self._weigh(key, value)
            with self._changed:
                entry = self._entries[key] = _Entry(key, value, weight, self._clock(), weigh_at)
                self._charge(entry, 1)
                self._trim()
            return value
        finally:
            with self._changed:
                self._loading.remove(key)
                self._changed.notify_all()

    def settle(self) -> None:
        """Weigh again the values in use, which may have grown, and drop what no longer fits."""
        now = self._clock()
        with self._changed:
            in_use = takewhile(self._is_in_use, reversed(self._entries.values()))
            due = [entry for entry in in_use if entry.weigh_at <= now]
        for entry in due:
            weighed = self._weigh(entry.key, entry.value)
            with self._changed:
                if self._entries.get(entry.key) is entry:
                    self._charge(entry, -1)
                    entry.weight, entry.weigh_at = weighed
                    self._charge(entry, 1)
        with self._changed:
            self._trim()

    def clear(self) -> None:
        with self._changed:
            for entry in list(self._entries.values()):
                self._drop(entry)

    def _weigh(self, key: Hashable, value: object) -> tuple[Weight, float]:
        """Return an entry's weight, and when to weigh it next."""
        start = self._clock()
        weight = weigh((key, value))
        return weight, start + min(_REST * (self._clock() - start), IN_USE_SECONDS / 2)

    def _is_in_use(self, entry: _Entry) -> bool:
        return self._clock() - entry.used_at < IN_USE_SECONDS

    def _charge(self, entry: _Entry, sign: int) -> None:
        """Add an entry's weight to the total, or take it off. A shared buffer counts once."""
        self.bytes += sign * (entry.weight.objects + _ENTRY_BYTES)
        for buffer in entry.weight.buffers.items():
            was_held = buffer in self._holders
            self._holders[buffer] += sign
            if not self._holders[buffer]:
                del self._holders[buffer]
            self.bytes += buffer[1] * ((buffer in self._holders) - was_held)
        if sign > 0 and entry.weight.total > self._budget():
            self._oversized.add(entry)
        else:
            self._oversized.discard(entry)

    def _trim(self) -> None:
        oversized = sorted(self._oversized, key=lambda entry: entry.used_at)
        kept = oversized.pop() if oversized and self._is_in_use(oversized[-1]) else None
        allowed = self._budget() + (kept.weight.total + _ENTRY_BYTES if kept else 0)
        while self.bytes > allowed:
            others = (entry for entry in self._entries.values() if entry is not kept)
            self._drop(oversized.pop(0) if oversized else next(others))

    def _drop(self, entry: _Entry) -> None:
        del self._entries[entry.key]
        self._charge(entry, -1)


CACHE = Cache(lambda: settings().cache_bytes)


def cached(
    key: Callable[..., Hashable] = lambda *arguments: arguments,
) -> Callable[[Callable[Arguments, Value]], Callable[Arguments, Value]]:
    """Keep a function's results in the cache, by its arguments or by what ``key`` makes of them.

    Callers share a result, and must not change it.
    """

    def decorate(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        @wraps(function)
        def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
            return CACHE.get((lookup, key(*args, **kwargs)), lambda: function(*args, **kwargs))

        return lookup

    return decorate


def keep_within_budget() -> None:
    """Start the thread that settles the cache, and returns freed memory to the system."""

    def keep() -> None:
        while True:
            for _ in range(10):
                time.sleep(1)
                CACHE.settle()
            give_back_memory()

    threading.Thread(target=keep, name="cache", daemon=True).start()

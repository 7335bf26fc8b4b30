"""What the interfaces share: the files that they are given, and the clock."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

TARGET = "class"
FILTER = f'SELECT * FROM given WHERE "{TARGET}" IS NOT NULL'
UPLOAD_LIMIT = 2**32  # The longest table's file is past the default limit.


class Files(NamedTuple):
    table: Path
    more: Path
    """A tenth as many rows again, to retrain on."""
    warming: Path
    """A tiny table, to go through everything with before the clock starts."""
    fits_a_sheet: bool
    has_categories: bool

    def for_warming(self) -> "Files":
        return Files(self.warming, self.warming, self.warming, True, True)


@dataclass
class Cost:
    seconds: float = 0
    bytes: int = 0
    """The peak resident size of all the processes that do the work."""


@dataclass
class Meter:
    """Records what each feature costs some processes and their descendants."""

    pids: list[int]
    costs: dict[str, Cost] = field(default_factory=dict)

    @contextmanager
    def __call__(self, feature: str) -> Iterator[None]:
        cost, done = Cost(), threading.Event()

        def sample() -> None:
            while True:
                with suppress(psutil.Error):
                    roots = [psutil.Process(pid) for pid in self.pids]
                    family = [each for root in roots for each in (root, *root.children(True))]
                    cost.bytes = max(cost.bytes, sum(each.memory_info().rss for each in family))
                if done.wait(0.1):
                    return

        sampler = threading.Thread(target=sample)
        sampler.start()
        start = time.perf_counter()
        try:
            yield
        finally:
            cost.seconds = time.perf_counter() - start
            done.set()
            sampler.join()
        self.costs[feature] = cost

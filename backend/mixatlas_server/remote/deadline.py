"""Give up on another host at a set time, whatever its driver is waiting for."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any, TypeVar

from mixatlas_server.remote.base import RemoteError

Item = TypeVar("Item")

_END = object()


class TooSlow(RemoteError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The source took longer than the limit of {seconds:g} s.")


def within(
    seconds: float, items: Generator[Item, None, None], since: float | None = None
) -> Generator[Item, None, None]:
    """Yield a generator's items, and raise TooSlow if it has not ended after so many seconds.

    They count from the first request for an item, or ``since`` a reading of the monotonic clock.
    It runs in a thread, one item ahead, so the next rows arrive while the last are being stored.
    A thread that hangs is left behind, and closes the generator once its driver returns.
    """
    deadline = (since or time.monotonic()) + seconds
    ready: queue.Queue[Any] = queue.Queue(1)
    abandoned = threading.Event()

    def hand_over(item: object) -> bool:
        while not abandoned.is_set():
            with suppress(queue.Full):
                ready.put(item, timeout=0.1)
                return True
        return False

    def produce() -> None:
        try:
            with closing(items):
                if all(map(hand_over, items)):
                    hand_over(_END)
        except BaseException as error:
            hand_over(error)

    threading.Thread(target=produce, daemon=True).start()
    try:
        while (left := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                item = ready.get(timeout=left)
                if item is _END:
                    return
                if isinstance(item, BaseException):
                    raise item
                yield item
        raise TooSlow(seconds)
    finally:
        abandoned.set()


def call_within(seconds: float, function: Callable[[], Item]) -> Item:
    (result,) = within(seconds, (function() for _ in range(1)))
    return result

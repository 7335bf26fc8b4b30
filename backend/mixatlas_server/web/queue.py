"""Let quick requests run two at a time, in the order in which they came.

They all need the GIL, and dozens of threads that hand it round at every query get a third less
done than two.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_PLACES = 2
_QUICK_SECONDS = 0.02

_places = asyncio.Semaphore(_PLACES)


@asynccontextmanager
async def in_order() -> AsyncIterator[None]:
    """Wait for a place. A block that proves slow gives its place up, and carries on without."""
    await _places.acquire()
    has_place = True

    def leave() -> None:
        nonlocal has_place
        if has_place:
            has_place = False
            _places.release()

    timer = asyncio.get_running_loop().call_later(_QUICK_SECONDS, leave)
    try:
        yield
    finally:
        timer.cancel()
        leave()

"""Start processes quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Keep the garbage collector, which would take a fifth of the time, off what is loaded."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

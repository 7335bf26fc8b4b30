"""A process's first steps."""

import atexit
import gc
import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Set the process up for the libraries that the block imports.

    The garbage collector is kept off what is loaded, where it would take a fifth of the time, and
    off what is left at exit. BLAS gets one thread, since more would spin beside the kernels' pool.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def exit_with_parent() -> None:
    """In a child of ``multiprocessing``, exit as soon as the parent does, even if it is killed."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()

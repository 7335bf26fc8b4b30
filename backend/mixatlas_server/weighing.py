"""Measure the memory that a value holds, by following its references."""

import gc
import sys
from collections.abc import Iterable
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

_LARGE_BYTES = 2**14
_ATOMS = frozenset({str, bytes, int, float, bool, type(None)})
_CONTAINERS = (dict, list, tuple, set, frozenset, bytearray)
# Any other package's object, such as a database engine, belongs to the process and not to a value.
_HOLDERS = (
    "mixatlas",
    "pandas",
    "scipy",
    "sklearn",
    "cachetools",
    "functools",
    "collections",
    "_io",
)
_BUILTIN_HOLDERS = ("cell", "method")


class Weight(NamedTuple):
    objects: int
    """The bytes of Python objects and small arrays."""
    buffers: dict[int, int]
    """The bytes of each large array, by its address, since several values may share it."""

    @property
    def total(self) -> int:
        return self.objects + sum(self.buffers.values())


def weigh(value: object) -> Weight:
    """Return the memory of everything that ``value`` keeps alive. A view counts as its whole array.

    Examples
    --------
    >>> numbers = np.zeros(10**6)
    >>> weigh({"all": numbers, "some": numbers[:10]}).total // 10**6
    8
    """
    seen: dict[int, object] = {}  # Keep the objects alive, so that Python cannot reuse their ids.
    objects, buffers, waiting = 0, dict[int, int](), [value]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen:
            continue
        seen[id(thing)] = thing
        if type(thing) in _ATOMS:
            objects += sys.getsizeof(thing)
            continue
        # pandas and Arrow would add their arrays to their own size, and those are counted apart.
        is_container = isinstance(thing, _CONTAINERS)
        objects += sys.getsizeof(thing) if is_container else type(thing).__basicsize__
        if isinstance(thing, pa.Buffer):
            buffers[thing.address] = max(thing.size, buffers.get(thing.address, 0))
        elif isinstance(thing, np.ndarray) and not isinstance(thing.base, np.ndarray):
            address = thing.__array_interface__["data"][0]
            buffers[address] = max(thing.nbytes, buffers.get(address, 0))
        waiting.extend(_parts(thing))
    large = {address: size for address, size in buffers.items() if size >= _LARGE_BYTES}
    return Weight(objects + sum(buffers.values()) - sum(large.values()), large)


def _parts(thing: Any) -> Iterable[object]:
    if isinstance(thing, _CONTAINERS):
        # The collector does not list a dictionary's keys if they are all text.
        return [*gc.get_referents(thing), *(list(thing) if isinstance(thing, dict) else ())]
    if isinstance(thing, np.ndarray):
        if isinstance(thing.base, np.ndarray):
            return [thing.base]
        return thing.flat if thing.dtype == object else ()
    if isinstance(thing, pa.Table | pa.RecordBatch):
        return thing.columns
    if isinstance(thing, pa.ChunkedArray):
        return thing.chunks
    if isinstance(thing, pa.Array):
        return [*thing.buffers(), getattr(thing, "dictionary", None)]
    if isinstance(thing, FunctionType):  # A module's own functions belong to the process.
        return (thing.__closure__ or ()) if "<locals>" in thing.__qualname__ else ()
    kind = type(thing)
    holds = str(kind.__module__).startswith(_HOLDERS) or kind.__name__ in _BUILTIN_HOLDERS
    return gc.get_referents(thing) if holds and not isinstance(thing, type) else ()

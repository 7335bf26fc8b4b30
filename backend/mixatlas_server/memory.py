"""How much memory this process may use, and returning what it no longer needs."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def usable_memory() -> int:
    """Return the host's memory in bytes, or the limit of a container or systemd unit if lower."""
    limits = [psutil.virtual_memory().total]
    for file in _limit_files():
        with suppress(OSError, ValueError):  # A group without a limit has no file, or says "max".
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    """Yield where Linux states the limits of this process's control group and of those above it."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:  # Version 2 has one tree for all controllers.
                yield _CGROUPS / group / "memory.max"
            elif controllers == "memory":
                yield _CGROUPS / "memory" / group / "memory.limit_in_bytes"


def give_back_memory() -> None:
    """Return freed memory to the system. Allocators keep it for reuse until they are told."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # Only glibc has it, and needs it.

"""Notice a full disk, and keep enough room on it that things can still be deleted.

SQLite writes every change to its log first, so it cannot even delete on a full disk. A reserve
file beside the database holds that room, and is given up when the disk runs short. From then on no
new file is stored, so the room is left to deletions, sign-ins and the records of jobs.
"""

import errno
import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from mixatlas_server.database.engine import engine
from mixatlas_server.errors import Unavailable

DISK_FULL = "The server's disk is full. Delete datasets or maps, or give it more space."

_RESERVE_BYTES = 16 * 2**20
# Room for what SQLite's log has yet to copy into the database, with some to spare.
_MARGIN_BYTES = 8 * 2**20
_POSTGRES_DISK_FULL = "53100"
# A megabyte of rows, which outgrow the least work_mem and so go to a temporary file.
_SPILL = text("SELECT count(*) FROM unnest(array_fill(repeat('x', 1000), ARRAY[1000]))")


def means_disk_full(error: BaseException) -> bool:
    """Tell whether SQLite, Postgres or the system raised ``error`` for want of space."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return (
        getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
        or getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    )


def _reserve() -> Path | None:
    url = engine().url
    return Path(f"{url.database}-reserve") if url.get_backend_name() == "sqlite" else None


def _size(file: Path) -> int:
    with suppress(FileNotFoundError):
        return file.stat().st_size
    return 0


def spare_bytes() -> float:
    """Return how much more SQLite may store. Postgres's disk cannot be seen, so it has no limit."""
    if (reserve := _reserve()) is None:
        return float("inf")
    room = _size(reserve) + shutil.disk_usage(reserve.parent).free
    return max(room - _RESERVE_BYTES - _MARGIN_BYTES, 0)


def free_reserve_if_short() -> None:
    if (reserve := _reserve()) and not spare_bytes():
        reserve.unlink(missing_ok=True)


def require_room() -> None:
    """Refuse to store a file in the room that deletions need."""
    if not spare_bytes():
        free_reserve_if_short()
        raise Unavailable(DISK_FULL)


def keep_reserve() -> None:
    """Give up the reserve if the disk is short, and otherwise make it if it is missing."""
    free_reserve_if_short()
    if (reserve := _reserve()) and spare_bytes() and _size(reserve) < _RESERVE_BYTES:
        reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # A file system may compress zeros away.


def disk_is_full() -> bool:
    """Tell whether the database has no room for another file."""
    if _reserve():
        return not spare_bytes()
    # Postgres does not report its free space, so see whether it can write.
    try:
        with engine().connect() as connection:
            connection.execute(text("SET LOCAL work_mem = '64kB'"))
            connection.execute(_SPILL)
    except DBAPIError as error:
        return means_disk_full(error)
    return False

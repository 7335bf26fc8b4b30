"""A DuckDB database that can reach nothing but what it is given, and its errors in plain words."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import getpid
from pathlib import Path
from typing import Any

import duckdb
import psutil

from mixatlas.errors import LimitError, MixatlasError

Database = duckdb.DuckDBPyConnection

_PREFIX = "mixatlas-prepare-"
_SPILL = 4
"""A sort or join that outgrows its memory may use this many times as much disk."""
_CLOSED = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    # Otherwise a table name in SQL could refer to a Python variable.
    "python_enable_replacements": False,
}
_LOCKS = (
    "TimeZone = 'UTC'",
    "enable_progress_bar = false",
    "allowed_configs = ['threads']",
    "enable_external_access = false",
    "lock_configuration = true",
)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a private folder for one query, and remove those that killed processes have left."""
    for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*-*"):
        owner = old.name.removeprefix(_PREFIX).split("-")[0]
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{_PREFIX}{getpid()}-") as folder:
        yield Path(folder)


def locked_database(folder: Path, memory_bytes: int | None) -> Database:
    """Open an empty database that can reach ``folder`` alone, and whose settings cannot change.

    It starts with one thread. That is the one setting left open, for the caller to raise.
    """
    settings: dict[str, Any] = {"threads": 1, "temp_directory": str(folder / "spill")} | _CLOSED
    if memory_bytes:
        settings["memory_limit"] = f"{memory_bytes}B"
        settings["max_temp_directory_size"] = f"{_SPILL * memory_bytes}B"
    database = duckdb.connect(":memory:", config=settings)
    database.execute("SET allowed_directories = ?", [[str(folder)]])
    for setting in _LOCKS:
        database.execute(f"SET {setting}")
    database.execute("SELECT setseed(0)").fetchall()
    return database


@contextmanager
def explaining() -> Iterator[None]:
    """Turn DuckDB's errors into ones for the user. Arrow's streams pass them on as OSErrors."""
    try:
        yield
    except RecursionError:
        raise LimitError("The SQL is nested too deeply.") from None
    except (duckdb.Error, OSError) as error:
        text = str(error)
        found = re.match(r"(?s)([\w ]+) Error: (.*)", text)
        if found is None and isinstance(error, OSError):
            raise
        cause, text = found.groups() if found else ("", text)
        if cause == "Out of Memory":
            raise LimitError("The query needs more memory than it is allowed.") from None
        text = " ".join(re.split(r"\n\s*(?:LINE |Candidate functions)", text)[0].split())
        if cause == "Conversion" or "(VARCHAR" in text or "type VARCHAR" in text:
            text = (
                text.rstrip(".")
                + ". Categories and identifiers are text: convert them with TRY_CAST"
            )
        raise MixatlasError(f"The SQL failed: {text.rstrip('.!')}.") from None

"""Start a server's jobs and wait for them, without adding to their time or holding a whole file."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from tests.live import Client, wait_until

NEVER = "0 0 29 2 *"
"""The cron line of a schedule that is run by hand. With none, each upload would start a run."""


def until(condition: Callable[[], object], seconds: float = math.inf) -> None:
    wait_until(condition, seconds, overshoot=0.02)


def succeed(client: Client, job_id: str) -> None:
    read = partial(client.ok, "GET", f"/jobs/{job_id}")
    until(lambda: read()["state"] not in ("queued", "running"))
    if (job := read())["state"] != "succeeded":
        raise RuntimeError(f"{job['title']}: {job['error']}")


def finish(client: Client, path: str, **request: Any) -> str:
    """POST work, wait until it has succeeded, and return the id of what it made."""
    accepted = client.ok("POST", path, **request)
    succeed(client, accepted["job_id"])
    return accepted["id"]


def upload(client: Client, file: Path, path: str = "/datasets", **query: str) -> str:
    with file.open("rb") as content:
        chunks = iter(partial(content.read, 2**20), b"")
        return finish(client, path, content=chunks, params={"filename": file.name, **query})


def wait_until_idle(client: Client) -> None:
    until(lambda: not client.ok("GET", "/jobs?state=queued&state=running&limit=1")["total"])

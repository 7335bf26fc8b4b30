import os
import runpy
import socket
from typing import Annotated

from typer import Option

from mixatlas.errors import MixatlasError


def worker(
    lanes: Annotated[
        str | None,
        Option(help="Serve only these lanes, as in quick,main. [default: MIXATLAS_WORKER_LANES]"),
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Run nothing; fail unless a worker on this host is alive.")
    ] = False,
) -> None:
    """Run a worker. Start as many as you like, on any host."""
    from mixatlas_server.database.engine import new_session
    from mixatlas_server.database.migrate import ensure_schema
    from mixatlas_server.jobs.service import chosen_lanes, live_workers
    from mixatlas_server.settings import settings

    if lanes is not None:
        os.environ["MIXATLAS_WORKER_LANES"] = lanes
        settings.cache_clear()
    chosen_lanes(settings().worker_lanes)
    ensure_schema()
    if not check:
        runpy.run_module("mixatlas_worker", run_name="__main__")
        return
    with new_session() as db:
        if socket.gethostname() not in live_workers(db):
            raise MixatlasError("No worker on this host is alive.")

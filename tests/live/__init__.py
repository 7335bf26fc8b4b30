"""Real servers for tests and benchmarks: Mixatlas in either mode, and what it connects to."""

from tests.live.processes import MissingProgram, wait_until
from tests.live.server import Client, Server
from tests.live.services import PgBouncer, Postgres, Redis
from tests.live.sources import MariaDB, MinIO, closed_port, run_sql

__all__ = [
    "Client",
    "MariaDB",
    "MinIO",
    "MissingProgram",
    "PgBouncer",
    "Postgres",
    "Redis",
    "Server",
    "closed_port",
    "run_sql",
    "wait_until",
]

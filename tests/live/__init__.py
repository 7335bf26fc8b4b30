"""Real servers for tests and benchmarks: Mixatlas in either mode, Postgres and Redis."""

from tests.live.processes import MissingProgram, wait_until
from tests.live.server import Client, Server
from tests.live.services import PgBouncer, Postgres, Redis

__all__ = ["Client", "MissingProgram", "PgBouncer", "Postgres", "Redis", "Server", "wait_until"]

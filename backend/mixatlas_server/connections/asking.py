"""Wait for another host during a request, without keeping other requests waiting."""

from collections.abc import Callable
from typing import Annotated, TypeVar
from uuid import UUID

from anyio import CapacityLimiter, to_thread
from fastapi import Depends
from sqlalchemy.orm import Session

from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.connections.models import Connection
from mixatlas_server.connections.service import require_for
from mixatlas_server.remote.deadline import call_within
from mixatlas_server.settings import settings
from mixatlas_server.web.session import Db, stepping_aside

Answer = TypeVar("Answer")

_LONGEST_SECONDS = 30
_threads = CapacityLimiter(8)


def patience() -> float:
    """Return the timeout, in seconds, for a request that contacts another host."""
    return min(_LONGEST_SECONDS, settings().max_source_seconds)


async def ask(db: Session, question: Callable[[], Answer]) -> Answer:
    """Run ``question`` in a thread, while the request holds no turn and no database connection."""
    async with stepping_aside(db):
        return await to_thread.run_sync(call_within, patience(), question, limiter=_threads)


def _usable(connection_id: UUID, db: Db, user: CurrentUser) -> Connection:
    return require_for(db, user, connection_id, using=True)


Usable = Annotated[Connection, Depends(_usable)]
"""The connection that the path names, through which the user may reach its host."""

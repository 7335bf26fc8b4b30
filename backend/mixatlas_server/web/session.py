"""The request's database session. Nothing is committed unless the route commits it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from anyio import to_thread
from fastapi import Depends, Request
from sqlalchemy.orm import Session

from mixatlas_server.database.engine import new_session

READING_METHODS = ("GET", "HEAD")


@asynccontextmanager
async def request_session(request: Request) -> AsyncIterator[None]:
    """Put a session in ``request.state.db``. It takes a connection only when it is used."""
    writes = request.method not in READING_METHODS
    db = request.state.db = new_session(transactions=writes)
    try:
        yield
    finally:
        if writes and db.in_transaction():
            await to_thread.run_sync(db.rollback)
        db.close()


async def _session(request: Request) -> Session:
    return request.state.db


Db = Annotated[Session, Depends(_session)]


@asynccontextmanager
async def stepping_aside(db: Session) -> AsyncIterator[None]:
    """Release the request's database connection and its turn during a slow wait."""
    await to_thread.run_sync(db.commit)
    turns = db.info["turns"]
    turns.release()
    try:
        yield
    finally:
        await turns.acquire()

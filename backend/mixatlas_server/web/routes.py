"""What happens before a route's function runs: its session, sign-in, body limit and turn.

FastAPI reads and parses a body before it solves any dependency, so none of these can be one.
"""

from collections.abc import Callable, Coroutine
from functools import cached_property, partial
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import ByteSize
from sqlalchemy.exc import DBAPIError
from starlette.types import Message

from mixatlas.errors import MixatlasError
from mixatlas_server.accounts.auth import authenticate
from mixatlas_server.projects.access import refuse_if_deleted
from mixatlas_server.settings import settings
from mixatlas_server.web.session import READING_METHODS, request_session
from mixatlas_server.web.turns import turns_of
from mixatlas_server.web.waiting import Pending, prefers_async, wait_for_job

_MAX_OPEN_BYTES = ByteSize(64 * 2**10)

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class OpenRoute(APIRoute):
    """A route that anyone may call, and which therefore takes only a small body."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            request = self.limit(request)
            while True:
                try:
                    return await self._answer(request, handler)
                except Pending as pending:
                    if prefers_async(request):
                        return pending.response()
                    job = pending.accepted
                await wait_for_job(request, job)

        return handle

    async def _answer(self, request: Request, handler: Handler) -> Response:
        async with request_session(request):
            await self.admit(request)
            # Read the body before taking a turn, so that a slow client holds none.
            body = await request.body() if self.body_field else b""
            turns = request.state.db.info["turns"] = turns_of(self.endpoint, body)
            async with turns:
                try:
                    return await handler(request)
                except (MixatlasError, DBAPIError, Pending):
                    raise
                except Exception:
                    # A route reads in several steps, and a deletion may fall between any two.
                    await to_thread.run_sync(refuse_if_deleted, request.state.db)
                    raise

    def limit(self, request: Request) -> Request:
        return _limited(request, _MAX_OPEN_BYTES, "before signing in")

    async def admit(self, request: Request) -> None:
        """Raise if the request may not go on."""


class Route(OpenRoute):
    """A route that needs a user. A stranger is refused before any of their body is read."""

    def limit(self, request: Request) -> Request:
        if self.body_field:
            return _limited(request, settings().max_json_bytes, "MIXATLAS_MAX_JSON_BYTES")
        return _limited(request, settings().max_upload_bytes, "MIXATLAS_MAX_UPLOAD_BYTES")

    async def admit(self, request: Request) -> None:
        await to_thread.run_sync(authenticate, request)
        if request.method not in READING_METHODS:
            self._check_query(request)

    def _check_query(self, request: Request) -> None:
        """Refuse what FastAPI would ignore: a misspelt `mode=append` would replace the rows."""
        for name in request.query_params:
            if name not in self._query_names:
                takes = f"It takes {', '.join(self._query_names) or 'none'}."
                raise MixatlasError(f"This route has no query parameter {name!r}. {takes}")

    @cached_property
    def _query_names(self) -> list[str]:
        fields = get_flat_params(self.dependant)
        return sorted({each.alias for each in fields if isinstance(each.field_info, params.Query)})


Router = partial(APIRouter, route_class=Route)
OpenRouter = partial(APIRouter, route_class=OpenRoute)


def _limited(request: Request, limit: ByteSize, source: str) -> Request:
    """Return the request with a body that is refused as soon as it is known to pass ``limit``."""
    received = 0

    def check(size: int) -> None:
        if size > limit:
            stated = f"{limit.human_readable(separator=' ')} ({source})"
            raise HTTPException(413, f"The request is larger than the limit of {stated}.")

    async def receive() -> Message:
        nonlocal received
        check(int(request.headers.get("content-length", 0)))
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return Request(request.scope, receive)

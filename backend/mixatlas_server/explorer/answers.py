"""Keep the answers that every viewer of a map asks for, as bytes that are ready to send."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Annotated

import plotly.graph_objects as go
from cachetools import LRUCache, cached
from fastapi import Depends, Request, Response

from mixatlas.insights import Explorer
from mixatlas.records import Record
from mixatlas_server.explorer.parameters import Count, Saved

_MAX_BYTES = 64 * 2**20

Build = Callable[[Explorer], Record | go.Figure]


@dataclass(frozen=True)
class _Answerer:
    """For a route whose answer depends only on its address and the saved segments."""

    explorer: Explorer
    revision: int
    count: int | None
    address: tuple[str, bytes]

    def __call__(self, build: Build) -> Response:
        return Response(self._body(build), media_type="application/json")

    @cached(
        LRUCache(_MAX_BYTES, getsizeof=len),
        key=lambda self, _build: (self.address, self.revision),
        lock=Lock(),
    )
    def _body(self, build: Build) -> bytes:
        built = build(self.explorer.recut(self.count) if self.count else self.explorer)
        return (built.model_dump_json() if isinstance(built, Record) else built.to_json()).encode()


async def _answerer(request: Request, saved: Saved, count: Count = None) -> _Answerer:
    return _Answerer(*saved, count, (request.scope["path"], request.scope["query_string"]))


Answer = Annotated[_Answerer, Depends(_answerer)]

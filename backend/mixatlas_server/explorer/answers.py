"""Keep the answers that every viewer of a map asks for, as bytes that are ready to send."""

from collections.abc import Callable
from threading import Lock
from typing import Annotated

import plotly.graph_objects as go
from cachetools import LRUCache, cached
from fastapi import Depends, Request, Response

from mixatlas.insights import Explorer
from mixatlas.records import Record
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.explorer import service
from mixatlas_server.explorer.parameters import Count
from mixatlas_server.web.session import Db

_MAX_BYTES = 64 * 2**20

Build = Callable[[Explorer], Record | go.Figure]


class _Answerer:
    """For a route whose answer depends only on its address and the saved segments."""

    def __init__(
        self, request: Request, db: Db, analysis: AnalysisAccess, count: Count = None
    ) -> None:
        self._explorer, self.revision = service.current(db, analysis)
        self._count = count
        self._key = (request.scope["path"], request.scope["query_string"], self.revision)

    def __call__(self, build: Build) -> Response:
        return Response(self._body(build), media_type="application/json")

    @cached(LRUCache(_MAX_BYTES, getsizeof=len), key=lambda self, _build: self._key, lock=Lock())
    def _body(self, build: Build) -> bytes:
        built = build(self._explorer.recut(self._count) if self._count else self._explorer)
        return (built.model_dump_json() if isinstance(built, Record) else built.to_json()).encode()


Answer = Annotated[_Answerer, Depends()]

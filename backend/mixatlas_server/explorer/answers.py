"""Keep the answers that every viewer of a map asks for, as bytes that are ready to send."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated
from uuid import UUID

import plotly.graph_objects as go
from fastapi import Depends, Request, Response
from pydantic import BaseModel
from sqlalchemy.orm import Session

from mixatlas.segments import Explorer
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.caching import cached
from mixatlas_server.explorer.models import SegmentationRevision
from mixatlas_server.explorer.parameters import Cut, CutQuery
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.web.session import Db
from mixatlas_server.web.waiting import awaited_by

Build = Callable[[Explorer], BaseModel | go.Figure]


@dataclass
class _Answerer:
    """Answers a route whose result depends only on its address, segments and class of interest."""

    db: Session
    analysis: Analysis
    cut: Cut
    path: str
    query: bytes
    awaited: UUID | None
    """The export that the request waited for, which may be of earlier segments than the latest."""

    @cached_property
    def revision(self) -> int:
        if self.cut.revision is not None:
            return self.cut.revision
        return SegmentationRevision.latest_number(self.db, self.analysis.id)

    def __call__(self, build: Build) -> Response:
        return Response(self._body(build, self.revision), media_type="application/json")

    def _key(self, _build: Build, revision: int) -> Hashable:
        return self.path, self.query, revision, self.analysis.options.positive, self.awaited

    @cached(key=_key)
    def _body(self, build: Build, revision: int) -> bytes:
        built = build(explorer_at(self.db, self.analysis, revision, self.cut.count))
        text = built.model_dump_json() if isinstance(built, BaseModel) else built.to_json()
        return text.encode()


async def _answerer(request: Request, db: Db, analysis: AnalysisAccess, cut: CutQuery) -> _Answerer:
    path, query = request.scope["path"], request.scope["query_string"]
    return _Answerer(db, analysis, cut, path, query, awaited_by(request))


Answer = Annotated[_Answerer, Depends(_answerer)]

"""The single-page app's files, for whatever path no route takes."""

import os

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from mixatlas_server import bundled


class Frontend(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=bundled("frontend/dist"))

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        found, stat = super().lookup_path(path)
        if path.startswith("assets") or (stat and path != "."):
            return found, stat
        return super().lookup_path("index.html")  # Any other path is a route of the SPA.

    async def get_response(self, path: str, scope: Scope) -> Response:
        if scope["path"].startswith("/api/"):
            raise HTTPException(404, "The API has no such route. See /docs.")
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # File names stay the same across releases.
        return response

"""The FastAPI app, and the list of its routers."""

import warnings
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning

import mixatlas_server.accounts.admin
import mixatlas_server.accounts.endpoints
import mixatlas_server.accounts.sign_in
import mixatlas_server.activity.endpoints
import mixatlas_server.analyses.comparing
import mixatlas_server.analyses.endpoints
import mixatlas_server.analyses.stages
import mixatlas_server.connections.endpoints
import mixatlas_server.datasets.endpoints
import mixatlas_server.explorer.endpoints
import mixatlas_server.explorer.exports
import mixatlas_server.explorer.pockets
import mixatlas_server.explorer.side_by_side
import mixatlas_server.jobs.endpoints
import mixatlas_server.mining.endpoints
import mixatlas_server.operations.endpoints
import mixatlas_server.prepared.endpoints
import mixatlas_server.projects.endpoints
import mixatlas_server.schedules.endpoints
import mixatlas_server.schedules.results
import mixatlas_server.schedules.runs
import mixatlas_server.scoring.endpoints
import mixatlas_server.scoring.input_columns
import mixatlas_server.sources.endpoints
from mixatlas_server.accounts.auth import signed_in
from mixatlas_server.web import middleware, problems
from mixatlas_server.web.frontend import Frontend

OPEN_ROUTERS = [
    mixatlas_server.accounts.sign_in.router,
    mixatlas_server.operations.endpoints.health_router,
]
ROUTERS = [
    mixatlas_server.datasets.endpoints.router,
    mixatlas_server.connections.endpoints.router,
    mixatlas_server.sources.endpoints.router,
    mixatlas_server.prepared.endpoints.router,
    mixatlas_server.analyses.endpoints.router,
    mixatlas_server.analyses.comparing.router,
    mixatlas_server.analyses.stages.router,
    mixatlas_server.explorer.endpoints.router,
    mixatlas_server.explorer.exports.router,
    mixatlas_server.explorer.pockets.router,
    mixatlas_server.explorer.side_by_side.router,
    mixatlas_server.mining.endpoints.router,
    mixatlas_server.scoring.endpoints.router,
    mixatlas_server.scoring.input_columns.router,
    mixatlas_server.schedules.endpoints.router,
    mixatlas_server.schedules.runs.router,
    mixatlas_server.schedules.results.router,
    mixatlas_server.jobs.endpoints.router,
    mixatlas_server.projects.endpoints.router,
    mixatlas_server.activity.endpoints.router,
    mixatlas_server.accounts.endpoints.router,
    mixatlas_server.accounts.admin.router,
    mixatlas_server.operations.endpoints.router,
]

_PREFIX = "/api/v1"
_REFUSAL = {
    "description": "A problem document, whose `detail` names the cause",
    "content": {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def create_app() -> FastAPI:
    # FastAPI silences this while it builds a body's validator, but Records build theirs later.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPIOffline(
        title="Mixatlas",
        summary="Turn a table of numbers and categories into a map that a team can explore.",
        description="Send `Authorization: Bearer TOKEN`. `mixatlas token` prints a token.",
        version=version("mixatlas"),
        redoc_url=None,
        static_url="/docs/static",
        responses={"4XX": _REFUSAL, "503": _REFUSAL},
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
    )
    for router in ROUTERS:
        app.include_router(router, prefix=_PREFIX, dependencies=[signed_in])
    for router in OPEN_ROUTERS:
        app.include_router(router, prefix=_PREFIX)
    app.router.default = Frontend()

    problems.answer_errors_as_problems(app)
    app.add_middleware(middleware.compress)
    app.add_middleware(middleware.secure_headers)
    app.add_middleware(middleware.observe)
    _describe_problems(app)
    return app


def _describe_problems(app: FastAPI) -> None:
    """Add the Problem schema by hand, since FastAPI would file it under application/json."""
    describe = app.openapi

    def openapi() -> dict[str, Any]:
        description = describe()
        schema = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        description["components"]["schemas"] |= {**schema.pop("$defs"), "Problem": schema}
        return description

    app.openapi = openapi  # type: ignore[method-assign]

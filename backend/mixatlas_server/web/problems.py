"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import IntegrityError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.orm.exc import StaleDataError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from mixatlas._core.records import Record
from mixatlas.errors import MixatlasError
from mixatlas_server.database.room import DISK_FULL, means_disk_full
from mixatlas_server.errors import Refusal
from mixatlas_server.web.validation import FieldError, field_error, reason_of

MEDIA_TYPE = "application/problem+json"

logger = logging.getLogger(__name__)


class Problem(Record):
    """Why a request was refused (RFC 9457)."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause, in words for the user."""
    errors: list[FieldError] | None = None
    """The fields that were refused. It is present only if the cause lies in single fields."""


def problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    errors: list[FieldError] | None = None,
) -> Response:
    # The detail may quote a lone surrogate, which UTF-8 cannot encode.
    detail = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else headers
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def _invalid(faults: Sequence[Mapping[str, Any]]) -> Response:
    for fault in faults:
        if fault["type"] == "json_invalid":
            return problem(422, f"The body is not valid JSON at character {fault['loc'][1]}.")
        if fault["type"] == "value_error" and len(fault["loc"]) == 1:
            # The message of a rule across several fields already names them.
            return problem(422, f"{reason_of(fault)}.")
    errors = [*map(field_error, faults[:5])]
    return problem(422, "; ".join(error.sentence for error in errors) + ".", errors=errors)


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(MixatlasError)
    async def refused(_request: Request, error: MixatlasError) -> Response:
        return problem(error.status if isinstance(error, Refusal) else 422, str(error))

    @app.exception_handler(HTTPException)
    async def not_routed(_request: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_request: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return problem(422, "Send JSON with the header `Content-Type: application/json`.")
        return _invalid(error.errors())

    @app.exception_handler(ClientDisconnect)
    async def hung_up(_request: Request, _error: Exception) -> Response:
        return problem(400, "The request was cut short.")

    @app.exception_handler(IntegrityError)
    @app.exception_handler(StaleDataError)
    async def raced(_request: Request, error: Exception) -> Response:
        logger.warning("A write lost a race: %s", error)
        return problem(409, "Someone changed or deleted this at the same moment. Try again.")

    @app.exception_handler(OperationalError)
    @app.exception_handler(InterfaceError)
    @app.exception_handler(PoolTimeout)
    async def database_down(_request: Request, error: Exception) -> Response:
        logger.error("The database failed: %s", error)
        if means_disk_full(error):
            return problem(503, DISK_FULL)
        return problem(503, "The database is not available. Try again shortly.")

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, error: Exception) -> Response:
        if means_disk_full(error):  # Writing a temporary file has failed.
            return problem(503, DISK_FULL)
        return problem(500, "Something went wrong in Mixatlas. The server's log has the details.")

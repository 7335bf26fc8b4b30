"""What happens around every request: security headers, compression, the log line and metrics."""

import logging
import time
from uuid import uuid4

from starlette.datastructures import MutableHeaders
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mixatlas_server.operations.metrics import REQUEST_SECONDS
from mixatlas_server.web.downloads import XLSX

logger = logging.getLogger(__name__)

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# Swagger UI starts from an inline script. Its page holds no user's text.
_DOCS_HEADERS = _HEADERS | {
    "Content-Security-Policy": f"{_POLICY}; script-src 'self' 'unsafe-inline'"
}


def secure_headers(app: ASGIApp) -> ASGIApp:
    """Add the headers that a route has not set for itself."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (
                    _DOCS_HEADERS if scope["path"] == "/docs" else _HEADERS
                ).items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


def compress(app: ASGIApp) -> ASGIApp:
    """Compress for other machines. On this one, that would take longer than sending."""
    packed = (*DEFAULT_EXCLUDED_CONTENT_TYPES, XLSX)
    compressing = GZipMiddleware(app, 2048, compresslevel=1, exclude_content_types=packed)

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        host, _port = scope.get("client") or ("", 0)
        await (app if host in ("127.0.0.1", "::1") else compressing)(scope, receive, send)

    return wrapped


def observe(app: ASGIApp) -> ASGIApp:
    """Log and time each request. The query is left out, since it may hold users' data."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        start, status, request_id = time.perf_counter(), 500, uuid4().hex

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-Id"] = request_id
            await send(message)

        try:
            await app(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - start
            route = getattr(scope.get("route"), "name", "other")
            REQUEST_SECONDS.labels(route, status).observe(seconds)
            fields = {
                "request_id": request_id,
                "method": scope["method"],
                "path": scope["path"],
                "status": status,
                "ms": round(seconds * 1000, 1),
                "user_id": scope.get("state", {}).get("user_id"),
            }
            logger.info("request", extra={"fields": fields})

    return wrapped

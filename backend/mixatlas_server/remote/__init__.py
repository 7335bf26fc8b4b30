"""Other people's databases, object stores and inboxes. Nothing here knows of routes or jobs."""

from pkgutil import resolve_name

from mixatlas_server.remote.base import Kind, Remote, RemoteError
from mixatlas_server.remote.notices import SCHEMES, Channel
from mixatlas_server.remote.urls import parse_url

__all__ = ["Kind", "Remote", "RemoteError", "open_url"]

# By name, so that a driver is imported only when it is used.
_BY_SCHEME = {
    "postgres": "postgres:Postgres",
    "postgresql": "postgres:Postgres",
    "mariadb": "mysql:MySql",
    "mysql": "mysql:MySql",
    "s3": "objects:ObjectStore",
}


def open_url(text: str) -> Remote:
    """Return what a URL names, without contacting it, or say why it may not be used."""
    if text.strip().partition("://")[0].lower() in SCHEMES:
        return Channel(text)
    url = parse_url(text)
    name = _BY_SCHEME.get(url.get_backend_name(), "other_databases:OtherDatabase")
    return resolve_name(f"{__name__}.{name}")(url)

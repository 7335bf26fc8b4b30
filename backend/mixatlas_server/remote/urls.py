"""Take a connection's URL apart. No message quotes it: a typing slip may put a secret anywhere."""

import re
from collections.abc import Collection

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from mixatlas._core.wording import listing
from mixatlas.errors import MixatlasError

LOCAL = "A connection must name another host, and no file or socket on Mixatlas’s own."
_HOST = re.compile(r"[\w.:-]+")
# An @ after the one that ends the password, or among the options. Part of a secret would be taken
# for the host, and so be shown.
_STRAY_AT = re.compile(r"[^/]*//[^:/]*:[^@]*@.*@|[^?]*\?[^=]*=.*@")


def parse_url(text: str) -> URL:
    text = text.strip()
    if _STRAY_AT.match(text):
        raise MixatlasError("In a password or an option, write @ as %40 and ? as %3F.")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    parts = url and (text, url.username, url.password, url.database, *map(str, url.query.values()))
    if not url or not "".join(filter(None, parts or ())).isprintable():
        raise MixatlasError("The URL must look like postgresql://user:password@host:5432/database.")
    if url.port is not None and not 0 < url.port < 2**16:
        raise MixatlasError("The URL’s port must lie between 1 and 65535.")
    return url.set(drivername=url.drivername.lower())


def require_host(url: URL) -> str:
    """Return a URL's host. Drivers take none, or a path in its place, for a local socket."""
    if not url.host or not _HOST.fullmatch(url.host):
        raise MixatlasError(LOCAL)
    return url.host


def options_of(url: URL, allowed: Collection[str]) -> dict[str, str]:
    """Return what follows the URL's question mark, and refuse any option that is not allowed."""
    if url.query.keys() - set(allowed):
        raise MixatlasError(
            f"This kind of URL takes only the options {listing(sorted(allowed))}. Others could "
            "name a local file or another host."
        )
    return {name: values[-1] for name, values in url.normalized_query.items()}

"""One Redis URL for two libraries: Celery carries jobs' messages, and limits counts sign-ins."""

from urllib.parse import parse_qsl, urlencode

_SOCKET = "redis+socket://"
_CERTIFICATE_CHECKS = ("required", "optional", "none")


def normalised(url: str) -> str:
    """Return the URL with its certificate check spelt out, in the words that both libraries know.

    Left to itself, Celery checks no certificate. It also takes ``CERT_REQUIRED`` for ``required``.

    >>> normalised("rediss://queue:6379/0")
    'rediss://queue:6379/0?ssl_cert_reqs=required'
    """
    if not url.startswith(("redis://", "rediss://", _SOCKET)):
        raise ValueError(f"A Redis URL starts with redis://, rediss:// or {_SOCKET}")
    if not url.startswith("rediss://"):
        return url
    address, query = _split(url)
    check = query.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if check not in _CERTIFICATE_CHECKS:
        raise ValueError(f"ssl_cert_reqs must be one of {', '.join(_CERTIFICATE_CHECKS)}")
    return f"{address}?{urlencode(query | {'ssl_cert_reqs': check})}"


def for_limits(url: str) -> str:
    """Return a normalised URL as limits spells it, which differs only for a socket."""
    if not url.startswith(_SOCKET):
        return url
    address, query = _split(url)
    query["db"] = query.pop("virtual_host", "0")
    return f"redis+unix://{address.removeprefix(_SOCKET)}?{urlencode(query)}"


def _split(url: str) -> tuple[str, dict[str, str]]:
    address, _, query = url.partition("?")
    return address, dict(parse_qsl(query))

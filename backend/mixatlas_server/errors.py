"""Refusals that have an HTTP status of their own. Any other MixatlasError answers 422."""

from mixatlas.errors import MixatlasError


class Refusal(MixatlasError):
    status: int


class NotSignedIn(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    """Also the answer about another project's things, so that their ids reveal nothing."""

    status = 404


class Conflict(Refusal):
    """The request does not fit the present state: a stale edit, or a result that is not ready."""

    status = 409


class TooManyAttempts(Refusal):
    status = 429


class Unavailable(Refusal):
    status = 503

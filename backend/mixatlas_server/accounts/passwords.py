"""Check passwords, with a limit on guesses."""

import math
import time
from functools import cache

from limits import RateLimitItemPerMinute
from limits.errors import StorageError
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter
from pwdlib import PasswordHash

from mixatlas_server import redis_urls
from mixatlas_server.errors import TooManyAttempts, Unavailable
from mixatlas_server.settings import settings

_WINDOW_MINUTES = 15
# An address gets more attempts than an account, since colleagues share one.
_ACCOUNTS_AN_ADDRESS = 10

_hasher = PasswordHash.recommended()
hash_password = _hasher.hash


@cache
def _limiter() -> FixedWindowRateLimiter:
    """Count in Redis where there is one, so that all API processes share the counts."""
    url = redis_urls.for_limits(settings().broker_url) if settings().uses_redis else "memory://"
    storage = storage_from_string(url, wrap_exceptions=True, socket_timeout=2)
    return FixedWindowRateLimiter(storage)


def verify(password: str, password_hash: str | None, *, email: str, address: str) -> bool:
    """Check a password, taking as long and counting alike whether or not the account exists."""
    attempts = settings().sign_in_attempts
    per_account = RateLimitItemPerMinute(attempts, _WINDOW_MINUTES)
    per_address = RateLimitItemPerMinute(attempts * _ACCOUNTS_AN_ADDRESS, _WINDOW_MINUTES)
    try:
        # Counting comes first, so that guesses sent together cannot all slip through.
        for limit, key in ((per_address, address), (per_account, email)):
            if not _limiter().hit(limit, key):
                wait = _limiter().get_window_stats(limit, key).reset_time - time.time()
                raise TooManyAttempts(
                    f"Too many attempts. Try again in {math.ceil(wait / 60)} min."
                )
        if password_hash is None:
            _hasher.hash(password)
            return False
        if not _hasher.verify(password, password_hash):
            return False
        _limiter().clear(per_account, email)
    except StorageError:
        raise Unavailable(
            "Passwords cannot be checked: Redis, which counts wrong attempts, is down. Try later."
        ) from None
    return True

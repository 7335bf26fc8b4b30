"""What every worker does every few seconds.

Several workers run the same chore at once, and any may be killed half way through it.
"""

from collections.abc import Callable

from mixatlas_server.accounts.credentials import forget_expired_credentials
from mixatlas_server.blobs.sweep import sweep_blobs

CHORES: list[Callable[[], None]] = [
    sweep_blobs,
    forget_expired_credentials,
]

"""What every worker does every few seconds.

Several workers run the same chore at once, and any may be killed half way through it.
"""

from collections.abc import Callable

from mixatlas_server.accounts.credentials import forget_expired_credentials
from mixatlas_server.blobs.sweep import sweep_blobs
from mixatlas_server.schedules.firing import fire_schedules

CHORES: list[Callable[[], object]] = [
    fire_schedules,
    sweep_blobs,
    forget_expired_credentials,
]

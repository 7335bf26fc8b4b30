"""What every worker does between jobs and beside them.

Several workers run the same chore at once, and any may be killed half way through it.
"""

from collections.abc import Callable

from mixatlas_server.accounts.credentials import forget_expired_credentials
from mixatlas_server.blobs.sweep import sweep_blobs
from mixatlas_server.database.room import keep_reserve
from mixatlas_server.exports.sweep import forget_exports
from mixatlas_server.prepared.previews import sweep_previews
from mixatlas_server.schedules.firing import fire_schedules
from mixatlas_server.schedules.notices import queue_notices
from mixatlas_worker.leases import drop_stray_pieces

Chore = Callable[[], object]

CHORES: list[Chore] = [keep_reserve, drop_stray_pieces, fire_schedules, queue_notices]
"""These run every few seconds."""
SWEEPS: list[Chore] = [forget_exports, sweep_previews, sweep_blobs, forget_expired_credentials]
"""These read whole tables, so they run less often the longer they take."""

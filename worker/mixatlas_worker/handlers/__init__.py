"""The function that does each kind of job."""

from collections.abc import Callable
from pkgutil import resolve_name

import mixatlas_server.database.models  # noqa: F401  # A handler may follow any foreign key.
from mixatlas.errors import MixatlasError
from mixatlas_server.jobs.models import PIECE
from mixatlas_worker.context import JobContext

# By name, so that the process that reads uploads starts without importing what training needs.
HANDLERS = {
    "read": "datasets:read_version",
    "preview": "preparing:make_preview",
    "analyze": "analyses:make_map",
    "evaluate": "analyses:evaluate_map",
    "score": "scoring:score_file",
    "export": "exports:write_export",
    "retrain": "runs:run_schedule",
    "notify": "notices:send_notice",
    PIECE: "pieces:do_piece",
}


def find_handler(kind: str) -> Callable[[JobContext], None]:
    if kind not in HANDLERS:
        raise MixatlasError(f"This worker cannot do “{kind}” jobs. Upgrade it, then retry.")
    return resolve_name(f"{__name__}.{HANDLERS[kind]}")

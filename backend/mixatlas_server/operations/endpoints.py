from typing import Literal, get_args

from fastapi.responses import PlainTextResponse
from sqlalchemy import select

from mixatlas._core.records import Record
from mixatlas_server.accounts.auth import Admin
from mixatlas_server.database.room import DISK_FULL, disk_is_full
from mixatlas_server.errors import Unavailable
from mixatlas_server.jobs.broker import broker_answers
from mixatlas_server.jobs.models import Lane
from mixatlas_server.jobs.service import live_workers, processes_by_lane
from mixatlas_server.operations.metrics import metrics_text
from mixatlas_server.web.routes import OpenRouter, Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.turns import health_turns

health_router = OpenRouter(prefix="/health", tags=["operations"])
router = Router(tags=["operations"])


class Serving(Record):
    status: Literal["ok"] = "ok"


class Health(Serving):
    workers: int
    """How many workers are alive."""


@health_router.get("")
@health_turns
def get_health(db: Db) -> Health:
    """200 when the database has room, the broker answers and each lane has a worker; else 503."""
    workers, served = len(live_workers(db)), processes_by_lane(db)
    faults = [f"No worker serves the {lane} lane." for lane in get_args(Lane) if not served[lane]]
    if not workers:
        faults = ["No worker is running."]
    if disk_is_full():
        faults.append(DISK_FULL)
    if not broker_answers():
        faults.append("The broker does not answer.")
    if faults:
        raise Unavailable(" ".join(faults))
    return Health(workers=workers)


@health_router.get("/api")
@health_turns
def get_api_health(db: Db) -> Serving:
    """200 when the database answers: results can be read and jobs accepted. For load balancers."""
    db.execute(select(1))
    return Serving()


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(_admin: Admin) -> bytes:
    """Prometheus metrics, for an admin's token."""
    return metrics_text()

"""Let a request wait for a job, holding no turn, thread or connection meanwhile."""

import time
from typing import Any
from uuid import UUID

import anyio
from fastapi import Request, Response
from sqlalchemy import select
from starlette.requests import ClientDisconnect

from mixatlas.errors import MixatlasError
from mixatlas_server.database.engine import new_session
from mixatlas_server.database.room import DISK_FULL
from mixatlas_server.errors import Unavailable
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.jobs.service import processes_by_lane
from mixatlas_server.settings import settings

MAY_WAIT: dict[int | str, dict[str, Any]] = {
    202: {
        "description": "With the header `Prefer: respond-async`, if a job has to work out the "
        "answer. Send the request again once the job `job_id` has succeeded.",
    }
}
"""Part of the ``responses`` of a route that may raise :class:`Pending`."""

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5
_lookers = anyio.CapacityLimiter(2)  # However many requests wait, they take two connections.


class Pending(Exception):
    """A route needs the result of a job. Once that has ended, the route is called again."""

    def __init__(self, subject_id: UUID, job_id: UUID) -> None:
        self.accepted = Accepted(id=subject_id, job_id=job_id)

    def response(self) -> Response:
        headers = {"Preference-Applied": "respond-async"}
        return Response(self.accepted.model_dump_json(), 202, headers, "application/json")


def prefers_async(request: Request) -> bool:
    """Tell whether the client would rather follow the job itself (RFC 7240)."""
    return any("respond-async" in wish.lower() for wish in request.headers.getlist("prefer"))


def awaited_by(request: Request) -> UUID | None:
    """Return the subject of the job that the request has waited for, if it has."""
    return getattr(request.state, "awaited", None)


async def wait_for_job(request: Request, job: Accepted) -> None:
    """Return when the job has ended or is gone, and raise if it failed or nobody will run it."""
    start = time.monotonic()
    while True:
        waited = time.monotonic() - start
        await anyio.sleep(min(max(waited / 12, _SHORTEST_PAUSE), _LONGEST_PAUSE))
        if await request.is_disconnected():
            raise ClientDisconnect  # The job goes on, and a second try finds its result.
        if await anyio.to_thread.run_sync(_is_over, job.job_id, waited, limiter=_lookers):
            request.state.awaited = job.id
            return


def _is_over(job_id: UUID, waited: float) -> bool:
    with new_session(transactions=False) as db:
        job = db.execute(select(Job.state, Job.error, Job.lane).filter_by(id=job_id)).first()
        if job and job.state == "failed":
            raise Unavailable(job.error) if job.error == DISK_FULL else MixatlasError(job.error)
        if job is None or job.state not in ACTIVE:
            return True
        # A worker that is being restarted is back within a lease.
        if waited > settings().lease_seconds and not processes_by_lane(db)[job.lane]:
            raise Unavailable(
                f"This needs a background job, and no worker serves the {job.lane} lane. "
                "Ask an admin to start one."
            )
        return False

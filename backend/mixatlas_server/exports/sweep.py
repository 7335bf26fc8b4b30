"""Drop the exports that nobody has asked for lately."""

from datetime import timedelta

from sqlalchemy import delete, exists, select

from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine
from mixatlas_server.database.references import batches
from mixatlas_server.database.room import spare_bytes
from mixatlas_server.exports.models import StoredExport
from mixatlas_server.jobs.models import Job
from mixatlas_server.settings import settings

_SECONDS_ON_A_FULL_DISK = 10  # Time for a waiting request to read why its job failed.


def forget_exports() -> None:
    """Delete their jobs, which takes their rows along and leaves their files to the blob sweep."""
    kept_for = settings().export_seconds if spare_bytes() else _SECONDS_ON_A_FULL_DISK
    since = now() - timedelta(seconds=kept_for)
    in_use = exists().where(StoredExport.job_id == Job.id, StoredExport.used_at > since)
    stale = (Job.lane == "export", Job.finished_at < since, ~in_use)
    # Select before deleting, so that an idle sweep takes no write lock.
    with engine().connect() as connection:
        jobs = connection.scalars(select(Job.id).where(*stale)).all()
    for batch in batches(jobs):
        with engine().begin() as connection:
            connection.execute(delete(Job).where(Job.id.in_(batch), *stale))

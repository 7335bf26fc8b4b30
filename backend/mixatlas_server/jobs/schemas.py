from datetime import datetime
from uuid import UUID

from mixatlas_server.accounts.schemas import Person
from mixatlas_server.jobs.models import JobState
from mixatlas_server.web.schemas import Schema


class Accepted(Schema):
    """Work that has been queued."""

    id: UUID
    """What the work is about."""
    job_id: UUID
    """The job to follow."""


class JobRead(Schema):
    id: UUID
    project_id: UUID
    kind: str
    title: str
    page: str | None
    """The path of the screen that shows the result."""
    subject_id: UUID
    user: Person | None
    """Who asked for it, unless the service did."""
    state: JobState
    stage: str
    progress: float
    """From 0 to 1."""
    error: str | None
    """Why it failed."""
    attempt: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

from datetime import datetime
from uuid import UUID

from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.scoring.files import ScoreSummary
from mixatlas_server.web.schemas import Schema


class ScoringRead(Schema):
    id: UUID
    project_id: UUID
    analysis_id: UUID
    filename: str
    created_at: datetime
    job: JobRead
    summary: ScoreSummary | None
    """Known once the job has succeeded."""

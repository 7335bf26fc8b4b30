from datetime import datetime
from uuid import UUID

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.scoring.model import ScoredRow
from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.scoring.files import ScoreSummary
from mixatlas_server.web.schemas import Schema


class ScoreColumn(Record):
    column: str
    kind: Kind
    required: bool
    """Whether every row must have it. An optional column that is absent counts as unknown."""
    values: list[str]
    """Its commonest categories, if it has any."""
    example: str | None
    """Its value in the table's first row."""


class ScoreRequest(Record):
    rows: list[dict[str, str | int | float | bool | None]]
    """Each needs every column on the map, with null where a value is unknown. The table's other
    columns are optional: the anomaly uses those that are given."""


class ScoredRows(Record):
    rows: list[ScoredRow]


class ScoringRead(Schema):
    id: UUID
    project_id: UUID
    analysis_id: UUID
    filename: str
    created_at: datetime
    job: JobRead
    summary: ScoreSummary | None
    """Known once the job has succeeded."""

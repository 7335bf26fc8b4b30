from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AliasPath, Field, StringConstraints

from mixatlas._core.records import Record
from mixatlas.retraining import DEFAULT_TOLERANCE, RunReport
from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.schedules.models import Outcome, Trigger
from mixatlas_server.scoring.schemas import Scores
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.schemas import Name, Revision, Schema

Cron = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), Field(examples=["0 3 * * 1"])
]
Zone = Annotated[str, Field(max_length=100, examples=["Europe/Paris"])]


class Plan(Schema):
    """When and how a schedule retrains."""

    cron: Cron | None = None
    """Minute, hour, day, month and weekday. Without it, each new version starts a run."""
    timezone: Zone = "UTC"
    reselect: bool = False
    """Let the experts choose the columns again in each run."""
    tolerance: float = Field(DEFAULT_TOLERANCE, ge=0, le=1)
    """The share by which a candidate's errors may exceed the current map's."""
    keep_maps: int | None = Field(12, ge=1, le=10_000)
    """How many of the maps that runs made are kept beside the current one; null keeps all.

    Maps that someone edited or scored a file with always stay, as does the one for a rollback.
    """


class ScheduleCreate(Plan):
    analysis_id: UUID
    """The analysis that is current until a run replaces it."""
    name: Name | None = None


class ScheduleUpdate(Plan):
    """Fields that are left out stay as they are."""

    revision: Revision
    name: Name | None = None
    paused: bool | None = None
    analysis_id: UUID | None = None
    """Make this analysis of the dataset current, whatever the gate said of it."""


class Upcoming(Record):
    times: list[datetime]


class RunSummary(Schema):
    id: UUID
    project_id: UUID
    schedule_id: UUID
    schedule_name: str = Field(validation_alias=AliasPath("schedule", "name"))
    created_at: datetime
    trigger: Trigger
    due_at: datetime | None
    version: int = Field(validation_alias=AliasPath("version", "number"))
    job: JobRead | None
    state: Literal["queued", "running", "failed", "cancelled", Outcome]
    """held: the table or the segments lack something, the gate could not decide, or someone
    chose another map while it ran.
    """
    reason: str | None
    """Why it was promoted, refused, held or skipped."""
    drift: str | None
    """What drifted, if anything did."""
    dismissed: bool
    base_id: UUID | None
    """The analysis that was current when it ran."""
    analysis_id: UUID | None
    """The candidate that it trained."""


class RunRead(RunSummary):
    report: RunReport | None
    unit_drift: Figure | None = None
    """Where on the map the new rows gather; None once no analysis with those units is left."""


class Current(Schema):
    id: UUID
    name: str
    created_at: datetime
    version: int = Field(validation_alias=AliasPath("version", "number"))
    n_rows: int = Field(validation_alias=AliasPath("version", "n_rows"))


class ScheduleRead(Plan):
    id: UUID
    project_id: UUID
    name: str
    revision: int
    created_at: datetime
    paused: bool
    dataset_id: UUID
    dataset_name: str = Field(validation_alias=AliasPath("dataset", "name"))
    analysis_id: UUID
    """The current analysis."""
    analysis: Current
    previous: Current | None = None
    """The analysis that a rollback would make current."""
    next_runs: list[datetime] = Field(default_factory=list)
    last_run: RunSummary | None = None
    """The latest run that was not skipped."""


class ScheduleScores(Scores):
    analysis_id: UUID
    """The analysis that was current, and scored the rows."""

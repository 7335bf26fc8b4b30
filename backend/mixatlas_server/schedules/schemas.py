from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AliasPath, Field, StringConstraints, model_validator

from mixatlas._core.records import Record
from mixatlas.retraining import DEFAULT_TOLERANCE, RunReport
from mixatlas.retraining.report import Drift, Movement, SegmentSize
from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.schedules.models import Outcome, Scored, Trigger
from mixatlas_server.schedules.notices import NoticeTest
from mixatlas_server.scoring.schemas import ScoredRows
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.schemas import Name, Revision, Schema

Cron = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), Field(examples=["0 3 * * 1"])
]
Zone = Annotated[str, Field(max_length=100, examples=["Europe/Paris"])]


Place = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class Destination(Schema):
    """Where each run writes its scored rows."""

    connection_id: UUID
    table: Place | None = Field(None, examples=["analytics.customer_segments"])
    """In a database. Mixatlas makes it, and touches no other."""
    path: Place | None = Field(None, examples=["segments/customers.parquet"])
    """In an object store, ending in .parquet or .csv."""

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if (self.table is None) == (self.path is None):
            raise ValueError("needs either a table or a path")
        return self


class Plan(Schema):
    """When and how a schedule runs."""

    cron: Cron | None = None
    """Minute, hour, day, month and weekday. Without it, each new version starts a run."""
    timezone: Zone = "UTC"
    retrain: bool = True
    """Off keeps the map as it is, and only scores the newest rows."""
    reselect: bool = False
    """Let the experts choose the columns again in each run."""
    tolerance: float = Field(DEFAULT_TOLERANCE, ge=0, le=1)
    """The share by which a candidate's errors may exceed the current map's."""
    keep_maps: int | None = Field(12, ge=1, le=10_000)
    """How many of the maps that runs made are kept beside the current one; null keeps all.

    Maps that someone edited or scored a file with always stay, as does the one for a rollback.
    """
    key: str | None = Field(None, max_length=1000)
    """The column that names each row's subject. A new schedule takes its map's by default."""
    destination: Destination | None = None
    notify: list[UUID] = Field(default_factory=list, max_length=20)
    """Connections of the kind notice, to be told of a failed, refused, held or drifting run."""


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


class NoticeRead(Schema):
    recipient_name: str
    job: JobRead
    """It has succeeded once the notice is sent. If it failed, it can be retried."""


class NoticeTests(Record):
    results: list[NoticeTest]


class SizesAt(Record):
    run_id: UUID | None
    """None for the rows that the first run compared with."""
    at: datetime
    sizes: list[SegmentSize]


class SizeHistory(Record):
    points: list[SizesAt]
    """Oldest first."""
    figure: Figure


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
    chose another map while it ran. scored: no map was trained, and the current one scored.
    """
    reason: str | None
    """Why it was promoted, refused, held, scored or skipped."""
    drift: str | None
    """What drifted, if anything did."""
    dismissed: bool
    base_id: UUID | None
    """The analysis that was current when it ran."""
    analysis_id: UUID | None
    """The candidate that it trained."""
    scored: Scored | None
    withheld: str | None
    """Why its rows were not scored, which leaves the destination as it was."""
    notices: list[NoticeRead]


class RunRead(RunSummary):
    report: RunReport | None
    drift_report: Drift | None
    """The report's drift, which a run that trains no map measures too."""
    movement: Movement | None
    """Who moved, came and left since the rows were last scored. None without a key."""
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
    connection_name: str | None = Field(None, validation_alias=AliasPath("connection", "name"))
    """The name of the destination's connection."""
    recipient_names: list[str]
    """The names of the connections in `notify`."""
    refreshes: bool = False
    """Whether a run first refreshes the dataset, as it does unless the rows are uploaded."""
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


class ScheduleScores(ScoredRows):
    analysis_id: UUID
    """The analysis that was current, and scored the rows."""

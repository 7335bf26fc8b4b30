from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas.retraining import RunReport
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.database.columns import JsonOf
from mixatlas_server.database.revisions import Revised
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject

Trigger = Literal["cron", "version", "manual"]
Outcome = Literal["promoted", "refused", "held", "skipped"]


class Schedule(InProject, Revised):
    __tablename__ = "schedules"

    name: Mapped[str]
    dataset_id: Mapped[UUID] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    analysis_id: Mapped[UUID] = mapped_column(
        ForeignKey("analyses.id", ondelete="CASCADE"), index=True
    )
    """The current one, which scores and which the next run starts from."""
    yardstick_id: Mapped[UUID] = mapped_column(ForeignKey("blobs.id"), index=True)
    """A copy of the first map, in whose distance every run reports its MSE."""

    cron: Mapped[str | None]
    timezone: Mapped[str]
    reselect: Mapped[bool]
    tolerance: Mapped[float]
    keep_maps: Mapped[int | None]
    paused: Mapped[bool] = mapped_column(default=False)

    due_at: Mapped[datetime | None]
    seen_version: Mapped[int]
    """The latest version that a run was started for. So a rollback lasts until there is more."""

    dataset: Mapped[Dataset] = relationship(lazy="joined")
    analysis: Mapped[Analysis] = relationship(lazy="joined")

    @property
    def page(self) -> str:
        return f"/schedules/{self.id}"


class Run(InProject):
    __tablename__ = "runs"
    __table_args__ = (
        UniqueConstraint("schedule_id", "due_at"),
        Index(None, "schedule_id", "created_at"),
    )

    schedule_id: Mapped[UUID] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    version_id: Mapped[UUID] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="CASCADE"), index=True
    )
    trigger: Mapped[Trigger] = mapped_column(Text)
    due_at: Mapped[datetime | None]
    job_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE"), index=True
    )
    """None if it was skipped without a look at the rows."""

    outcome: Mapped[Outcome | None] = mapped_column(Text)
    reason: Mapped[str | None]
    drift: Mapped[str | None]
    """What drifted, if anything did."""
    suspect: Mapped[bool] = mapped_column(server_default=false())
    """Whether it was held for what its table or its segments lack."""
    dismissed_attempt: Mapped[int | None]
    """The attempt of its job whose warning someone dismissed. A retry warns afresh."""
    base_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("analyses.id", ondelete="SET NULL"), index=True
    )
    analysis_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("analyses.id", ondelete="SET NULL"), index=True
    )
    report: Mapped[RunReport | None] = mapped_column(JsonOf(RunReport), deferred=True)

    schedule: Mapped[Schedule] = relationship()
    version: Mapped[DatasetVersion] = relationship()
    job: Mapped[Job | None] = relationship(lazy="joined")
    """Read with the run, or a job that ends in between would show as done without an outcome."""
    base: Mapped[Analysis | None] = relationship(foreign_keys=base_id)
    analysis: Mapped[Analysis | None] = relationship(foreign_keys=analysis_id)

    @property
    def dismissed(self) -> bool:
        return self.job is not None and self.job.attempt == self.dismissed_attempt

    @property
    def state(self) -> str:
        return self.job.state if self.job and not self.outcome else str(self.outcome)

    @property
    def page(self) -> str:
        return f"/schedules/{self.schedule_id}?run={self.id}"

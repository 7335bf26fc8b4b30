from datetime import datetime
from typing import Literal
from uuid import UUID

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas._core.records import Record
from mixatlas.retraining import RunReport
from mixatlas.retraining.report import Drift, Movement, SegmentSize
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.connections.models import Connection
from mixatlas_server.database.columns import Entity, JsonOf
from mixatlas_server.database.revisions import Revised
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.jobs.models import Job
from mixatlas_server.projects.models import InProject

Trigger = Literal["cron", "version", "manual", "rescore"]
Outcome = Literal["promoted", "refused", "held", "scored", "skipped"]


class Scored(Record):
    """What a run scored, and where the rows went."""

    rows: int
    analysis_name: str
    """The map that scored them: the current one, as the run ended."""
    sizes: list[SegmentSize]
    """With a key, in subjects; otherwise in rows."""
    written_to: str | None
    """The table or object. None without a destination."""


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
    """A copy of the first map. Every run reports its MSE in this map's distance."""

    cron: Mapped[str | None]
    timezone: Mapped[str]
    reselect: Mapped[bool]
    tolerance: Mapped[float]
    keep_maps: Mapped[int | None]
    paused: Mapped[bool] = mapped_column(default=False)
    retrain: Mapped[bool] = mapped_column(server_default=true())
    key: Mapped[str | None]
    connection_id: Mapped[UUID | None] = mapped_column(ForeignKey("connections.id"), index=True)
    """The destination's connection."""
    place: Mapped[str | None]
    """The destination's table or path, as that connection's kind needs."""

    due_at: Mapped[datetime | None]
    seen_version: Mapped[int]
    """The latest version that a run was started for. So a rollback lasts until there is more."""
    seen_analysis_id: Mapped[UUID | None]
    seen_edits: Mapped[int | None]
    """The map that last scored, or was last asked to, and how often it had been edited."""
    scored_version_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("dataset_versions.id", ondelete="SET NULL"), index=True
    )
    """The version that was last scored, whose rows the destination therefore holds."""
    members_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    """Each key's segment at that time, for the next run to compare with."""

    dataset: Mapped[Dataset] = relationship(lazy="joined")
    analysis: Mapped[Analysis] = relationship(lazy="joined")
    scored_version: Mapped[DatasetVersion | None] = relationship()
    connection: Mapped[Connection | None] = relationship()
    recipients: Mapped[list["Recipient"]] = relationship(
        cascade="all, delete-orphan", order_by="Recipient.created_at"
    )

    @property
    def destination(self) -> dict[str, object] | None:
        if self.connection is None:
            return None
        field = "table" if self.connection.kind == "database" else "path"
        return {"connection_id": self.connection_id, field: self.place}

    @property
    def notify(self) -> list[UUID]:
        return [recipient.connection_id for recipient in self.recipients]

    @property
    def recipient_names(self) -> list[str]:
        return [recipient.connection.name for recipient in self.recipients]

    @property
    def page(self) -> str:
        return f"/schedules/{self.id}"


class Recipient(Entity):
    """A connection that is told of a schedule's runs in trouble, from its creation on."""

    __tablename__ = "notice_recipients"
    __table_args__ = (UniqueConstraint("schedule_id", "connection_id"),)

    schedule_id: Mapped[UUID] = mapped_column(ForeignKey("schedules.id", ondelete="CASCADE"))
    connection_id: Mapped[UUID] = mapped_column(ForeignKey("connections.id"), index=True)

    connection: Mapped[Connection] = relationship(lazy="joined")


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
    repeats: Mapped[bool] = mapped_column(server_default=false())
    """Whether it only scores rows that an earlier run judged, whose warning therefore stands."""
    rescored_drift: Mapped[Drift | None] = mapped_column(JsonOf(Drift), deferred=True)
    """The drift that a run without a report found."""
    scored: Mapped[Scored | None] = mapped_column(JsonOf(Scored))
    withheld: Mapped[str | None]
    """Why its rows were not scored."""
    movement: Mapped[Movement | None] = mapped_column(JsonOf(Movement), deferred=True)
    changes_id: Mapped[UUID | None] = mapped_column(ForeignKey("blobs.id"), index=True)
    """The keys that moved, came or left, as Parquet."""

    schedule: Mapped[Schedule] = relationship()
    version: Mapped[DatasetVersion] = relationship()
    job: Mapped[Job | None] = relationship(lazy="joined")
    """Read with the run, or a job that ends in between would show as done without an outcome."""
    base: Mapped[Analysis | None] = relationship(foreign_keys=base_id)
    analysis: Mapped[Analysis | None] = relationship(foreign_keys=analysis_id)
    notices: Mapped[list["Notice"]] = relationship(order_by="Notice.recipient_name", viewonly=True)

    @property
    def drift_report(self) -> Drift | None:
        return self.report.drift if self.report else self.rescored_drift

    @property
    def dismissed(self) -> bool:
        return self.job is not None and self.job.attempt == self.dismissed_attempt

    @property
    def state(self) -> str:
        return self.job.state if self.job and not self.outcome else str(self.outcome)

    @property
    def page(self) -> str:
        return f"/schedules/{self.schedule_id}?run={self.id}"


class Notice(InProject):
    """One message about a run, to one recipient. Its job's state says whether it was sent."""

    __tablename__ = "notices"
    __table_args__ = (UniqueConstraint("run_id", "recipient_id"),)

    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))
    recipient_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("notice_recipients.id", ondelete="SET NULL"), index=True
    )
    recipient_name: Mapped[str]
    title: Mapped[str]
    body: Mapped[str]
    job_id: Mapped[UUID] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)

    recipient: Mapped[Recipient | None] = relationship()
    job: Mapped[Job] = relationship(lazy="joined")

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.database.columns import Base
from mixatlas_server.projects.models import InProject

JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[JobState, ...] = ("queued", "running")

Lane = Literal["quick", "main", "background", "export", "fetch"]
"""A queue for one kind of job. Each has its own processes, so that no kind waits for another."""

PIECE = "piece"
"""The kind of a job that does a part of another, which is its subject. Users never see one."""


class Job(InProject):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "user_id", "lane", "started_at"), Index(None, "state", "kind"))

    kind: Mapped[str]
    lane: Mapped[Lane] = mapped_column(Text)
    title: Mapped[str]
    page: Mapped[str | None]
    subject_id: Mapped[UUID] = mapped_column(index=True)
    params: Mapped[dict[str, Any]]
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))

    state: Mapped[JobState] = mapped_column(Text)
    stage: Mapped[str]
    progress: Mapped[float]
    error: Mapped[str | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by each claim. A worker's every write requires the attempt that it claimed."""
    crashes: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[float | None]

    waits_for: Mapped[UUID | None]
    """A job that must end before this one is claimed again."""
    steps: Mapped[dict[str, Any] | None]
    """The ids of the jobs that it has waited for, by the name of the step that started them."""

    user: Mapped[User | None] = relationship(lazy="joined")

    @property
    def why_no_result(self) -> str:
        """The end of a sentence that explains why the job's subject is not ready."""
        return self.error or f"its job is {self.state}."


class Heartbeat(Base):
    """A worker's word that it is alive."""

    __tablename__ = "heartbeats"

    worker_id: Mapped[UUID] = mapped_column(primary_key=True)
    host: Mapped[str]
    alive_until: Mapped[float]
    lanes: Mapped[dict[str, Any] | None]
    """How many jobs it runs at once, in each lane that it serves."""

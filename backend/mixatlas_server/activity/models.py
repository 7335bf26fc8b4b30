from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.database.columns import Entity
from mixatlas_server.projects.models import Project, index_for_lists


class Activity(Entity):
    """One thing that someone did, in words that stay true after its subject is deleted."""

    __tablename__ = "activity"

    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))
    project_id: Mapped[UUID | None] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))
    subject_id: Mapped[UUID]
    action: Mapped[str]

    user: Mapped[User | None] = relationship(lazy="joined")
    project: Mapped[Project | None] = relationship(lazy="joined")


index_for_lists(Activity)

from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, declared_attr, mapped_column, relationship

from mixatlas_server.accounts.models import User
from mixatlas_server.database.columns import Base, Entity
from mixatlas_server.database.revisions import Revised

Role = Literal["viewer", "editor", "owner"]
"""In rising order: each role may do all that the one before it may."""


class Project(Revised):
    __tablename__ = "projects"

    name: Mapped[str]
    home_of: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"), unique=True)
    """The user whose uploads go here when they name no project."""

    @hybrid_property
    def project_id(self) -> UUID:
        """A project lies in itself, so that access to it is checked like any other."""
        return self.id


class Membership(Base):
    __tablename__ = "memberships"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True)
    project_id: Mapped[UUID] = mapped_column(
        ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True
    )
    role: Mapped[Role] = mapped_column(Text)

    user: Mapped[User] = relationship()
    project: Mapped[Project] = relationship()


def index_for_lists(model: type[Entity]) -> None:
    """Index a table in the order in which a project's rows are listed."""
    columns = model.__table__.c
    Index(None, columns.project_id, columns.created_at, columns.id)


class InProject(Entity):
    """A row that a project's members may see, and that is deleted with the project."""

    __abstract__ = True

    project_id: Mapped[UUID] = mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if hasattr(cls, "__table__"):
            index_for_lists(cls)

    @declared_attr
    @classmethod
    def project(cls) -> Mapped[Project]:
        return relationship(Project)

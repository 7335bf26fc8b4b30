"""Edits that never silently overwrite someone else's."""

from typing import Any
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.orm import Mapped, Session, mapped_column

from mixatlas_server.database.columns import Entity
from mixatlas_server.errors import Conflict


class Revised(Entity):
    """A row that people edit. An edit names the revision that its author was looking at."""

    __abstract__ = True

    revision: Mapped[int] = mapped_column(default=1)


def revise(db: Session, row: Revised, revision: int, **changes: Any) -> None:
    """Apply ``changes`` and raise the revision, unless it has moved on. The caller commits."""
    model = type(row)
    edit = (
        update(model)
        .where(model.id == row.id, model.revision == revision)
        .values(revision=revision + 1, **changes)
        .returning(model.id)
    )
    if revision != row.revision or db.scalar(edit) is None:
        raise Conflict(
            f"This {model.noun()} has changed since you opened it. "
            "Your edit was not saved: check that it still fits, then save it again."
        )


def lock(db: Session, model: type[Revised], row_id: UUID) -> bool:
    """Hold a row until the commit, and tell whether it exists. SQLite locks only by writing.

    What is checked under the lock needs a statement of its own, to see the last holder's changes.
    """
    touch = update(model).filter_by(id=row_id).values(revision=model.revision)
    return db.scalar(touch.returning(model.id)) is not None

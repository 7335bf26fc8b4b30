"""Delete a row with all that hangs on it, and say beforehand what that is.

What goes is read from the foreign keys marked ``ondelete="CASCADE"``, so a new table needs no
code here.
"""

from typing import Any

from sqlalchemy import ColumnElement, Select, Table, false, func, or_, select
from sqlalchemy.orm import Session

from mixatlas.records import Record
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.models import Activity
from mixatlas_server.activity.service import record
from mixatlas_server.blobs.models import Blob
from mixatlas_server.blobs.sweep import blob_references, sweep_blobs
from mixatlas_server.database.columns import Base, Entity
from mixatlas_server.database.models import metadata
from mixatlas_server.jobs.models import Job
from mixatlas_server.jobs.service import cancel_where

_BOOKKEEPING = (Activity, Job)


class Deletion(Record):
    """What goes when something is deleted."""

    also: list[str]
    """What is deleted with it, such as "2 analyses"."""
    bytes: int
    """The space that is freed."""


def _doomed(row: Entity) -> dict[Table, ColumnElement[bool]]:
    """Return, for each table that loses rows, the condition that picks them."""
    root = metadata.tables[row.__tablename__]
    doomed = {root: root.c.id == row.id}
    for table in metadata.sorted_tables:
        through = [
            key.parent.in_(select(key.column).where(doomed[key.column.table]))
            for key in table.foreign_keys
            if key.ondelete == "CASCADE" and key.column.table in doomed
        ]
        if through and table is not root:
            doomed[table] = or_(*through)
    return doomed


def preview(db: Session, row: Entity) -> Deletion:
    doomed = _doomed(row)
    models = {mapper.local_table: mapper.class_ for mapper in Base.registry.mappers}
    also = []
    for table, condition in doomed.items():
        model = models[table]
        if issubclass(model, Entity) and model not in (type(row), *_BOOKKEEPING):
            count = db.scalar(select(func.count()).select_from(table).where(condition))
            noun = model.noun() if count == 1 else table.name.replace("_", " ")
            also += [f"{count:,} {noun}"] if count else []
    return Deletion(also=also, bytes=int(db.scalar(_freed_bytes(doomed)) or 0))


def _freed_bytes(doomed: dict[Table, ColumnElement[bool]]) -> Select[Any]:
    """Sum the blobs that doomed rows refer to and no other row does."""
    released, kept = [], []
    for column in blob_references():
        goes = doomed.get(column.table, false())
        released.append(Blob.id.in_(select(column).where(goes)))
        kept.append(Blob.id.in_(select(column).where(column.is_not(None), goes.is_not(True))))
    return select(func.sum(Blob.size)).where(or_(*released), ~or_(*kept))


def delete(db: Session, user: User, row: Entity, name: str) -> None:
    """Cancel the work on a row and its dependants, delete them, commit, and free their blobs."""
    doomed = _doomed(row)
    for table, condition in doomed.items():
        if "id" in table.c:
            cancel_where(
                db, Job.subject_id.in_(select(table.c.id).where(condition).correlate(None))
            )
    root = metadata.tables[row.__tablename__]
    db.execute(root.delete().where(doomed[root]))
    # A deleted project takes its history along, so its end is noted on the user's account.
    subject = user if getattr(row, "project_id", None) == row.id else row
    record(db, user, f"deleted the {row.noun()} “{name}”", subject)
    db.commit()
    sweep_blobs()

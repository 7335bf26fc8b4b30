"""Delete a row with all that hangs on it, and say beforehand what that is.

What goes is read from the foreign keys marked ``ondelete="CASCADE"``, so a new table needs no
code here.
"""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, Table, exists, false, func, or_, select, union
from sqlalchemy import delete as delete_from
from sqlalchemy.orm import Session

from mixatlas._core.records import Record
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.models import Activity
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.blobs.models import Blob
from mixatlas_server.blobs.sweep import free_blobs
from mixatlas_server.database.columns import Base, Entity
from mixatlas_server.database.models import metadata
from mixatlas_server.database.references import batches, is_unreferenced, references_to
from mixatlas_server.datasets.models import Dataset, DatasetPart
from mixatlas_server.errors import Conflict
from mixatlas_server.exports.models import StoredExport
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.jobs.service import cancel_where
from mixatlas_server.prepared.graph import why_an_input
from mixatlas_server.prepared.models import Preview
from mixatlas_server.schedules.models import Schedule
from mixatlas_server.schedules.uses import why_needed

_BOOKKEEPING = (Activity, DatasetPart, Job, Preview, StoredExport)

Doomed = dict[Table, ColumnElement[bool]]
"""For each table that loses rows, the condition that picks them."""


class Deletion(Record):
    """What goes when something is deleted."""

    also: list[str]
    """What is deleted with it, such as "2 analyses"."""
    bytes: int
    """The space that is freed."""
    refusal: str | None = None
    """Why it cannot be deleted now, if it cannot."""


def _doomed(row: Entity) -> Doomed:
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
    freed = int(db.scalar(_freed_bytes(doomed)) or 0)
    return Deletion(also=also, bytes=freed, refusal=_refusal(db, row, doomed))


def _refusal(db: Session, row: Entity, doomed: Doomed) -> str | None:
    """Say why a row cannot be deleted, or return None.

    A dataset that is another's input can be deleted only with its project. A map that a schedule
    needs can be deleted only with its whole dataset.
    """
    if isinstance(row, Dataset):
        return why_an_input(db, row)
    analyses, datasets = (metadata.tables[each.__tablename__] for each in (Analysis, Dataset))
    if analyses not in doomed or datasets in doomed:
        return None
    return why_needed(db, select(analyses.c.id).where(doomed[analyses]).correlate(None))


def _referred_to(model: type[Entity], doomed: Doomed) -> Select[Any]:
    """Select the ids of the rows of ``model`` that doomed rows refer to."""
    columns = [column for column in references_to(model) if column.table in doomed]
    ids = union(*(select(column).where(doomed[column.table]) for column in columns))
    return select(model.id).where(model.id.in_(ids))


def _freed_bytes(doomed: Doomed) -> Select[Any]:
    """Sum the blobs that doomed rows refer to and no other row does."""
    kept = [
        exists().where(column == Blob.id, doomed.get(column.table, false()).is_not(True))
        for column in references_to(Blob)
    ]
    return _referred_to(Blob, doomed).with_only_columns(func.sum(Blob.size)).where(~or_(*kept))


def delete(db: Session, user: User, row: Entity, name: str) -> None:
    """Delete a row and its dependants, commit, and free their blobs."""
    blobs = delete_rows(db, user, row, name)
    db.commit()
    free_blobs(blobs)


def lock_schedules(db: Session, project_id: UUID | None) -> None:
    """Keep a project's schedules from taking another map into use until the commit.

    On SQLite, which has one lock for all writers, the caller must have written something already.
    """
    schedules = select(Schedule.id).filter_by(project_id=project_id).order_by(Schedule.id)
    db.execute(schedules.with_for_update(key_share=True))


def delete_rows(db: Session, user: User | None, row: Entity, name: str) -> Sequence[UUID]:
    """Delete a row and its dependants in the caller's commit, and return their blobs.

    Their active jobs are cancelled, and stay on record for whoever is following them. Those that
    have ended go too, unless a row that stays refers to them.
    """
    doomed = _doomed(row)
    blobs = db.scalars(_referred_to(Blob, doomed)).all()
    ended = db.scalars(_referred_to(Job, doomed).where(Job.state.not_in(ACTIVE))).all()
    for table, condition in doomed.items():
        if "id" in table.c:
            subjects = select(table.c.id).where(condition).correlate(None)
            cancel_where(db, Job.subject_id.in_(subjects))
    lock_schedules(db, getattr(row, "project_id", None))
    if refusal := _refusal(db, row, doomed):
        raise Conflict(refusal)
    root = metadata.tables[row.__tablename__]
    db.execute(root.delete().where(doomed[root]))
    for batch in batches(ended):
        db.execute(delete_from(Job).where(Job.id.in_(batch), is_unreferenced(Job)))
    # A deleted project takes its history along, so its end is noted on the user's account.
    subject = user if user and getattr(row, "project_id", None) == row.id else row
    record(db, user, f"deleted the {row.noun()} “{name}”", subject)
    return blobs

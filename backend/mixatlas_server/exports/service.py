"""Get a recipe's file: at once for a short table, and from a job for a long one."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import Annotated, BinaryIO, cast
from uuid import UUID

from fastapi import Depends, Request
from sqlalchemy import select, update
from sqlalchemy.exc import IntegrityError, OperationalError
from sqlalchemy.orm import Session

from mixatlas._core.progress import silent
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result
from mixatlas_server.blobs.files import CHUNK_BYTES, open_blob
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine, new_session
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.exports.models import StoredExport
from mixatlas_server.exports.recipes import Recipe
from mixatlas_server.jobs.service import JobKind, enqueue, retry
from mixatlas_server.settings import settings
from mixatlas_server.web.downloads import OpenFile
from mixatlas_server.web.session import Db
from mixatlas_server.web.waiting import Pending, awaited_by

EXPORT = JobKind("export", lane="export")

_SCORE_COLUMNS = 10  # About so many are added to every row, besides a share for each class.


@dataclass(frozen=True)
class _Exporter:
    db: Session
    user_id: UUID
    awaited: UUID | None
    """The export that this request has been waiting for."""

    def __call__(self, analysis: Analysis, recipe: Recipe, *, title: str, cells: int) -> OpenFile:
        """Return the recipe's file, or raise :class:`Pending` while a job writes it.

        ``cells`` is the size of the table that the recipe goes through.
        """
        # Use the job that this request waited for, even if an edit has changed the recipe since.
        # Otherwise repeated edits could keep it waiting forever.
        if self.awaited:
            export = self.db.get(StoredExport, self.awaited)
        elif cells <= settings().short_table_cells:
            return _write_now(self.db, analysis, recipe)
        else:
            export = _find_or_queue(analysis, recipe, title, self.user_id)
        if export is None:
            raise NotFound("The analysis has just been deleted.")
        if export.file_id is None:
            if self.awaited and export.job.state == "cancelled":
                raise Conflict("Someone cancelled the job that this request was waiting for.")
            raise Pending(export.id, export.job_id)
        _note_use(export)
        return OpenFile(open_blob(export.file_id))


async def _exporter(request: Request, db: Db, user: CurrentUser) -> _Exporter:
    return _Exporter(db, user.id, awaited_by(request))


Export = Annotated[_Exporter, Depends(_exporter)]
"""A route that calls this may run twice, so it must change nothing before the call."""


def cells_of(version: DatasetVersion) -> int:
    """Return the size of a version's table."""
    return (version.n_rows or 0) * (version.n_columns or 0)


def scored_cells_of(version: DatasetVersion, analysis: Analysis) -> int:
    """Return its size with the scores beside it, which in a narrow table are most of the work."""
    target = load_result(analysis).target
    n_scores = _SCORE_COLUMNS + (len(target.labels) if target else 0)
    return cells_of(version) + (version.n_rows or 0) * n_scores


def _write_now(db: Session, analysis: Analysis, recipe: Recipe) -> OpenFile:
    with ExitStack() as on_failure:
        file = cast(BinaryIO, on_failure.enter_context(SpooledTemporaryFile(CHUNK_BYTES)))
        recipe.write(db, analysis, file, silent)
        on_failure.pop_all()
    return OpenFile(file)


def _find_or_queue(
    analysis: Analysis, recipe: Recipe, title: str, user_id: UUID
) -> StoredExport | None:
    identity = {"analysis_id": analysis.id, "key": recipe.key()}
    same = select(StoredExport).filter_by(**identity)
    with new_session() as db:  # A download's own session only reads.
        export = db.scalar(same)
        try:
            if export is None:
                export = StoredExport(project_id=analysis.project_id, used_at=now(), **identity)
                params = recipe.to_params()
                export.job = enqueue(db, EXPORT, export, title=title, user_id=user_id, **params)
                db.add(export)
            elif export.job.state in ("failed", "cancelled"):
                retry(db, export.job)
            db.commit()
        except (IntegrityError, Conflict):  # Another request was quicker.
            db.rollback()
            return db.scalar(same)
        return export


def _note_use(export: StoredExport) -> None:
    # A stored file can still be sent while the database takes no writes, as on a full disk.
    with suppress(OperationalError), engine().begin() as connection:
        connection.execute(update(StoredExport).filter_by(id=export.id).values(used_at=now()))

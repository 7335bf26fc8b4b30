"""Save an edit of the segments or the tree on top of whatever colleagues have saved meanwhile."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.models import AnalysisRevision

Row = TypeVar("Row", bound=AnalysisRevision)


class Clash(Conflict):
    """An edit would overwrite a change that its author has not seen."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Someone {what} while you were editing, so your edit was not saved.")


def append(
    db: Session,
    user: User,
    analysis: Analysis,
    model: type[Row],
    seen: int,
    build: Callable[[int], Row],
) -> Row:
    """Commit the row that ``build`` makes of the latest revision as the next one.

    ``seen`` is the revision that the author was looking at, and ``build`` raises :class:`Clash` if
    the edit does not fit what has changed since. No lock is held while it works, since that may
    take seconds: if another edit is stored first, it is called again with that one.
    """
    latest = model.latest_number(db, analysis.id)
    if not 0 <= seen <= latest:
        raise Conflict(f"There is no revision {seen} of the {model.part}; the latest is {latest}.")
    while True:
        row = build(latest)
        row.project_id, row.analysis_id, row.user_id = analysis.project_id, analysis.id, user.id
        row.revision = number = latest + 1
        db.add(row)
        record(db, user, f"{row.change} in “{analysis.name}”", analysis)
        # Read the id now: after a rollback, a deleted analysis could not be loaded again.
        analysis_id = analysis.id
        try:
            db.commit()
        except IntegrityError:
            db.rollback()
            latest = model.latest_number(db, analysis_id)
            # The conflict was not with another edit, so the analysis must have been deleted.
            if latest < number:
                raise
        else:
            return row

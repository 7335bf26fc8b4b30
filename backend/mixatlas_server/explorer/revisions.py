"""Save an edit of the segments or the tree, without overwriting someone else's."""

from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.models import AnalysisRevision


def _stale(model: type[AnalysisRevision]) -> Conflict:
    return Conflict(
        f"Someone has changed the {model.part} since you opened this analysis. "
        "Reload to see the change, then make yours again."
    )


def check_is_latest(
    db: Session, analysis: Analysis, model: type[AnalysisRevision], revision: int
) -> None:
    if revision != model.latest_number(db, analysis.id):
        raise _stale(model)


def commit(db: Session, user: User, analysis: Analysis, edit: AnalysisRevision) -> None:
    edit.project_id, edit.analysis_id, edit.user_id = analysis.project_id, analysis.id, user.id
    db.add(edit)
    record(db, user, f"{edit.change} in “{analysis.name}”", analysis)
    try:
        db.commit()
    except IntegrityError as error:
        raise _stale(type(edit)) from error

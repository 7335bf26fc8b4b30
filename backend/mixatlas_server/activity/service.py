from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.activity.models import Activity
from mixatlas_server.database.columns import Entity
from mixatlas_server.database.revisions import Revised, revise
from mixatlas_server.web.schemas import Rename


def record(db: Session, user: User | None, action: str, subject: Entity) -> None:
    """Note in the caller's commit that ``user`` (None for the service) did something.

    ``action`` continues a sentence that starts with the user's name: "uploaded “adult”".
    """
    db.add(
        Activity(
            user_id=user and user.id,
            project_id=getattr(subject, "project_id", None),
            subject_id=subject.id,
            action=action,
        )
    )


def rename(db: Session, user: User, row: Revised, change: Rename) -> None:
    """Change a row's ``name`` unless someone else has edited it meanwhile. The caller commits."""
    before = row.name  # type: ignore[attr-defined]
    revise(db, row, change.revision, name=change.name)
    record(db, user, f"renamed the {row.noun()} “{before}” to “{change.name}”", row)

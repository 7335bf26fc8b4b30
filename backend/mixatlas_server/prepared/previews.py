"""Try a preparation without saving it."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import new_session
from mixatlas_server.datasets.models import Dataset
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.jobs.service import JobKind, cancel_where, enqueue
from mixatlas_server.prepared.models import Preview

PREVIEW = JobKind("preview", lane="quick")
_KEPT = timedelta(hours=1)


def start_preview(db: Session, user: User, first: Dataset, origin: PreparedOrigin) -> Preview:
    """Queue a preview, and cancel the user's earlier ones of that dataset, which it outdates."""
    earlier = select(Preview.job_id).filter_by(dataset_id=first.id)
    cancel_where(db, Job.id.in_(earlier) & (Job.user_id == user.id))
    preview = Preview(project_id=first.project_id, dataset_id=first.id, origin=origin)
    title = f"Preview a preparation of {first.name}"
    preview.job = enqueue(db, PREVIEW, preview, title=title, user_id=user.id)
    db.add(preview)
    return preview


def sweep_previews() -> None:
    """Delete old previews, by deleting their jobs."""
    old = select(Preview.job_id).join(Preview.job).where(Job.state.not_in(ACTIVE))
    with new_session() as db:
        if ids := db.scalars(old.where(Preview.created_at < now() - _KEPT).limit(500)).all():
            db.execute(delete(Job).where(Job.id.in_(ids)))
            db.commit()

"""Keep prepared datasets in step with their inputs. Each function acts at the caller's commit."""

from collections.abc import Iterable
from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from mixatlas_server.accounts.models import User
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.datasets.refreshing import refresh
from mixatlas_server.jobs.models import ACTIVE, Job
from mixatlas_server.prepared.graph import downstream, graph_of, upstream

_AS_THEY_ARE = "inputs_as_they_are"


def without_refreshing_inputs(version: DatasetVersion) -> DatasetVersion:
    """Have a queued version read its inputs as they are."""
    version.job.params = {**version.job.params, _AS_THEY_ARE: True}
    return version


def refreshes_inputs(version: DatasetVersion) -> bool:
    return not version.job.params.get(_AS_THEY_ARE)


def refresh_inputs(db: Session, version: DatasetVersion, origin: PreparedOrigin) -> list[Job]:
    """Queue one run of each origin behind a prepared dataset, and return their jobs."""
    ids = upstream(graph_of(db, version.project_id), origin.inputs.values())
    user = version.job.user
    return [
        _run(db, user, each).job for one in ids if (each := db.get(Dataset, one)) and each.origin
    ]


def follow(db: Session, version: DatasetVersion) -> None:
    """Queue a version of all that is made from a dataset which has just got new rows.

    A run that has not started will read those rows anyway, so a burst of uploads gives few
    versions. One that starts takes its dataset's lock before it looks at its inputs.
    """
    for one in downstream(graph_of(db, version.project_id), version.dataset_id):
        queued = _jobs_of([one]).where(Job.state == "queued", DatasetVersion.origin.is_(None))
        queued = queued.where(DatasetVersion.action == "refresh")
        if lock(db, Dataset, one) and not db.scalar(queued.limit(1)):
            _run(db, version.job.user, db.get_one(Dataset, one))


def active_jobs(db: Session, dataset_ids: Iterable[UUID]) -> list[Job]:
    """Return the jobs that are making versions of some datasets, or waiting to."""
    return list(db.scalars(_jobs_of(dataset_ids).where(Job.state.in_(ACTIVE))))


def _jobs_of(dataset_ids: Iterable[UUID]) -> Select[Job]:
    jobs = select(Job).join(DatasetVersion, DatasetVersion.job_id == Job.id)
    return jobs.where(DatasetVersion.dataset_id.in_(list(dataset_ids)))


def _run(db: Session, user: User | None, dataset: Dataset) -> DatasetVersion:
    # Flush first: locking the dataset expires rows, which would discard unwritten changes.
    db.flush()
    return without_refreshing_inputs(refresh(db, user, dataset))

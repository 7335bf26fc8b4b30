"""Datasets. pandas is imported on first use, so that the API starts quickly."""

from functools import lru_cache
from uuid import UUID

from sqlalchemy.orm import Session

import mixatlas
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.projects.models import Project

READ = JobKind("read", lane="quick")


def create_dataset(
    db: Session,
    user: User,
    project: Project,
    name: str,
    filename: str,
    file_id: UUID,
    target: str | None = None,
) -> DatasetVersion:
    """Add a dataset and queue the reading of its first version. The caller commits."""
    dataset = Dataset(project_id=project.id, name=name)
    version = DatasetVersion(
        project_id=project.id,
        dataset=dataset,
        number=1,
        filename=filename,
        file_id=file_id,
        target=target,
    )
    version.job = enqueue(
        db, READ, version, title=f"Read {filename}", user_id=user.id, page=f"/datasets/{dataset.id}"
    )
    db.add(version)
    record(db, user, f"added the dataset “{name}”", dataset)
    return version


def load_table(version: DatasetVersion) -> "mixatlas.Table":
    """Return a version's table, which callers share and must not change."""
    if version.table_id is None:
        cause = version.job.error or f"its job is {version.job.state}."
        raise Conflict(f"“{version.filename}” has not been read: {cause}")
    return _load_table(version.table_id)


@lru_cache(maxsize=2)
def _load_table(table_id: UUID) -> "mixatlas.Table":
    return mixatlas.Table.load(open_blob(table_id))

"""Delete an old version, or discard one that could not be read."""

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from mixatlas._core.wording import count
from mixatlas_server.accounts.models import User
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.blobs.sweep import free_blobs
from mixatlas_server.datasets.manifests import drop_unused_parts
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.service import find_version, take_turn
from mixatlas_server.deletion import delete_rows
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.models import ACTIVE, Job


def delete_version(db: Session, user: User, dataset: Dataset, number: int) -> None:
    """Delete a version, commit, and free the files that no other version holds."""
    take_turn(db, dataset)
    version = find_version(db, dataset, number)
    of_dataset = select(DatasetVersion).filter_by(dataset_id=dataset.id)
    doomed = [version]
    if version.last_part_id:
        _require_unused(db, version)
    elif not version.is_abandoned:
        raise Conflict(f"Version {number} is still being read. Cancel its job first.")
    elif not version.superseded:
        # Earlier attempts at reading the same file keep it stored, so they go too.
        doomed += db.scalars(of_dataset.filter_by(sent_as=version.sent_as, superseded=True))
    if not db.scalar(of_dataset.where(DatasetVersion.id.not_in(v.id for v in doomed)).limit(1)):
        raise Conflict(f"“{dataset.name}” has no other file. Delete the dataset instead.")
    blobs = [
        blob
        for each in doomed
        for blob in delete_rows(db, user, each, f"{each.number} of {dataset.name}: {each.filename}")
    ]
    if version.last_part_id:
        blobs += drop_unused_parts(db, dataset.id)
    db.commit()
    free_blobs(blobs)


def _require_unused(db: Session, version: DatasetVersion) -> None:
    dataset = version.dataset
    # A running job may be building on this version or restoring it. Check for jobs first, so that
    # one which ends between the checks is not missed.
    is_active = exists().where(
        DatasetVersion.dataset_id == dataset.id,
        DatasetVersion.job_id == Job.id,
        Job.state.in_(ACTIVE),
    )
    if db.scalar(select(is_active)):
        raise Conflict(f"A new version of “{dataset.name}” is still being read.")
    db.refresh(dataset, ["current"])
    if version is dataset.current:
        raise Conflict(f"Version {version.number} is in use. Restore another one first.")
    # This lock keeps a map from being added.
    db.refresh(version, with_for_update={"of": DatasetVersion})
    if n_maps := db.scalar(select(func.count()).where(Analysis.version_id == version.id)):
        raise Conflict(f"Version {version.number} has {count(n_maps, 'map')}, which must go first.")

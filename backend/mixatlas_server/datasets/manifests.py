"""The parts of which a version is made."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from mixatlas_server.database.references import batches
from mixatlas_server.datasets.models import DatasetPart, DatasetVersion
from mixatlas_server.errors import NotFound


def parts_up_to(db: Session, last_part_id: UUID) -> list[DatasetPart]:
    """Return a manifest's parts, in the order of their rows."""
    links = select(DatasetPart.id, DatasetPart.previous_id)
    chain = links.filter_by(id=last_part_id).cte(recursive=True)
    chain = chain.union_all(links.join(chain, chain.c.previous_id == DatasetPart.id))
    found = db.scalars(select(DatasetPart).join(chain, chain.c.id == DatasetPart.id))
    following = {part.previous_id: part for part in found}
    if not following:
        raise NotFound("The version has been deleted.")
    parts = [following[None]]
    while parts[-1].id in following:
        parts.append(following[parts[-1].id])
    return parts


def parts_of(db: Session, version: DatasetVersion | None) -> list[DatasetPart]:
    """Return a version's parts, or none if it has not been read."""
    return parts_up_to(db, version.last_part_id) if version and version.last_part_id else []


def drop_unused_parts(db: Session, dataset_id: UUID) -> Sequence[UUID]:
    """Delete the parts that no version holds, and return their blobs.

    The caller holds the dataset's lock, and commits.
    """
    parts = db.scalars(select(DatasetPart).filter_by(dataset_id=dataset_id))
    unused = {part.id: part for part in parts}
    for held in db.scalars(select(DatasetVersion.last_part_id).filter_by(dataset_id=dataset_id)):
        while held in unused:
            held = unused.pop(held).previous_id
    # Unlink the parts first, so that they can be deleted in any order.
    for batch in batches(list(unused)):
        db.execute(update(DatasetPart).where(DatasetPart.id.in_(batch)).values(previous_id=None))
    for batch in batches(list(unused)):
        db.execute(delete(DatasetPart).where(DatasetPart.id.in_(batch)))
    return [blob for part in unused.values() for blob in (part.file_id, part.table_id)]

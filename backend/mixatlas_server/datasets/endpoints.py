from typing import Annotated
from uuid import UUID

from fastapi import Depends, Query
from sqlalchemy import select
from sqlalchemy.orm import joinedload, selectinload

from mixatlas.data.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import rename
from mixatlas_server.blobs.files import store_bytes
from mixatlas_server.datasets import contents, discarding, service
from mixatlas_server.datasets.manifests import parts_up_to
from mixatlas_server.datasets.models import Dataset, DatasetVersion, Mode
from mixatlas_server.datasets.query import ReadQuery
from mixatlas_server.datasets.schemas import (
    CellPreview,
    ColumnKinds,
    ColumnRead,
    DatasetRead,
    ExampleRead,
    OfferedWeights,
    PartRead,
    ReadingRead,
    Reread,
    VersionAccepted,
    VersionRead,
)
from mixatlas_server.errors import NotFound
from mixatlas_server.projects.access import Destination, access, newest_first, visible
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.schemas import Rename
from mixatlas_server.web.session import Db
from mixatlas_server.web.uploads import RAW_BODY, Upload

router = Router(tags=["datasets"])
DatasetAccess = Annotated[Dataset, access(Dataset)]


def _version(
    db: Db,
    dataset: DatasetAccess,
    version: Annotated[int | None, Query(description="By default, the latest one read.")] = None,
) -> DatasetVersion:
    return service.find_version(db, dataset, version)


Version = Annotated[DatasetVersion, Depends(_version)]


def accepted(version: DatasetVersion) -> VersionAccepted:
    return VersionAccepted(id=version.dataset_id, job_id=version.job_id, version=version.number)


@router.post("/datasets", status_code=202, openapi_extra=RAW_BODY)
def upload_dataset(
    db: Db, user: CurrentUser, project: Destination, options: ReadQuery, file: Upload
) -> VersionAccepted:
    """Send a file as the raw body. A job reads it."""
    version = service.create_dataset(
        db, user, project, file.filename, file.filename, file.blob_id, options
    )
    db.commit()
    return accepted(version)


@router.get("/examples")
def list_examples(paging: Paging) -> Page[ExampleRead]:
    """Tables to try, none of which needs a download."""
    from mixatlas.examples import EXAMPLES

    items = [
        ExampleRead(name=name, title=item.title, description=item.description, target=item.target)
        for name, item in EXAMPLES.items()
    ]
    return paging.page(items[paging.slice], len(items))


@router.post("/datasets/examples/{name}", status_code=202)
def add_example(name: str, db: Db, user: CurrentUser, project: Destination) -> VersionAccepted:
    from mixatlas.examples import EXAMPLES

    if name not in EXAMPLES:
        raise NotFound(f"There is no such example. Choose from {', '.join(EXAMPLES)}.")
    example = EXAMPLES[name]
    file_id = store_bytes(db, example.make().to_csv(index=False).encode())
    version = service.create_dataset(
        db, user, project, example.title, f"{name}.csv", file_id, ReadOptions(), example.target
    )
    db.commit()
    return accepted(version)


@router.get("/datasets")
def list_datasets(
    db: Db, user: CurrentUser, paging: Paging, project_id: UUID | None = None
) -> Page[DatasetRead]:
    """The datasets of your projects, newest first."""
    query = visible(Dataset, user, project_id=project_id)
    query = query.options(joinedload(Dataset.latest), joinedload(Dataset.current))
    query = query.options(selectinload(Dataset.waiting))
    return newest_first(db, user, paging, query, DatasetRead)


@router.get("/datasets/{dataset_id}")
def get_dataset(dataset: DatasetAccess) -> DatasetRead:
    return DatasetRead.model_validate(dataset)


@router.post("/datasets/{dataset_id}/versions", status_code=202, openapi_extra=RAW_BODY)
def upload_version(
    db: Db,
    user: CurrentUser,
    dataset: DatasetAccess,
    options: ReadQuery,
    file: Upload,
    mode: Mode = "replace",
    duplicate: Annotated[
        bool, Query(description="Append the file even if the table holds it already.")
    ] = False,
) -> VersionAccepted:
    """Send the table's next file. It is read by the decisions stored for the version before."""
    version = service.add_file(
        db, user, dataset, file.filename, file.blob_id, mode, options, duplicate
    )
    db.commit()
    return accepted(version)


@router.post("/datasets/{dataset_id}/readings", status_code=202)
def reread_dataset(
    body: Reread, db: Db, user: CurrentUser, dataset: DatasetAccess
) -> VersionAccepted:
    """Answer a question, correct how the rows are read, or restore them, as a new version."""
    version = service.reread(db, user, dataset, body)
    db.commit()
    return accepted(version)


@router.get("/datasets/{dataset_id}/versions")
def list_versions(db: Db, dataset: DatasetAccess, paging: Paging) -> Page[VersionRead]:
    """The dataset's versions, newest first."""
    versions = select(DatasetVersion).filter_by(dataset_id=dataset.id)
    return paging.of(db, versions.order_by(DatasetVersion.number.desc()), VersionRead)


@router.get("/datasets/{dataset_id}/versions/{number}")
def get_version(db: Db, dataset: DatasetAccess, number: int) -> VersionRead:
    return VersionRead.model_validate(service.find_version(db, dataset, number))


@router.delete("/datasets/{dataset_id}/versions/{number}", status_code=204)
def delete_version(db: Db, user: CurrentUser, dataset: DatasetAccess, number: int) -> None:
    """Discard a version that could not be read, or delete an old one that has no maps."""
    discarding.delete_version(db, user, dataset, number)


@router.get("/datasets/{dataset_id}/parts")
def list_parts(db: Db, version: Version, paging: Paging) -> Page[PartRead]:
    """The files of which a version is made, in the order of their rows."""
    parts = parts_up_to(db, contents.require_read(version))
    return paging.page([PartRead.model_validate(part) for part in parts[paging.slice]], len(parts))


@router.delete("/datasets/{dataset_id}/parts/{part_id}", status_code=202)
def remove_part(
    db: Db, user: CurrentUser, dataset: DatasetAccess, part_id: UUID
) -> VersionAccepted:
    """Make a new version without one file's rows. Earlier versions keep them."""
    version = service.remove_part(db, user, dataset, part_id)
    db.commit()
    return accepted(version)


@router.get("/datasets/{dataset_id}/reading")
def get_reading(
    db: Db,
    version: Version,
    part: Annotated[UUID | None, Query(description="By default, the version's own file.")] = None,
) -> ReadingRead:
    """How a file was read, with the notes and hints of all, and the changes that each offers."""
    contents.require_read(version)
    return contents.reading_of(version, service.find_part(db, version, part or version.file_id))


@router.get("/datasets/{dataset_id}/columns")
def list_columns(
    version: Version,
    paging: Paging,
    search: str = "",
    kind: Kind | None = None,
    hinted: Annotated[bool, Query(description="Only the columns that have a hint.")] = False,
) -> Page[ColumnRead]:
    """Each column's kind, histogram and counts."""
    names = contents.find_columns(version, search, kind, hinted)
    return paging.page(contents.describe_columns(version, names[paging.slice]), len(names))


@router.get("/datasets/{dataset_id}/kinds")
def list_kinds(version: Version) -> ColumnKinds:
    """The name and kind of every column at once."""
    return ColumnKinds(items=contents.with_kinds(contents.kinds_of(version).items()))


@router.get("/datasets/{dataset_id}/weights")
def list_offered_weights(version: Version) -> OfferedWeights:
    """The columns that look like survey weights. An analysis keeps them off the map."""
    return OfferedWeights(offered=contents.offered_weights(version))


@router.get("/datasets/{dataset_id}/preview")
def preview_dataset(
    version: Version, paging: Paging, first_column: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> CellPreview:
    """A page of rows, fifty columns wide."""
    return contents.preview(version, paging.slice, slice(first_column, first_column + 50))


@router.patch("/datasets/{dataset_id}")
def rename_dataset(body: Rename, db: Db, user: CurrentUser, dataset: DatasetAccess) -> DatasetRead:
    rename(db, user, dataset, body)
    db.commit()
    return DatasetRead.model_validate(dataset)


@router.get("/datasets/{dataset_id}/deletion")
def preview_dataset_deletion(db: Db, dataset: DatasetAccess) -> deletion.Deletion:
    """What would be deleted with the dataset."""
    return deletion.preview(db, dataset)


@router.delete("/datasets/{dataset_id}", status_code=204)
def delete_dataset(db: Db, user: CurrentUser, dataset: DatasetAccess) -> None:
    deletion.delete(db, user, dataset, dataset.name)

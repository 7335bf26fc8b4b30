from typing import Annotated
from uuid import UUID

from fastapi import APIRouter
from sqlalchemy.orm import selectinload

from mixatlas.tables import ColumnSummary
from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import rename
from mixatlas_server.datasets import service
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.schemas import DatasetRead, ExampleRead, VersionAccepted
from mixatlas_server.errors import NotFound
from mixatlas_server.projects.access import Destination, access, visible
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.schemas import Rename
from mixatlas_server.web.session import Db
from mixatlas_server.web.uploads import RAW_BODY, Upload, store_bytes

router = APIRouter(tags=["datasets"])
DatasetAccess = Annotated[Dataset, access(Dataset)]


def _accepted(version: DatasetVersion) -> VersionAccepted:
    return VersionAccepted(id=version.dataset_id, job_id=version.job_id, version=version.number)


@router.post("/datasets", status_code=202, openapi_extra=RAW_BODY)
def upload_dataset(
    db: Db, user: CurrentUser, project: Destination, file: Upload
) -> VersionAccepted:
    """Send a file as the raw body. A job reads it."""
    version = service.create_dataset(db, user, project, file.filename, file.filename, file.blob_id)
    db.commit()
    return _accepted(version)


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
        db, user, project, example.title, f"{name}.csv", file_id, example.target
    )
    db.commit()
    return _accepted(version)


@router.get("/datasets")
def list_datasets(
    db: Db, user: CurrentUser, paging: Paging, project_id: UUID | None = None
) -> Page[DatasetRead]:
    """The datasets of your projects, newest first."""
    jobs = selectinload(Dataset.versions).joinedload(DatasetVersion.job)
    return paging.of(db, visible(Dataset, user, project_id=project_id).options(jobs), DatasetRead)


@router.get("/datasets/{dataset_id}")
def get_dataset(dataset: DatasetAccess) -> DatasetRead:
    return DatasetRead.model_validate(dataset)


@router.get("/datasets/{dataset_id}/columns")
def list_columns(dataset: DatasetAccess, paging: Paging) -> Page[ColumnSummary]:
    """The columns of the latest version."""
    table = service.load_table(dataset.latest)
    names = list(table.kinds)
    return paging.page(table.summary(names[paging.slice]), len(names))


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

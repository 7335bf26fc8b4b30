from uuid import UUID

from sqlalchemy.orm import Session

from mixatlas._core.wording import shorten
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.connections.asking import Usable, ask, patience
from mixatlas_server.connections.models import Connection
from mixatlas_server.connections.service import require_granted
from mixatlas_server.database.revisions import revise
from mixatlas_server.datasets import refreshing
from mixatlas_server.datasets.endpoints import DatasetAccess, accepted
from mixatlas_server.datasets.schemas import VersionAccepted
from mixatlas_server.errors import Conflict
from mixatlas_server.projects.access import Destination
from mixatlas_server.remote import Kind
from mixatlas_server.remote.database import Database, RemoteTable
from mixatlas_server.remote.objects import ObjectStore, RemoteObject
from mixatlas_server.remote.statements import main_table
from mixatlas_server.sources import previews
from mixatlas_server.sources.schemas import (
    Refresh,
    Source,
    SourceCreate,
    SourcePreview,
    SourceSelection,
    SourceUpdate,
)
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(tags=["sources"])


def _granted(db: Session, source: Source, project_id: UUID) -> Connection:
    kind: Kind = "database" if source.query else "objects"
    return require_granted(db, source.connection_id, project_id, kind)


@router.get("/connections/{connection_id}/tables")
async def list_tables(
    db: Db, connection: Usable, paging: Paging, search: str = ""
) -> Page[RemoteTable]:
    """The tables and views that a database connection may read."""
    tables = await ask(db, lambda: connection.open_as(Database).tables())
    found = [table for table in tables if search.casefold() in table.name.casefold()]
    return paging.page(found[paging.slice], len(found))


@router.get("/connections/{connection_id}/objects")
async def list_objects(
    db: Db, connection: Usable, paging: Paging, folder: str = "", search: str = ""
) -> Page[RemoteObject]:
    """The objects and folders in one folder of an object store."""
    objects = await ask(db, lambda: connection.open_as(ObjectStore).listing(folder))
    found = [each for each in objects if search.casefold() in each.path.casefold()]
    return paging.page(found[paging.slice], len(found))


@router.post("/connections/{connection_id}/preview")
async def preview_source(body: SourceSelection, db: Db, connection: Usable) -> SourcePreview:
    """The first 20 rows and 50 columns of a query, or of the first object if it is small."""

    def preview() -> SourcePreview:
        if body.query:
            return previews.of_query(connection.open_as(Database), body.query, patience())
        return previews.of_objects(connection.open_as(ObjectStore), body.path or "")

    return await ask(db, preview)


@router.post("/datasets/from-source", status_code=202)
def add_dataset_from_source(
    body: SourceCreate, db: Db, user: CurrentUser, project: Destination
) -> VersionAccepted:
    """Make a dataset of a query's rows, or of some objects. A job fetches them."""
    connection = _granted(db, body, project.id)
    name = body.name or shorten(body.path or main_table(body.query or "") or connection.name, 200)
    version = refreshing.create(db, user, project, name, body.origin(), body.options)
    db.commit()
    return accepted(version)


@router.put("/datasets/{dataset_id}/source", status_code=202)
def update_source(
    body: SourceUpdate, db: Db, user: CurrentUser, dataset: DatasetAccess
) -> VersionAccepted:
    """Fetch with another query or path. If that succeeds, it becomes the dataset's source."""
    if dataset.connection_id is None:
        raise Conflict(f"“{dataset.name}” is not fetched through a connection.")
    _granted(db, body, dataset.project_id)
    revise(db, dataset, body.revision)
    version = refreshing.refresh(db, user, dataset, body.origin(), replace=not body.keep_rows)
    db.commit()
    return accepted(version)


@router.post("/datasets/{dataset_id}/refresh", status_code=202)
def refresh_dataset(
    db: Db, user: CurrentUser, dataset: DatasetAccess, body: Refresh | None = None
) -> VersionAccepted:
    """Run the dataset's query again, or fetch its objects, as a new version."""
    version = refreshing.refresh(db, user, dataset, replace=bool(body and body.replace))
    db.commit()
    return accepted(version)

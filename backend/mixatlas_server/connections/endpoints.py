from typing import Annotated, Any
from uuid import UUID

from fastapi import Depends, Query
from sqlalchemy import exists, select

from mixatlas_server.accounts.auth import Admin, CurrentUser
from mixatlas_server.accounts.models import User
from mixatlas_server.connections import service
from mixatlas_server.connections.asking import Usable, ask
from mixatlas_server.connections.models import Connection, ConnectionGrant
from mixatlas_server.connections.schemas import (
    ConnectionCreate,
    ConnectionRead,
    ConnectionUpdate,
    GrantRead,
    Tested,
)
from mixatlas_server.projects.access import Destination, projects_of
from mixatlas_server.projects.models import Project
from mixatlas_server.remote import Kind
from mixatlas_server.web.paging import Page, Paging, count_rows
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(prefix="/connections", tags=["connections"])


def _managed(connection_id: UUID, db: Db, admin: Admin) -> Connection:
    return service.require_for(db, admin, connection_id, using=False)


Managed = Annotated[Connection, Depends(_managed)]


@router.get("")
def list_connections(
    db: Db,
    user: CurrentUser,
    paging: Paging,
    project_id: UUID | None = None,
    kind: Annotated[list[Kind] | None, Query()] = None,
) -> Page[ConnectionRead]:
    """The connections of your projects, by name. An admin who names no project sees all."""
    if project_id:
        query = service.granted_to(projects_of(user).filter_by(project_id=project_id))
    else:
        query = select(Connection) if user.is_admin else service.granted_to(projects_of(user))
    query = query.where(Connection.kind.in_(kind)) if kind else query
    return paging.of(db, query.order_by(Connection.name, Connection.id), ConnectionRead)


@router.post("", status_code=201)
def create_connection(
    body: ConnectionCreate, db: Db, admin: Admin, project: Destination
) -> ConnectionRead:
    """Add a connection, which one project may use until others are granted it."""
    fields = service.vetted(body.url.get_secret_value())
    connection = service.create(db, admin, project, name=body.name, **fields)
    db.commit()
    return ConnectionRead.model_validate(connection)


@router.get("/{connection_id}")
def get_connection(connection_id: UUID, db: Db, user: CurrentUser) -> ConnectionRead:
    return ConnectionRead.model_validate(service.require_for(db, user, connection_id, using=False))


@router.patch("/{connection_id}")
def update_connection(
    body: ConnectionUpdate, db: Db, admin: Admin, connection: Managed
) -> ConnectionRead:
    fields = service.vetted(body.url.get_secret_value()) if body.url else {}
    service.update(
        db, admin, connection, body.revision, name=body.name or connection.name, **fields
    )
    db.commit()
    return ConnectionRead.model_validate(connection)


@router.delete("/{connection_id}", status_code=204)
def delete_connection(db: Db, admin: Admin, connection: Managed) -> None:
    """Refused while anything uses it."""
    service.delete(db, admin, connection)
    db.commit()


@router.post("/{connection_id}/test")
async def test_connection(db: Db, connection: Usable) -> Tested:
    """Sign in to the other host. If that fails, the answer is 422 with the cause."""
    return Tested(message=await ask(db, lambda: connection.open().test()))


@router.get("/{connection_id}/grants")
def list_grants(db: Db, connection: Managed, paging: Paging) -> Page[GrantRead]:
    """Every project, and whether it may use the connection: shared ones first, by name."""
    granted = exists().where(
        ConnectionGrant.connection_id == connection.id, ConnectionGrant.project_id == Project.id
    )
    query: Any = select(
        Project.id.label("project_id"),
        Project.name,
        User.email.label("home_of"),
        granted.label("granted"),
    )
    query = query.outerjoin(User, User.id == Project.home_of)
    query = query.order_by(User.id.is_not(None), User.email, Project.name, Project.id)
    rows = db.execute(query.limit(paging.limit).offset(paging.offset))
    return paging.page([*map(GrantRead.model_validate, rows)], count_rows(db, select(Project)))


@router.put("/{connection_id}/grants/{project_id}", status_code=204)
def grant_connection(project_id: UUID, db: Db, admin: Admin, connection: Managed) -> None:
    """Let a project's editors read all that the connection can."""
    service.set_grant(db, admin, connection, project_id, True)
    db.commit()


@router.delete("/{connection_id}/grants/{project_id}", status_code=204)
def revoke_connection(project_id: UUID, db: Db, admin: Admin, connection: Managed) -> None:
    """The project keeps the rows that it has fetched, but gets no more."""
    service.set_grant(db, admin, connection, project_id, False)
    db.commit()

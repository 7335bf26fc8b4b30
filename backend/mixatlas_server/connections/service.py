"""Who may use a connection, and the changes that admins make. The caller commits."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from mixatlas._core.wording import count, listing
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.connections.models import Connection, ConnectionGrant
from mixatlas_server.database.references import references_to
from mixatlas_server.database.revisions import lock, revise
from mixatlas_server.errors import Conflict, Forbidden, NotFound
from mixatlas_server.projects.models import Membership, Project
from mixatlas_server.remote import Kind, RemoteError, open_url
from mixatlas_server.remote.deadline import call_within
from mixatlas_server.secret_key import seal

_FIRST_CONTACT_SECONDS = 5


def require_granted(
    db: Session, connection_id: UUID, project_id: UUID, kind: Kind | None = None
) -> Connection:
    """Load a connection that a project may use. A job asks again, since grants can be revoked."""
    granted = select(Connection).filter_by(id=connection_id).join(ConnectionGrant)
    connection = db.scalar(granted.where(ConnectionGrant.project_id == project_id))
    if connection is None:
        raise NotFound("This project has no such connection. An admin can grant it one.")
    if kind:
        connection.require_kind(kind)
    return connection


def require_for(db: Session, user: User, connection_id: UUID, *, using: bool) -> Connection:
    """Load a connection for an admin, or for a member of a project that has it.

    ``using`` it reaches the other host, which a viewer may not do.
    """
    held = select(Membership.role).filter_by(user_id=user.id)
    held = held.join(ConnectionGrant, ConnectionGrant.project_id == Membership.project_id)
    roles = set(db.scalars(held.where(ConnectionGrant.connection_id == connection_id)))
    connection = db.get(Connection, connection_id)
    if connection is None or not (roles or user.is_admin):
        raise NotFound("There is no such connection.")
    if using and roles == {"viewer"} and not user.is_admin:
        raise Forbidden("This needs the editor role in a project that has the connection.")
    return connection


def granted_to(projects: Select[Any]) -> Select[Any]:
    grants = select(ConnectionGrant.connection_id).where(ConnectionGrant.project_id.in_(projects))
    return select(Connection).where(Connection.id.in_(grants))


def vetted(url: str) -> dict[str, Any]:
    """Return the fields that store a URL, unless no connection may name it.

    Only a database can tell that it is Mixatlas's own, so it is asked. One that does not answer
    is accepted, since it is asked again at each use.
    """
    remote = open_url(url)
    sealed = seal(url)
    if remote.kind == "database":
        with suppress(RemoteError):
            call_within(_FIRST_CONTACT_SECONDS, remote.test)
    return {"kind": remote.kind, "address": remote.address, "sealed_url": sealed}


def create(db: Session, admin: User, project: Project, **fields: Any) -> Connection:
    connection = Connection(**fields)
    db.add(connection)
    db.flush()
    record(db, admin, f"added the connection “{connection.name}”", connection)
    db.add(ConnectionGrant(connection_id=connection.id, project_id=project.id))
    return connection


def update(db: Session, admin: User, connection: Connection, revision: int, **fields: Any) -> None:
    if fields.get("kind", connection.kind) != connection.kind:
        raise Conflict(
            "This URL is for another kind of service than the connection. Add a new one for it."
        )
    revise(db, connection, revision, **fields)
    what = "the URL" if "sealed_url" in fields else "the name"
    record(db, admin, f"changed {what} of the connection “{connection.name}”", connection)


def set_grant(
    db: Session, admin: User, connection: Connection, project_id: UUID, granted: bool
) -> None:
    _take_turn(db, connection)
    project = db.get(Project, project_id)
    if project is None:
        raise NotFound("There is no such project.")
    grant = db.get(ConnectionGrant, (connection.id, project.id))
    if granted and not grant:
        db.add(ConnectionGrant(connection_id=connection.id, project_id=project.id))
        record(db, admin, f"let the project use the connection “{connection.name}”", project)
    elif grant and not granted:
        db.delete(grant)
        record(db, admin, f"took the connection “{connection.name}” from the project", project)


def delete(db: Session, admin: User, connection: Connection) -> None:
    """Delete a connection, unless a row other than a grant refers to it."""
    _take_turn(db, connection)
    users = [
        count(n_rows, column.table.name.removesuffix("s").replace("_", " "))
        for column in references_to(Connection)
        if not any(key.ondelete for key in column.foreign_keys)
        and (n_rows := db.scalar(select(func.count()).where(column == connection.id)))
    ]
    if users:
        raise Conflict(
            f"“{connection.name}” is used by {listing(users)}, which must go or move first. "
            "To cut a project off at once, revoke its grant."
        )
    record(db, admin, f"deleted the connection “{connection.name}”", connection)
    db.delete(connection)


def _take_turn(db: Session, connection: Connection) -> None:
    if not lock(db, Connection, connection.id):
        raise NotFound("The connection has been deleted.")

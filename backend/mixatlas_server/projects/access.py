"""Who may do what. Every row that belongs to a project is reached through this module."""

from functools import cache
from typing import Annotated, Any, TypeVar, cast, get_args
from uuid import UUID

from fastapi import Depends, Path, Query, Request
from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session, aliased

from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.accounts.models import User
from mixatlas_server.errors import Forbidden, NotFound
from mixatlas_server.projects.models import InProject, Membership, Project, Role
from mixatlas_server.web.paging import Item, Page, Window, count_rows
from mixatlas_server.web.session import READING_METHODS, Db

Row = TypeVar("Row", bound=InProject | Project)

_ROLES: tuple[Role, ...] = get_args(Role)
_QUICKLY_SORTED = 2000


def require(db: Session, user: User, model: type[Row], row_id: UUID, role: Role) -> Row:
    """Load a row in whose project ``user`` has at least ``role``; for an id in a body or query."""
    query = _with_role(cast(type, model))
    found = db.execute(query, {"row": row_id, "user": user.id}).unique().first()
    if found is None:
        raise NotFound(f"There is no such {model.noun()}.")
    row, held = found
    if _ROLES.index(held) < _ROLES.index(role):
        raise Forbidden(f"This needs the {role} role; yours in this project is {held}.")
    db.info.setdefault("required", []).append((model, row_id))
    return row


def refuse_if_deleted(db: Session) -> None:
    """Raise NotFound if a row that ``require`` loaded in this session has been deleted since."""
    db.rollback()
    for model, row_id in db.info.get("required", ()):
        if db.scalar(select(model.id).filter_by(id=row_id)) is None:
            raise NotFound(f"The {model.noun()} has just been deleted.")


@cache
def _with_role(model: Any) -> Select[Any, Role]:
    """Select a row with a member's role. Cached, since building it is slower than running it."""
    return (
        select(model, Membership.role)
        .join(Membership, Membership.project_id == model.project_id)
        .where(model.id == bindparam("row"), Membership.user_id == bindparam("user"))
    )


def access(model: type[Row], role: Role | None = None) -> Any:
    """Make the dependency that loads the row named in the path, as by ``{dataset_id}``.

    Reading needs a viewer and any other method an editor, unless ``role`` says otherwise.
    """
    parameter = Path(alias=f"{model.noun().replace(' ', '_')}_id")

    def load(
        row_id: Annotated[UUID, parameter], request: Request, db: Db, user: CurrentUser
    ) -> Row:
        usual: Role = "viewer" if request.method in READING_METHODS else "editor"
        return require(db, user, model, row_id, role or usual)

    return Depends(load)


def projects_of(user: User) -> Select[Any]:
    return select(Membership.project_id).filter_by(user_id=user.id)


def visible(model: type[InProject], user: User, **filters: Any) -> Select[Any]:
    """Select the rows of the user's projects. A filter that is None is ignored."""
    return (
        select(model)
        .where(model.project_id.in_(projects_of(user)))
        .filter_by(**{name: value for name, value in filters.items() if value is not None})
    )


def newest_first(
    db: Session, user: User, paging: Window, query: Select[Any], schema: type[Item]
) -> Page[Item]:
    """Return a page of the rows that ``query`` selects from the user's projects."""
    model = query.column_descriptions[0]["entity"]
    total = count_rows(db, query)
    query = query.order_by(model.created_at.desc(), model.id.desc())
    if total > _QUICKLY_SORTED:
        # An index orders the rows of one project, but a page of several projects would sort them
        # all. None of the newest n rows is older than any one project's nth, so filter out older
        # rows first.
        member = aliased(Membership)
        own = query.with_only_columns(model.created_at).where(model.project_id == member.project_id)
        nth = own.offset(paging.offset + paging.limit - 1).limit(1).correlate(member)
        oldest = select(func.max(nth.scalar_subquery())).where(member.user_id == user.id)
        if since := db.scalar(oldest):
            query = query.where(model.created_at >= since)
    return paging.of(db, query, schema, total)


def _destination(
    db: Db,
    user: CurrentUser,
    project_id: Annotated[UUID | None, Query(description="Your own project if left out.")] = None,
) -> Project:
    if project_id:
        return require(db, user, Project, project_id, "editor")
    return db.scalars(select(Project).filter_by(home_of=user.id)).one()


Destination = Annotated[Project, Depends(_destination)]
"""The project in which a request makes something new."""

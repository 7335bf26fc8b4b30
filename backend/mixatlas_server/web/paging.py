"""Lists come a page at a time."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

Item = TypeVar("Item", bound=BaseModel)


class Page(BaseModel, Generic[Item]):  # A Record's attribute docstrings do not work in a generic.
    items: list[Item]
    total: int = Field(description="How many items the whole list has.")
    limit: int
    offset: int


@dataclass(frozen=True)
class Window:
    """The part of a list that a request asks for."""

    limit: int
    offset: int

    @property
    def slice(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def page(self, items: list[Item], total: int) -> Page[Item]:
        """Wrap the items of this window."""
        return Page(items=items, total=total, limit=self.limit, offset=self.offset)

    def of(self, db: Session, query: Select[Any], schema: type[Item]) -> Page[Item]:
        """Run an ordered query for this window, and read each row as ``schema``."""
        total = db.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
        rows = db.scalars(query.limit(self.limit).offset(self.offset))
        return self.page([schema.model_validate(row) for row in rows], total or 0)


async def _window(
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]

"""Lists come a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import Select, func
from sqlalchemy.orm import Session

Entry = TypeVar("Entry")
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

    def cut(self, everything: Sequence[Entry], describe: Callable[[Entry], Item]) -> Page[Item]:
        """Describe the entries of a list in memory that fall in this window."""
        return self.page([describe(entry) for entry in everything[self.slice]], len(everything))

    def of(
        self, db: Session, query: Select[Any], schema: type[Item], total: int | None = None
    ) -> Page[Item]:
        """Run an ordered query for this window, and read each row as ``schema``."""
        rows = db.scalars(query.limit(self.limit).offset(self.offset))
        items = [schema.model_validate(row) for row in rows]
        return self.page(items, count_rows(db, query) if total is None else total)


def count_rows(db: Session, query: Select[Any]) -> int:
    counting = query.with_only_columns(func.count(), maintain_column_froms=True)
    return db.scalar(counting.order_by(None)) or 0


async def _window(
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]

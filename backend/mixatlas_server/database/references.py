"""Which rows refer to which, as the foreign keys say, so that a new table needs no code here."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from sqlalchemy import Column, ColumnElement, and_, exists

from mixatlas_server.database.columns import Entity
from mixatlas_server.database.models import metadata

_BATCH = 500


def references_to(model: type[Entity]) -> list[Column[Any]]:
    """Return every column that is a foreign key to ``model``."""
    keys = (key for table in metadata.tables.values() for key in table.foreign_keys)
    return [key.parent for key in keys if key.column.table is model.__table__]


def is_unreferenced(model: type[Entity]) -> ColumnElement[bool]:
    return and_(*(~exists().where(column == model.id) for column in references_to(model)))


def batches(ids: Sequence[UUID]) -> Iterator[Sequence[UUID]]:
    """Cut ``ids`` into parts that one statement can name."""
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))

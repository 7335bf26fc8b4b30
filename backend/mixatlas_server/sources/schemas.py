from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, StringConstraints, model_validator

from mixatlas._core.records import Record
from mixatlas.options.reading import ReadOptions
from mixatlas_server.datasets.origins import ObjectsOrigin, QueryOrigin
from mixatlas_server.datasets.schemas import CellPreview
from mixatlas_server.web.schemas import Name, Revision

Text = Annotated[str, StringConstraints(min_length=1, max_length=100_000)]


class SourceSelection(Record):
    """What to read through a connection."""

    query: Text | None = Field(None, examples=["SELECT * FROM customers"])
    """One SELECT, for a database."""
    path: Text | None = None
    """For an object store: an object, a folder, or a pattern such as `sales/*.parquet`."""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.query is None) == (self.path is None):
            raise ValueError("Give a query for a database, or a path for an object store")
        return self


class Source(SourceSelection):
    connection_id: UUID
    watermark: Text | None = None
    """A column of the query that only grows. A refresh then appends the rows past it."""
    only_new: bool = False
    """Whether a refresh appends the objects of new names, and leaves the others as they were."""

    @model_validator(mode="after")
    def _appends_in_its_own_way(self) -> Self:
        if (self.path and self.watermark) or (self.query and self.only_new):
            raise ValueError("Set watermark only with a query, and only_new only with a path")
        return self

    def origin(self) -> QueryOrigin | ObjectsOrigin:
        if self.query:
            return QueryOrigin(**self.model_dump(include={"connection_id", "query", "watermark"}))
        return ObjectsOrigin(**self.model_dump(include={"connection_id", "path", "only_new"}))


class SourceCreate(Source):
    name: Name | None = None
    """By default the path, or the query's first table, or else the connection's name."""
    options: ReadOptions = ReadOptions()
    """How to read what arrives, as for an upload."""


class SourceUpdate(Source):
    revision: Revision
    keep_rows: bool = False
    """Keep the rows that were fetched and append to them. It needs `watermark` or `only_new`."""

    @model_validator(mode="after")
    def _can_append(self) -> Self:
        if self.keep_rows and not (self.watermark or self.only_new):
            raise ValueError("To keep the fetched rows, set watermark or only_new to tell new ones")
        return self


class Refresh(Record):
    replace: bool = False
    """Fetch all rows again, even though the dataset usually appends."""


class SourcePreview(CellPreview):
    watermarks: list[str]
    """The columns whose type suits a watermark."""
    objects: int | None
    """How many objects the path names. The rows are those of the first."""

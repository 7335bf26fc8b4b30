"""What Mixatlas runs to get a dataset's rows, if they are not uploaded."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from mixatlas._core.records import Record


class QueryOrigin(Record):
    kind: Literal["query"] = "query"
    connection_id: UUID
    query: str
    watermark: str | None = None
    """A column that only grows. A refresh then appends the rows past its highest value."""


class ObjectsOrigin(Record):
    kind: Literal["objects"] = "objects"
    connection_id: UUID
    path: str
    """An object, a folder, or a pattern such as `sales/*.parquet`. Each object is a part."""
    only_new: bool = False
    """Whether a refresh appends the objects of new names, and leaves the others as they were."""


Origin = Annotated[QueryOrigin | ObjectsOrigin, Field(discriminator="kind")]

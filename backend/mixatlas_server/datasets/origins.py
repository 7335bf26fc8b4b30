"""What Mixatlas runs to get a dataset's rows, if they are not uploaded."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.preparing.steps import Step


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


class PreparedOrigin(Record):
    kind: Literal["prepared"] = "prepared"
    inputs: dict[str, UUID]
    """Datasets of the same project, by the name that each has in the SQL or the steps."""
    sql: str | None = None
    steps: list[Step] | None = None
    """If there is no SQL, what is done to the first input."""


Origin = Annotated[QueryOrigin | ObjectsOrigin | PreparedOrigin, Field(discriminator="kind")]

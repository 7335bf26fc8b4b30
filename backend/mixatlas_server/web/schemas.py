"""The base of requests and responses."""

from typing import Annotated

from pydantic import ConfigDict, Field, StringConstraints

from mixatlas._core.records import Record

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Revision = Annotated[
    int, Field(description="The revision that you edited. If it is stale, the answer is 409.")
]


class Schema(Record):
    """A Record that can also be read from a row's attributes."""

    model_config = ConfigDict(from_attributes=True)


class Rename(Record):
    name: Name
    revision: Revision

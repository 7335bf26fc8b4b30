from datetime import datetime
from uuid import UUID

from mixatlas.records import Record
from mixatlas_server.jobs.schemas import Accepted, JobRead
from mixatlas_server.web.schemas import Schema


class VersionAccepted(Accepted):
    version: int


class VersionRead(Schema):
    id: UUID
    number: int
    filename: str
    created_at: datetime
    job: JobRead
    """The job that reads the file. The counts below are known once it has succeeded."""
    n_rows: int | None
    n_columns: int | None
    target: str | None
    """The class column, if the file declares one."""
    notes: list[str]


class DatasetRead(Schema):
    id: UUID
    project_id: UUID
    name: str
    revision: int
    created_at: datetime
    latest: VersionRead


class ExampleRead(Record):
    name: str
    title: str
    description: str
    target: str

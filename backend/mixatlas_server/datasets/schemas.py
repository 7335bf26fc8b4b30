from datetime import datetime
from uuid import UUID

from mixatlas.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.records import Record
from mixatlas.tables import Change, ColumnSummary, Finding
from mixatlas_server.datasets.models import Mode
from mixatlas_server.jobs.schemas import Accepted, JobRead
from mixatlas_server.web.schemas import Schema


class VersionAccepted(Accepted):
    version: int


class VersionRead(Schema):
    id: UUID
    number: int
    filename: str
    mode: Mode
    """Whether the file's rows stand alone, or follow those of the version before."""
    rereads: int | None
    """The version whose file this one reads in another way, if it was not uploaded itself."""
    options: ReadOptions
    """The reading options that were set."""
    created_at: datetime
    job: JobRead
    """The job that reads the file. The counts below are known once it has succeeded."""
    n_rows: int | None
    n_columns: int | None
    target: str | None
    """The class column, if the file declares one."""
    notes: list[str]
    changes: list[str]
    """How its columns differ from those of the version before."""
    choices: list[Change]
    """If the file was ambiguous, the options that settle it. Send one to `/readings`."""


class DatasetRead(Schema):
    id: UUID
    project_id: UUID
    name: str
    revision: int
    created_at: datetime
    latest: VersionRead
    current: VersionRead | None
    """The latest version that has been read."""


class Reread(Record):
    options: ReadOptions = ReadOptions()
    """The options to change. The others stay, and null leaves one to be worked out again."""
    version: int | None = None
    """The version whose file and options to start from; by default the latest."""
    afresh: bool = False
    """Forget the options that were set, and the decisions of earlier versions."""


class ReadingRead(Record):
    """How a version was read."""

    settled: ReadOptions
    """The settings of the file as a whole, whether they were set or worked out."""
    sheets: list[str]
    findings: list[Finding]
    kinds: dict[Kind, int]
    """How many columns are of each kind."""


class ColumnKind(Record):
    name: str
    kind: Kind


class ColumnKinds(Record):
    items: list[ColumnKind]


class ColumnRead(ColumnSummary):
    markers: list[str]
    """The values that are read as missing. Among numbers and dates, so are words such as n/a."""
    values: list[str] | None
    """The categories in their order, unless there are more than 50."""
    findings: list[Finding]


class Preview(Record):
    """Some of a table's cells as text, with null for missing."""

    columns: list[ColumnKind]
    rows: list[list[str | None]]


class ExampleRead(Record):
    name: str
    title: str
    description: str
    target: str

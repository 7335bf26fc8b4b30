from datetime import datetime
from uuid import UUID

from pydantic import Field

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.options.reading import ReadOptions
from mixatlas.tables import Change, ColumnSummary, Finding
from mixatlas_server.datasets.models import Action, Mode
from mixatlas_server.datasets.origins import Origin
from mixatlas_server.jobs.schemas import Accepted, JobRead
from mixatlas_server.web.schemas import Schema


class VersionAccepted(Accepted):
    version: int


class VersionRead(Schema):
    id: UUID
    number: int
    action: Action
    """What made it: a file that replaces the rows or is appended, a correction of how they are
    read, the removal of a file, the restoring of an earlier version, or a refresh."""
    filename: str
    mode: Mode
    """Whether the file's rows stand alone, or follow those of other files."""
    origin: Origin | None
    """What was run to get its rows, or what a refresh that has not succeeded was to try."""
    rereads: int | None
    """The version that this one answers, corrects or restores."""
    options: ReadOptions
    """The reading options that were set: the dataset's, and those of its file."""
    created_at: datetime
    job: JobRead
    """The job that reads the file. The counts below are known once it has succeeded."""
    n_rows: int | None
    n_columns: int | None
    target: str | None
    """The class column, if the file declares one."""
    notes: list[str]
    changes: list[str]
    """How its rows and columns differ from those of the version before."""
    question: str | None
    """If the file was ambiguous, in what way."""
    choices: list[Change]
    """The options that settle that. Send one to `/readings`, with this version's number."""
    sheets: list[str]
    """If the file could not be read, its sheets or the files in its archive."""
    superseded: bool
    """Whether it could not be read, and a later version has taken its place."""


class PartRead(Schema):
    """One of the files of which a version is made."""

    id: UUID = Field(validation_alias="file_id")
    filename: str
    n_rows: int
    options: ReadOptions
    """The reading options that were set for this file alone."""


class DatasetRead(Schema):
    id: UUID
    project_id: UUID
    name: str
    revision: int
    created_at: datetime
    origin: Origin | None
    """What a refresh runs, or null if the rows are uploaded."""
    latest: VersionRead
    current: VersionRead | None
    """The latest version that has been read."""
    waiting: list[VersionRead]
    """The files that are still being read, or wait to be answered, retried or discarded."""


class Reread(Record):
    options: ReadOptions = ReadOptions()
    """The options to change. The others stay, and null leaves one to be worked out again."""
    version: int | None = None
    """The version whose file is meant; by default the one that is answered, or the latest.

    The change is made to the newest rows. With nothing to change, the version is restored.
    """
    part: UUID | None = None
    """The file that is meant, in place of a version."""
    afresh: bool = False
    """Forget the options that were set, and the decisions of earlier versions."""


class FindingRead(Finding):
    part: UUID | None
    """The file in which it was found, if in one only. Send it to `/readings` with a change."""


class ReadingRead(Record):
    """How a version was read."""

    settled: ReadOptions
    """The settings of one file as a whole, whether they were set or worked out."""
    sheets: list[str]
    findings: list[FindingRead]
    """The findings about all the version's files."""
    kinds: dict[Kind, int]
    """How many columns are of each kind."""


class OfferedWeights(Record):
    offered: list[str]
    """The columns that are plainly survey weights. Send one as an analysis's `row_weights`."""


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
    separator: str
    """What separates the options of a multiple choice, or "" in any other column."""
    findings: list[Finding]


class CellPreview(Record):
    """Some of a table's cells as text, with null for missing."""

    columns: list[ColumnKind]
    rows: list[list[str | None]]


class ExampleRead(Record):
    name: str
    title: str
    description: str
    target: str

from typing import Annotated, Self
from uuid import UUID

from pydantic import Field, model_validator

from mixatlas._core.records import Record
from mixatlas.preparing.steps import Step
from mixatlas.tables import Finding
from mixatlas_server.datasets.origins import PreparedOrigin
from mixatlas_server.datasets.schemas import CellPreview, ColumnKind
from mixatlas_server.jobs.schemas import JobRead
from mixatlas_server.web.schemas import Name, Revision, Schema


class Preparation(Record):
    """Some datasets of one project, and either `sql` or `steps`."""

    inputs: dict[Annotated[str, Field(min_length=1, max_length=100)], UUID] = Field(
        min_length=1, max_length=50
    )
    """By the name that each has in the SQL or the steps."""
    sql: str | None = Field(None, max_length=1_000_000)
    """One SELECT, in DuckDB's dialect."""
    steps: list[Step] | None = Field(None, max_length=50)
    """What to do to the first input, in order."""

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if self.sql is not None and self.steps is not None:
            raise ValueError("give sql or steps, but not both")
        return self

    def origin(self) -> PreparedOrigin:
        return PreparedOrigin(inputs=self.inputs, sql=self.sql, steps=self.steps)


class PreparedCreate(Preparation):
    name: Name | None = None


class PreparedUpdate(Preparation):
    revision: Revision


class LinkedDataset(Schema):
    id: UUID
    name: str


class InputRead(LinkedDataset):
    alias: str
    version: int | None
    """The number of its version that was read."""


class PreparationRead(Record):
    """What a version was prepared from, and what is prepared from its dataset."""

    inputs: list[InputRead]
    """Empty unless the dataset is a prepared one."""
    sql: str | None
    findings: list[Finding]
    """What its steps matched and left out."""
    used_by: list[LinkedDataset]


class StepColumn(ColumnKind):
    values: list[str]
    """Its categories, or the first thousand."""


class StepFault(Record):
    step: int
    """Counted from 1."""
    message: str


class ScriptRead(Record):
    """Steps as SQL, as far as they fit their inputs."""

    sql: str
    columns: list[list[StepColumn]]
    """The columns that the first step meets, and those that each step leaves."""
    fault: StepFault | None


class OfferedSteps(Record):
    steps: list[Step]
    """Empty unless the rows look like purchases."""


class PreviewResult(CellPreview):
    """The first 20 rows and 50 columns of a result, and its whole size."""

    n_rows: int
    n_columns: int
    findings: list[Finding]


class PreviewRead(Schema):
    id: UUID
    job: JobRead
    result: PreviewResult | None
    error: str | None
    """Why the preparation gives no table. Its job succeeds either way."""

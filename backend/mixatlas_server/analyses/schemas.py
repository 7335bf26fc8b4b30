from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import AliasPath, Field

from mixatlas._core.records import Record
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.analysis.scorecard import Metric
from mixatlas.comparison import ComparedMetric
from mixatlas.hierarchy import Hierarchy
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.selection import SelectionReport
from mixatlas.som import Quality
from mixatlas_server.jobs.schemas import Accepted, JobRead
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.schemas import Name, Schema


class AnalysisCreate(AnalysisOptions):
    dataset_id: UUID
    version: int | None = Field(None, ge=1, lt=2**31)
    """The dataset's version; by default the latest that has not failed."""
    name: Name | None = None
    start_from: UUID | None = None
    """An earlier analysis, whose orientation the new map keeps."""
    keep_tree: bool = False
    """Also take over the decision tree of `start_from`."""

    @property
    def options(self) -> AnalysisOptions:
        return AnalysisOptions(
            **{name: self.__dict__[name] for name in AnalysisOptions.model_fields}
        )


class AnalysisSummary(Schema):
    id: UUID
    project_id: UUID
    name: str
    revision: int
    created_at: datetime
    dataset_id: UUID
    dataset_name: str = Field(validation_alias=AliasPath("dataset", "name"))
    version: int = Field(validation_alias=AliasPath("version", "number"))
    n_rows: int = Field(validation_alias=AliasPath("version", "n_rows"))
    target: str | None = Field(validation_alias=AliasPath("options", "target"))
    job: JobRead
    """The job that makes the map. The fields below are filled once it has succeeded."""
    columns: list[str]
    """The columns on the map."""
    n_units: int | None
    quality: Quality | None
    evaluation_job: JobRead | None
    """With a target, this job follows the map and fills `evaluation`."""
    evaluation: Evaluation | None


class AnalysisRead(AnalysisSummary):
    options: AnalysisOptions
    notes: list[str] = Field(default_factory=list)
    """What was decided on the user's behalf."""
    metrics: list[Metric] = Field(default_factory=list)
    positive: str | None = None
    """The class of interest, whether chosen or guessed. None unless the target has classes."""
    classes: list[str] = Field(default_factory=list)
    """The classes from which `PUT /analyses/{id}/positive` can choose."""
    segments_revision: int = 0
    """The latest revision of the segments."""
    request: dict[str, Any] = Field(default_factory=dict)
    """The body of the `POST /analyses` that reproduces this analysis.

    It is empty for a schedule's candidate, which no request makes.
    """


class SelectionView(Record):
    report: SelectionReport | None
    """None where the columns were given."""
    figures: dict[str, Figure]
    """Those that apply of votes, preferences, accuracy_curve, comparison and frequencies."""


class HierarchyView(Record):
    hierarchy: Hierarchy
    groups: list[list[str]]
    """Rows of value, group, supergroup. Edit them and send them back in `hierarchies`.

    An expert's groups keep their names.
    """
    dendrogram: Figure


class MethodAnalyses(Accepted):
    """`id` and `job_id` are those of the last to be queued."""

    items: list[Accepted]
    """One analysis for each method. Pass their ids to `GET /comparison`."""


class Comparison(Record):
    analyses: list[AnalysisSummary]
    missing: list[UUID]
    """The ids that were asked for and name no analysis, such as those of deleted ones."""
    metrics: list[ComparedMetric]
    """Empty while a map is being made. One that failed or was cancelled has null for each."""

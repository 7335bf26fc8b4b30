"""The segments side by side: the table, its markers, and survival."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Response

from mixatlas.figures import marker_figure, survival_figure
from mixatlas.reports.export.delimited import csv_chunks
from mixatlas.segments import Explorer
from mixatlas.segments.crosstab import ColumnOrder, Crosstab, crosstab_of
from mixatlas.segments.events import SurvivalColumns, survival_columns
from mixatlas.segments.markers import Markers, markers_of
from mixatlas.segments.survival import Survival, survival_of
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.explorer.answers import Answer
from mixatlas_server.explorer.endpoints import ColumnSearch
from mixatlas_server.explorer.parameters import Explored
from mixatlas_server.web.downloads import CSV, Bom, csv_download, gives
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.paging import Paging
from mixatlas_server.web.routes import Router

router = Router(prefix="/analyses/{analysis_id}", tags=["explorer"])

Marked = Annotated[int | None, Query(description="The id of the segment whose markers to rank.")]


@dataclass(frozen=True)
class _Outcome:
    time: Annotated[str, Query(description="A column of how long each row was followed.")]
    event: Annotated[str, Query(description="A column that says whether the event happened.")]
    value: Annotated[str | None, Query(description="Its value for an event, if not plain.")] = None

    def of(self, explorer: Explorer) -> Survival:
        return survival_of(explorer, self.time, self.event, self.value)


Outcome = Annotated[_Outcome, Depends()]


@router.get("/crosstab", response_model=Crosstab)
def get_crosstab(
    answer: Answer,
    paging: Paging,
    search: ColumnSearch = "",
    order: ColumnOrder = "table",
    values: Annotated[int, Query(ge=1, le=501, description="The most lines for a column.")] = 12,
) -> Response:
    """Each column's mean or shares in every segment. `limit` and `offset` count columns."""
    window = paging.offset, paging.limit
    return answer(lambda explorer: crosstab_of(explorer, search, order, *window, values))


@router.get("/crosstab.csv", **gives(CSV))
def download_crosstab(analysis: AnalysisAccess, explorer: Explored, bom: Bom = False) -> Response:
    """The whole table, with one row for each column, value and segment."""
    chunks = csv_chunks(explorer.crosstab(details=True))
    return csv_download(chunks, analysis.dataset.name, "crosstab.csv", bom)


@router.get("/markers", response_model=Markers)
def list_markers(
    answer: Answer, paging: Paging, segment: Marked = None, search: ColumnSearch = ""
) -> Response:
    """The columns by their adjusted p-value, each for the segment in which it runs highest."""
    window = paging.offset, paging.limit
    return answer(lambda explorer: markers_of(explorer, segment, search, *window))


@router.get("/markers/figure", response_model=Figure)
def get_markers_figure(
    answer: Answer, segment: Marked = None, search: ColumnSearch = ""
) -> Response:
    """A heatmap of the best markers."""
    return answer(lambda explorer: marker_figure(explorer, segment, search))


@router.get("/survival/columns", response_model=SurvivalColumns)
def list_survival_columns(answer: Answer) -> Response:
    """The columns that could be a time or an event."""
    return answer(survival_columns)


@router.get("/survival", response_model=Survival)
def get_survival(answer: Answer, outcome: Outcome) -> Response:
    """Each segment's Kaplan-Meier curve, and the log-rank test."""
    return answer(outcome.of)


@router.get("/survival/figure", response_model=Figure)
def get_survival_figure(answer: Answer, outcome: Outcome) -> Response:
    """The same curves, drawn."""
    return answer(lambda explorer: survival_figure(outcome.of(explorer)))


@router.get("/survival.csv", **gives(CSV))
def download_survival(
    analysis: AnalysisAccess, explorer: Explored, outcome: Outcome, bom: Bom = False
) -> Response:
    """The same curves, with one row a step."""
    chunks = csv_chunks(outcome.of(explorer).frame())
    return csv_download(chunks, analysis.dataset.name, "survival.csv", bom)

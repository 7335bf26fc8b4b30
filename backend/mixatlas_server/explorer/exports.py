"""An analysis as files: its rows, its report, slides and workbook, and its model."""

import io
from typing import Annotated, Any

from fastapi import Depends, Query, Response

from mixatlas.insights.rows import Order
from mixatlas.reports.export.workbook import check_fits
from mixatlas.scoring.model import Model
from mixatlas.segments import Explorer
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.datasets.contents import kinds_of
from mixatlas_server.explorer import recipes, trees
from mixatlas_server.explorer.models import TreeRevision
from mixatlas_server.explorer.parameters import Choice, CutQuery, Explored, RowChoice
from mixatlas_server.exports.recipes import Recipe
from mixatlas_server.exports.service import Export, cells_of, scored_cells_of
from mixatlas_server.web.downloads import (
    CSV,
    HTML,
    PPTX,
    XLSX,
    ZIP,
    Bom,
    OpenFile,
    attachment,
    csv_download,
    file_download,
    gives,
)
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.turns import file_turns

router = Router(prefix="/analyses/{analysis_id}", tags=["explorer"])

# The report runs inline scripts, so it gets an origin of its own and no network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)


def _view(db: Db, analysis: AnalysisAccess, cut: CutQuery) -> recipes.View:
    view = recipes.View.of(db, analysis, cut)
    view.explorer(db, analysis)  # Refuses at once what a job would refuse later.
    return view


Viewed = Annotated[recipes.View, Depends(_view)]


@router.get("/rows.csv", **gives(CSV, by_job=True))
@file_turns
def download_rows_csv(
    db: Db,
    analysis: AnalysisAccess,
    view: Viewed,
    export: Export,
    choice: RowChoice,
    order: Order = "table",
    bom: Bom = False,
) -> Response:
    """Every input row, or those chosen, plus unit, segment, segment_name and anomaly."""
    recipe = recipes.RowsFile(view=view, choice=choice, order=order, format="csv")
    file, name = _rows_file(export, analysis, view.explorer(db, analysis), recipe)
    return csv_download(file.chunks, name, "rows.csv", bom)


@router.get("/rows.xlsx", **gives(XLSX, by_job=True))
@file_turns
def download_rows_xlsx(
    db: Db,
    analysis: AnalysisAccess,
    view: Viewed,
    export: Export,
    choice: RowChoice,
    order: Order = "table",
) -> Response:
    """The same as a workbook, which keeps identifiers exactly as they were typed."""
    recipe = recipes.RowsFile(view=view, choice=choice, order=order, format="xlsx")
    file, name = _rows_file(export, analysis, view.explorer(db, analysis), recipe)
    return file_download(file, XLSX, attachment(name, "rows.xlsx"))


@router.get("/report.html", **gives(HTML, by_job=True))
@file_turns
def get_report(
    db: Db,
    analysis: AnalysisAccess,
    view: Viewed,
    export: Export,
    download: Annotated[bool, Query(description="Save the file instead of showing it.")] = False,
    identifiers: Annotated[
        bool, Query(description="Name the quoted rows by their identifier, not their number.")
    ] = False,
) -> Response:
    """One file that opens offline and explains the analysis."""
    headers = attachment(
        analysis.dataset.name, "report.html", "attachment" if download else "inline"
    )
    headers["Content-Security-Policy"] = _REPORT_POLICY
    tree = TreeRevision.latest_number(db, analysis.id)
    recipe = recipes.Report(**_about(analysis, view), tree_revision=tree, identifiers=identifiers)
    return file_download(_file(export, analysis, recipe, "report"), HTML, headers)


@router.get("/report.pptx", **gives(PPTX, by_job=True))
@file_turns
def download_slides(analysis: AnalysisAccess, view: Viewed, export: Export) -> Response:
    """Slides with editable charts: the answer, the map, the table, the pockets, each segment."""
    file = _file(export, analysis, recipes.Slides(**_about(analysis, view)), "slides")
    return file_download(file, PPTX, attachment(analysis.dataset.name, "report.pptx"))


@router.get("/report.xlsx", **gives(XLSX, by_job=True))
@file_turns
def download_workbook(
    analysis: AnalysisAccess,
    view: Viewed,
    export: Export,
    rows: Annotated[bool, Query(description="Add the rows, if a sheet can hold them.")] = True,
) -> Response:
    """A workbook of the summary, the table, the pockets and the rows."""
    recipe = recipes.Workbook(**_about(analysis, view), rows=rows)
    file = _file(export, analysis, recipe, "workbook", has_rows=rows)
    return file_download(file, XLSX, attachment(analysis.dataset.name, "report.xlsx"))


@router.get("/model", **gives(ZIP))
def download_model(db: Db, analysis: AnalysisAccess, explorer: Explored) -> Response:
    """The file for `mixatlas.Model.load`. It holds no rows."""
    file = io.BytesIO()
    Model.of(explorer, trees.saved(db, analysis).tree).save(file)
    return Response(
        file.getvalue(),
        media_type=ZIP,
        headers=attachment(analysis.dataset.name, "model.mixatlas"),
    )


def _file(
    export: Export, analysis: Analysis, recipe: Recipe, noun: str, *, has_rows: bool = False
) -> OpenFile:
    title = f"Write the {noun} of {analysis.dataset.name}"
    cells = scored_cells_of(analysis.version, analysis) if has_rows else cells_of(analysis.version)
    return export(analysis, recipe, title=title, cells=cells)


def _rows_file(
    export: Export, analysis: Analysis, explorer: Explorer, recipe: recipes.RowsFile
) -> tuple[OpenFile, list[str]]:
    """Return the file and its name. What can be refused without the rows needs no job."""
    choice = recipe.choice
    n_rows = int(explorer.hits[choice.unit_mask(explorer)].sum())
    is_counted = not choice.search and choice.pocket is None
    if recipe.format == "xlsx" and is_counted:
        check_fits(n_rows, len(kinds_of(analysis.version)))
    name = _rows_name(analysis, explorer, choice, recipe.order)
    return _file(export, analysis, recipe, "rows", has_rows=True), name


def _rows_name(analysis: Analysis, explorer: Explorer, choice: Choice, order: Order) -> list[str]:
    """Say which rows a file holds, so that a part is not mistaken for the whole table."""
    parts = [analysis.dataset.name]
    if choice.segment is not None:
        segment = explorer.segmentation.segment(choice.segment)
        parts.append(f"segment {segment.id} {segment.name if segment.renamed else ''}")
    if choice.pocket is not None:
        parts.append(f"pocket {choice.pocket}")
    if choice.units is not None or choice.search:
        parts.append("selected")
    return parts if order == "table" else [*parts, order]


def _about(analysis: Analysis, view: recipes.View) -> dict[str, Any]:
    """Return what the recipes of the report, the slides and the workbook have in common."""
    prefix = f"{analysis.dataset.name}: "
    # A retrained map's name already begins with the dataset's.
    title = prefix + analysis.name.removeprefix(prefix)
    return {"view": view, "title": title, "evaluated": analysis.evaluation is not None}

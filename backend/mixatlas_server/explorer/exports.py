"""An analysis as files: its rows, its report, slides and workbook, and its model."""

import io
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import Query
from fastapi.responses import HTMLResponse, Response, StreamingResponse

from mixatlas.reports import report_html, write_slides, write_workbook
from mixatlas.reports.export import rows_frame, write_rows_xlsx
from mixatlas.reports.export.delimited import csv_chunks
from mixatlas.scoring.model import Model
from mixatlas.segments import Explorer
from mixatlas.segments.rows import Order, in_order
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import evaluation_of
from mixatlas_server.explorer.parameters import Choice, Explored, RowChoice
from mixatlas_server.mining import service as trees
from mixatlas_server.web.downloads import CSV, PPTX, XLSX, ZIP, Bom, attachment, csv_download, gives
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(prefix="/analyses/{analysis_id}", tags=["explorer"])

# The report runs inline scripts, so it gets an origin of its own and no network.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data: blob:"
)


@router.get("/rows.csv", **gives(CSV))
def download_rows_csv(
    analysis: AnalysisAccess,
    explorer: Explored,
    choice: RowChoice,
    order: Order = "table",
    bom: Bom = False,
) -> Response:
    """Every input row, or those chosen, plus unit, segment, segment_name and anomaly."""
    chunks = csv_chunks(rows_frame(explorer, in_order(explorer, choice.rows(explorer), order)))
    return csv_download(chunks, _rows_name(analysis, explorer, choice, order), "rows.csv", bom)


@router.get("/rows.xlsx", **gives(XLSX))
def download_rows_xlsx(
    analysis: AnalysisAccess, explorer: Explored, choice: RowChoice, order: Order = "table"
) -> Response:
    """The same as a workbook, which keeps identifiers exactly as they were typed."""
    rows = in_order(explorer, choice.rows(explorer), order)
    headers = attachment(_rows_name(analysis, explorer, choice, order), "rows.xlsx")
    return _written(lambda file: write_rows_xlsx(explorer, file, rows), XLSX, headers)


@router.get("/report.html", response_class=HTMLResponse)
def get_report(
    db: Db,
    analysis: AnalysisAccess,
    explorer: Explored,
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
    tree = trees.saved(db, analysis).tree
    page = report_html(
        explorer, evaluation_of(analysis), _title(analysis), tree, identifiers=identifiers
    )
    return HTMLResponse(page, headers=headers)


@router.get("/report.pptx", **gives(PPTX))
def download_slides(analysis: AnalysisAccess, explorer: Explored) -> Response:
    """Slides with editable charts: the answer, the map, the table, the pockets, each segment."""
    return _written(
        lambda file: write_slides(explorer, file, evaluation_of(analysis), _title(analysis)),
        PPTX,
        attachment(analysis.dataset.name, "report.pptx"),
    )


@router.get("/report.xlsx", **gives(XLSX))
def download_workbook(
    analysis: AnalysisAccess,
    explorer: Explored,
    rows: Annotated[bool, Query(description="Add the rows, if a sheet can hold them.")] = True,
) -> Response:
    """A workbook of the summary, the table, the pockets and the rows."""
    evaluation, title = evaluation_of(analysis), _title(analysis)
    return _written(
        lambda file: write_workbook(explorer, file, evaluation, title, rows=rows),
        XLSX,
        attachment(analysis.dataset.name, "report.xlsx"),
    )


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


def _title(analysis: Analysis) -> str:
    prefix = f"{analysis.dataset.name}: "
    return prefix + analysis.name.removeprefix(prefix)  # A retrained map's name begins with it.


def _written(
    write: Callable[[IO[bytes]], None], media_type: str, headers: dict[str, str]
) -> Response:
    """Answer with what ``write`` puts in a temporary file."""
    file = TemporaryFile()  # noqa: SIM115 (It is closed once it has been sent.)
    write(file)
    length = {"Content-Length": str(file.tell())}
    return StreamingResponse(_drain(file), media_type=media_type, headers=headers | length)


def _drain(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(lambda: file.read(2**20), b"")

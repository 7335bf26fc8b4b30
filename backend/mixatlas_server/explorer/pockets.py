"""Whom to act on: the pockets, and the gains of the scores."""

from fastapi import Response

from mixatlas._core.records import Record
from mixatlas.analysis.gains import Gains
from mixatlas.figures import calibration_figure, gains_figure
from mixatlas.reports.export.delimited import csv_chunks
from mixatlas.segments.pockets import PocketList
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.service import evaluation_of
from mixatlas_server.explorer.answers import Answer
from mixatlas_server.explorer.parameters import Explored
from mixatlas_server.explorer.recipes import with_pockets
from mixatlas_server.exports.service import Export
from mixatlas_server.web.downloads import CSV, Bom, csv_download, gives
from mixatlas_server.web.figures import Figure
from mixatlas_server.web.routes import Router
from mixatlas_server.web.waiting import MAY_WAIT

router = Router(prefix="/analyses/{analysis_id}", tags=["explorer"])


class GainsView(Record):
    gains: Gains | None
    """None until the evaluation is done, and where it has no scores or cases to judge."""
    figures: dict[str, Figure]
    """`gains` and `calibration`."""


@router.get("/pockets", response_model=PocketList, responses=MAY_WAIT)
def list_pockets(answer: Answer, export: Export) -> Response:
    """Short rules, no two of which overlap, under which the target runs high."""
    return answer(lambda e: with_pockets(export, answer.analysis, e).found_pockets.listed)


@router.get("/pockets.csv", **gives(CSV, by_job=True))
def download_pockets(
    analysis: AnalysisAccess, explorer: Explored, export: Export, bom: Bom = False
) -> Response:
    """The same, with one row a pocket. `rows.csv?pocket=` gives a pocket's rows."""
    chunks = csv_chunks(with_pockets(export, analysis, explorer).found_pockets.frame())
    return csv_download(chunks, analysis.dataset.name, "pockets.csv", bom)


@router.get("/gains")
def get_gains(analysis: AnalysisAccess, explorer: Explored) -> GainsView:
    """The scores' gains, ROC area and calibration for the class of interest, on unseen rows."""
    evaluation, target = evaluation_of(analysis), explorer.analysis.target
    if not (evaluation and target and (gains := evaluation.gains_for(target.positive))):
        return GainsView(gains=None, figures={})
    figures = {"gains": gains_figure(gains), "calibration": calibration_figure(gains)}
    return GainsView(gains=gains, figures=figures)

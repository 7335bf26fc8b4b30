"""Make the maps that compare methods, and set maps side by side."""

from contextlib import suppress
from typing import Annotated
from uuid import UUID

from fastapi import Query
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from mixatlas.comparison import ComparedMetric, compare, method_options
from mixatlas.errors import MixatlasError
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses import service
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.schemas import AnalysisSummary, Comparison, MethodAnalyses
from mixatlas_server.database.revisions import lock
from mixatlas_server.datasets.models import Dataset
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.jobs.models import ACTIVE
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.jobs.service import retry
from mixatlas_server.projects.access import require
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db

router = Router(tags=["analyses"])

MAX_COMPARED = 6


@router.post("/analyses/{analysis_id}/compare-methods", status_code=202)
def compare_methods(db: Db, user: CurrentUser, analysis: AnalysisAccess) -> MethodAnalyses:
    """Map the same columns by 1-of-k, DCUL, COFC and profile, all at the same size.

    A map that exists already is not made twice. If it failed or was cancelled, it is tried again.
    """
    wanted = method_options(service.load_result(analysis))
    lock(db, Dataset, analysis.dataset_id)  # So that two requests at once make one set of maps.
    of_these_rows = select(Analysis).filter_by(version_id=analysis.version_id, start_from_id=None)
    existing = db.scalars(
        of_these_rows.order_by(Analysis.created_at).options(joinedload(Analysis.job))
    ).all()
    items = []
    for label, options in wanted.items():
        made = next((each for each in existing if each.options == options), None)
        if made is None:
            made = service.create_analysis(db, user, analysis.version, options, label)
        elif made.job.state in ("failed", "cancelled"):
            with suppress(Conflict):  # A conflict means that someone has just retried the job.
                retry(db, made.job)
        items.append(Accepted(id=made.id, job_id=made.job.id))
    db.commit()
    return MethodAnalyses(**dict(items[-1]), items=items)


@router.get("/comparison")
def compare_analyses(
    db: Db,
    user: CurrentUser,
    analysis_id: Annotated[list[UUID], Query(min_length=1, max_length=MAX_COMPARED)],
) -> Comparison:
    """Set analyses of one dataset side by side, saying which figures are comparable."""
    analyses, missing = [], []
    for each in analysis_id:
        try:
            analyses.append(require(db, user, Analysis, each, "viewer"))
        except NotFound:
            missing.append(each)
            if len(missing) == len(analysis_id):
                raise
    if len({analysis.dataset_id for analysis in analyses}) > 1:
        raise MixatlasError("Only analyses of one dataset can be compared.")
    for analysis in analyses:
        service.reload_with_jobs(db, analysis)
    is_waiting = any(analysis.job.state in ACTIVE for analysis in analyses)
    return Comparison(
        analyses=[*map(AnalysisSummary.model_validate, analyses)],
        missing=missing,
        metrics=[] if is_waiting else _figures(analyses),
    )


def _figures(analyses: list[Analysis]) -> list[ComparedMetric]:
    """Compare the analyses that have a map, and leave a gap in each row for the others."""
    made = {position: each for position, each in enumerate(analyses) if each.result_id}
    maps = [(service.load_result(each), service.evaluation_of(each)) for each in made.values()]
    rows = []
    for row in compare(maps, tables=[each.version_id for each in made.values()]):
        values = dict(zip(made, row.values, strict=True))
        spread = {
            "values": [values.get(position) for position in range(len(analyses))],
            "best": [[*made][position] for position in row.best],
        }
        rows.append(row.model_copy(update=spread))
    return rows

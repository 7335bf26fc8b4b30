"""Asking for analyses, listing them and comparing them."""

from typing import Annotated
from uuid import UUID

from fastapi import Query
from sqlalchemy import bindparam, select
from sqlalchemy.orm import joinedload, lazyload, load_only

from mixatlas.comparison import compare, method_options
from mixatlas.errors import MixatlasError
from mixatlas.metrics import metrics
from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import rename
from mixatlas_server.analyses import service
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.schemas import (
    AnalysisCreate,
    AnalysisRead,
    AnalysisSummary,
    Comparison,
    MethodAnalyses,
)
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.datasets.service import find_version
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.projects.access import access, newest_first, require, visible
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.schemas import Rename
from mixatlas_server.web.session import Db

router = Router(tags=["analyses"])
AnalysisAccess = Annotated[Analysis, access(Analysis)]
AnalysisViewed = Annotated[Analysis, access(Analysis, "viewer")]
"""For a POST that changes nothing."""

MAX_COMPARED = 6

_SUMMARISED = [
    joinedload(Analysis.dataset).load_only(Dataset.name),
    joinedload(Analysis.version).options(
        load_only(DatasetVersion.number, DatasetVersion.n_rows), lazyload(DatasetVersion.job)
    ),
    joinedload(Analysis.job),
    joinedload(Analysis.evaluation_job),
]
_WITH_RELATED = select(Analysis).filter_by(id=bindparam("id")).options(*_SUMMARISED)


@router.post("/analyses", status_code=202)
def create_analysis(body: AnalysisCreate, db: Db, user: CurrentUser) -> Accepted:
    """Choose columns, learn hierarchies and train a map. Only `dataset_id` is needed."""
    dataset = require(db, user, Dataset, body.dataset_id, "editor")
    earlier = require(db, user, Analysis, body.start_from, "viewer") if body.start_from else None
    # A version that is still being read gets a refusal, not a map of the one before it.
    takes_latest = body.version is None and not dataset.latest.is_abandoned
    version = dataset.latest if takes_latest else find_version(db, dataset, body.version)
    analysis = service.create_analysis(db, user, version, body.options, body.name, earlier)
    db.commit()
    return Accepted(id=analysis.id, job_id=analysis.job_id)


@router.get("/analyses")
def list_analyses(
    db: Db,
    user: CurrentUser,
    paging: Paging,
    dataset_id: UUID | None = None,
    project_id: UUID | None = None,
) -> Page[AnalysisSummary]:
    """The analyses of your projects, newest first."""
    query = visible(Analysis, user, dataset_id=dataset_id, project_id=project_id)
    return newest_first(db, user, paging, query.options(*_SUMMARISED), AnalysisSummary)


@router.get("/analyses/{analysis_id}")
def get_analysis(db: Db, analysis: AnalysisAccess) -> AnalysisRead:
    # Read it again with its jobs, or one could show as done without its result.
    db.scalar(_WITH_RELATED, {"id": analysis.id}, execution_options={"populate_existing": True})
    details: dict[str, object] = {}
    if analysis.job.kind == service.ANALYZE.name:
        request = AnalysisCreate(
            dataset_id=analysis.dataset_id,
            version=analysis.version.number,
            start_from=analysis.start_from_id,
            **dict(analysis.options),
        )
        details["request"] = request.model_dump(mode="json", exclude_defaults=True)
    if analysis.result_id:
        result = service.load_result(analysis)
        details["notes"] = result.notes
        details["metrics"] = metrics(result, service.evaluation_of(analysis))
    return AnalysisRead.model_validate(analysis).model_copy(update=details)


@router.patch("/analyses/{analysis_id}")
def rename_analysis(
    body: Rename, db: Db, user: CurrentUser, analysis: AnalysisAccess
) -> AnalysisSummary:
    rename(db, user, analysis, body)
    db.commit()
    return AnalysisSummary.model_validate(analysis)


@router.get("/analyses/{analysis_id}/deletion")
def preview_analysis_deletion(db: Db, analysis: AnalysisAccess) -> deletion.Deletion:
    """What would be deleted with the analysis."""
    return deletion.preview(db, analysis)


@router.delete("/analyses/{analysis_id}", status_code=204)
def delete_analysis(db: Db, user: CurrentUser, analysis: AnalysisAccess) -> None:
    deletion.delete(db, user, analysis, analysis.name)


@router.post("/analyses/{analysis_id}/compare-methods", status_code=202)
def compare_methods(db: Db, user: CurrentUser, analysis: AnalysisAccess) -> MethodAnalyses:
    """Map the same columns by 1-of-k, DCUL, COFC and profile, all at the same size."""
    made = [
        service.create_analysis(db, user, analysis.version, options, label)
        for label, options in method_options(service.load_result(analysis)).items()
    ]
    db.commit()
    items = [Accepted(id=each.id, job_id=each.job_id) for each in made]
    return MethodAnalyses(**dict(items[-1]), items=items)


@router.get("/comparison")
def compare_analyses(
    db: Db,
    user: CurrentUser,
    analysis_id: Annotated[list[UUID], Query(min_length=1, max_length=MAX_COMPARED)],
) -> Comparison:
    """Set analyses of one dataset side by side, saying which figures are comparable."""
    analyses = [require(db, user, Analysis, each, "viewer") for each in analysis_id]
    if len({analysis.dataset_id for analysis in analyses}) > 1:
        raise MixatlasError("Only analyses of one dataset can be compared.")
    compared = []
    if all(analysis.result_id for analysis in analyses):
        maps = [(service.load_result(each), service.evaluation_of(each)) for each in analyses]
        compared = compare(maps, tables=[each.version_id for each in analyses])
    return Comparison(analyses=[*map(AnalysisSummary.model_validate, analyses)], metrics=compared)

"""Asking for analyses, listing them and comparing them."""

from typing import Annotated
from uuid import UUID

from mixatlas.analysis.scorecard import metrics
from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.activity.service import rename
from mixatlas_server.analyses import service
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.schemas import (
    AnalysisCreate,
    AnalysisRead,
    AnalysisSummary,
)
from mixatlas_server.datasets.models import Dataset
from mixatlas_server.datasets.service import find_version
from mixatlas_server.explorer.models import SegmentationRevision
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


@router.post("/analyses", status_code=202)
def create_analysis(body: AnalysisCreate, db: Db, user: CurrentUser) -> Accepted:
    """Choose columns, learn hierarchies and train a map. Only `dataset_id` is needed."""
    dataset = require(db, user, Dataset, body.dataset_id, "editor")
    earlier = require(db, user, Analysis, body.start_from, "viewer") if body.start_from else None
    # A version that is still being read gets a refusal, not a map of the one before it.
    takes_latest = body.version is None and not dataset.latest.is_abandoned
    version = dataset.latest if takes_latest else find_version(db, dataset, body.version)
    analysis = service.create_analysis(
        db, user, version, body.options, body.name, earlier, body.keep_tree
    )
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
    return newest_first(db, user, paging, query.options(*service.SUMMARISED), AnalysisSummary)


@router.get("/analyses/{analysis_id}")
def get_analysis(db: Db, analysis: AnalysisAccess) -> AnalysisRead:
    service.reload_with_jobs(db, analysis)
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
        details["segments_revision"] = SegmentationRevision.latest_number(db, analysis.id)
        result = service.load_result(analysis)
        if result.target and result.target.kind == "class":
            details["positive"] = result.target.about(analysis.options.positive).positive
            details["classes"] = result.target.labels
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

from typing import Annotated
from uuid import UUID

from fastapi.responses import Response

from mixatlas_server import deletion
from mixatlas_server.accounts.auth import CurrentUser
from mixatlas_server.analyses.endpoints import AnalysisAccess, AnalysisViewed
from mixatlas_server.datasets.query import ReadQuery
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.projects.access import access, newest_first, visible
from mixatlas_server.scoring.models import Scoring
from mixatlas_server.scoring.schemas import ScoredRows, ScoreRequest, ScoringRead
from mixatlas_server.scoring.service import result_chunks, score, start_scoring
from mixatlas_server.web.downloads import CSV, Bom, csv_download, gives
from mixatlas_server.web.paging import Page, Paging
from mixatlas_server.web.routes import Router
from mixatlas_server.web.session import Db
from mixatlas_server.web.turns import scoring_turns
from mixatlas_server.web.uploads import RAW_BODY, Upload

router = Router(tags=["scoring"])
ScoringAccess = Annotated[Scoring, access(Scoring)]


@router.post("/analyses/{analysis_id}/score", response_model=ScoredRows)
@scoring_turns
def score_rows(body: ScoreRequest, db: Db, analysis: AnalysisViewed) -> Response:
    """Place new rows on the map. A training row scores exactly as in rows.csv."""
    return score(db, analysis, body.rows)


@router.post("/analyses/{analysis_id}/scorings", status_code=202, openapi_extra=RAW_BODY)
def score_file(
    db: Db, user: CurrentUser, analysis: AnalysisAccess, options: ReadQuery, file: Upload
) -> Accepted:
    """Send a file as the raw body. A job reads it as the training file was read, and scores it."""
    return start_scoring(db, user, analysis, file, options)


@router.get("/scorings")
def list_scorings(
    db: Db, user: CurrentUser, paging: Paging, analysis_id: UUID | None = None
) -> Page[ScoringRead]:
    """The scored files of your projects, newest first."""
    query = visible(Scoring, user, analysis_id=analysis_id)
    return newest_first(db, user, paging, query, ScoringRead)


@router.get("/scorings/{scoring_id}")
def get_scoring(scoring: ScoringAccess) -> ScoringRead:
    return ScoringRead.model_validate(scoring)


@router.get("/scorings/{scoring_id}/rows.csv", **gives(CSV))
def download_scores(scoring: ScoringAccess, bom: Bom = False) -> Response:
    """Every row of the file in order, with its scores beside it."""
    if scoring.result_id is None:
        raise Conflict(f"“{scoring.filename}” has not been scored: {scoring.job.why_no_result}")
    name = scoring.filename.partition(".")[0]
    chunks = result_chunks(scoring.result_id, [part.file_id for part in scoring.parts])
    return csv_download(chunks, name, "scored.csv", bom)


@router.delete("/scorings/{scoring_id}", status_code=204)
def delete_scoring(db: Db, user: CurrentUser, scoring: ScoringAccess) -> None:
    deletion.delete(db, user, scoring, scoring.filename)

from uuid import UUID

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, joinedload, lazyload, load_only

import mixatlas
from mixatlas.analysis.checks import check_columns
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.errors import LimitError, MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.options.map import LARGEST_DEFAULT, SPREAD_ROOM
from mixatlas_server.accounts.models import User
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.caching import cached
from mixatlas_server.datasets.contents import kinds_of
from mixatlas_server.datasets.models import Dataset, DatasetVersion
from mixatlas_server.errors import Conflict
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.settings import settings

ANALYZE = JobKind("analyze", lane="main")
EVALUATE = JobKind("evaluate", lane="background")

SUMMARISED = [
    joinedload(Analysis.dataset).load_only(Dataset.name),
    joinedload(Analysis.version).options(
        load_only(DatasetVersion.number, DatasetVersion.n_rows), lazyload(DatasetVersion.job)
    ),
    joinedload(Analysis.job),
    joinedload(Analysis.evaluation_job),
]
"""What a query must load with an analysis for its summary."""
_WITH_RELATED = select(Analysis).filter_by(id=bindparam("id")).options(*SUMMARISED)


def create_analysis(
    db: Session,
    user: User,
    version: DatasetVersion,
    options: AnalysisOptions,
    name: str | None = None,
    start_from: Analysis | None = None,
    keep_tree: bool = False,
) -> Analysis:
    """Add an analysis and queue its job. The caller commits."""
    check_columns(kinds_of(version), options)
    options = _within_size_limit(options)
    if start_from:
        require_result(start_from)
    if keep_tree and not (start_from and start_from.options.target == options.target):
        raise MixatlasError("To keep the tree, give as start_from a map with the same target.")
    analysis = Analysis(
        project_id=version.project_id,
        dataset_id=version.dataset_id,
        version=version,
        name=name or (f"Map by {options.target}" if options.target else "Map without a target"),
        options=options,
        start_from=start_from,
    )
    title = f"Map {version.dataset.name}"
    analysis.job = enqueue(
        db, ANALYZE, analysis, title=title, user_id=user.id, page=analysis.page, keep_tree=keep_tree
    )
    db.add(analysis)
    record(db, user, f"started the analysis “{analysis.name}”", analysis)
    return analysis


def queue_evaluation(db: Session, analysis: Analysis, user_id: UUID | None) -> None:
    """Queue the tests on unseen rows, where there is a target to test. The caller commits."""
    if analysis.options.target is not None:
        title = f"Test the map of {analysis.dataset.name}"
        analysis.evaluation_job = enqueue(
            db, EVALUATE, analysis, title=title, user_id=user_id, page=f"{analysis.page}/metrics"
        )


def reload_with_jobs(db: Session, analysis: Analysis) -> None:
    """Read an analysis and its jobs in one query, so no job shows as done without its result."""
    db.scalar(_WITH_RELATED, {"id": analysis.id}, execution_options={"populate_existing": True})


def require_result(analysis: Analysis) -> UUID:
    if analysis.result_id is None:
        raise Conflict(f"“{analysis.name}” has no map: {analysis.job.why_no_result}")
    return analysis.result_id


@cached(key=require_result)
def load_result(analysis: Analysis) -> mixatlas.Analysis:
    """Return the library's result, which callers share and must not change."""
    return mixatlas.Analysis.load(open_blob(require_result(analysis)))


def evaluation_of(analysis: Analysis) -> Evaluation | None:
    return None if analysis.evaluation is None else Evaluation(**analysis.evaluation)


def _within_size_limit(options: AnalysisOptions) -> AnalysisOptions:
    limit = settings().max_units
    asked = options.shape[0] * options.shape[1] if options.shape else options.max_units
    if asked and asked > limit:
        raise LimitError(f"A map may have {limit:,} units here, and this one asks for {asked:,}.")
    if not asked and limit < LARGEST_DEFAULT * (SPREAD_ROOM if options.spread_factor else 1):
        return options.model_copy(update={"max_units": limit})
    return options

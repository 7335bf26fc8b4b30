from functools import partial

from sqlalchemy import select

import mixatlas
from mixatlas._core.progress import span, stages_from
from mixatlas.analysis import analyze
from mixatlas.analysis.evaluation import evaluate
from mixatlas.segments import Digest, Explorer
from mixatlas.segments.census import COUNTING, learning_share
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import evaluation_of, load_result, queue_evaluation
from mixatlas_server.datasets.contents import load_table
from mixatlas_server.mining import service as trees
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.placing import across_workers


def make_map(job: JobContext) -> None:
    analysis = job.subject(Analysis)
    job.progress("Loading the table", 0)
    table = load_table(analysis.version)
    earlier = load_result(analysis.start_from).som if analysis.start_from else None
    share = learning_share(table, analysis.options)
    learning = stages_from(job.progress, 0, share)
    twin = _twin(job, analysis, "result_id")
    twins_result = load_result(twin) if twin else None
    result = analyze(table, analysis.options, learning, start_from=earlier, twin=twins_result)
    stage = COUNTING if result.is_long else "Finding segments"
    counting = span(partial(job.progress, stage), 0.95 * share, 1)
    counting(0)
    digest = Digest.of(result, table, counting, across_workers(job, analysis.version))
    stored, carried = store_result(job, result, digest), []
    keeps_tree = analysis.start_from if job.params.get("keep_tree") else None
    if keeps_tree and (tree := trees.saved(job.db, keeps_tree).tree):
        carried.append(trees.carried_over(analysis, tree, Explorer(result, table, digest=digest)))
    with job.finish() as db:
        db.add_all(carried)
        for name, value in stored.items():
            setattr(analysis, name, value)
        queue_evaluation(db, analysis, job.user_id)


def store_result(job: JobContext, result: mixatlas.Analysis, digest: Digest) -> dict[str, object]:
    """Store a result's files, and return the fields of its row."""
    return {
        "result_id": job.store(result.save),
        "digest_id": job.store(digest.save),
        "columns": list(result.som.columns_),
        "n_units": result.som.n_units_,
        "quality": result.quality.model_dump(mode="json"),
    }


def evaluate_map(job: JobContext) -> None:
    analysis = job.subject(Analysis)
    result, twin = load_result(analysis), _twin(job, analysis, "evaluation")
    is_alike = twin and not result.inherited and load_result(twin).is_twin(result.options)
    tested = evaluation_of(twin) if twin and is_alike else None
    evaluation = evaluate(result, load_table(analysis.version), job.progress, twin=tested)
    with job.finish():
        analysis.evaluation = evaluation.model_dump(mode="json")


def _twin(job: JobContext, analysis: Analysis, done: str) -> Analysis | None:
    """Find another of the maps that compare methods, among those whose field ``done`` is set.

    They differ only in the distance between categories, so much of their work is the same.
    """
    if analysis.options.columns is None:
        return None
    others = select(Analysis).filter_by(version_id=analysis.version_id)
    for other in job.db.scalars(others.where(Analysis.id != analysis.id)).all():
        ours = analysis.options.model_copy(update={"categories": other.options.categories})
        if ours == other.options and getattr(other, done) is not None:
            return other
    return None

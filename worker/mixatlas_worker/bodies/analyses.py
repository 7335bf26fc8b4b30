from mixatlas.analysis import analyze
from mixatlas.evaluation import evaluate
from mixatlas.insights import Digest
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import load_result, queue_evaluation
from mixatlas_server.datasets.contents import load_table
from mixatlas_worker.context import JobContext


def make_map(job: JobContext) -> None:
    analysis = job.subject(Analysis)
    job.progress("Loading the table", 0)
    table = load_table(analysis.version)
    earlier = load_result(analysis.start_from).som if analysis.start_from else None
    result = analyze(table, analysis.options, job.progress, start_from=earlier)
    job.progress("Finding segments", 0.95)
    digest_id = job.store(Digest.of(result, table).save)
    result_id = job.store(result.save)
    with job.finish() as db:
        analysis.result_id, analysis.digest_id = result_id, digest_id
        analysis.columns, analysis.n_units = list(result.som.columns_), result.som.n_units_
        analysis.quality = result.quality.model_dump(mode="json")
        queue_evaluation(db, analysis, job.user_id)


def evaluate_map(job: JobContext) -> None:
    analysis = job.subject(Analysis)
    evaluation = evaluate(load_result(analysis), load_table(analysis.version), job.progress)
    with job.finish():
        analysis.evaluation = evaluation.model_dump(mode="json")

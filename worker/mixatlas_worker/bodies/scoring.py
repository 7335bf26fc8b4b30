from functools import partial

from mixatlas.export import write_csv
from mixatlas.options.reading import ReadOptions
from mixatlas.progress import span
from mixatlas.tables import read_table
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import load_reading
from mixatlas_server.explorer.service import model_of
from mixatlas_server.scoring.files import score_table
from mixatlas_server.scoring.models import Scoring
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext


def score_file(job: JobContext) -> None:
    scoring = job.subject(Scoring)
    model = model_of(job.db, scoring.analysis)
    table = read_table(
        open_blob(scoring.file_id),
        ReadOptions(**job.params),
        filename=scoring.filename,
        like=load_reading(scoring.analysis.version),
        limits=settings().limits,
        progress=span(partial(job.progress, "Reading the file"), 0, 0.5),
    )
    job.progress("Scoring the rows", 0.5)
    scored, summary = score_table(model, table)
    job.progress("Writing the result", 0.7)
    result_id = job.store(partial(write_csv, scored))
    with job.finish():
        scoring.file_id, scoring.summary = result_id, summary.model_dump()

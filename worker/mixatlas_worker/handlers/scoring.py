from functools import partial

from mixatlas._core.progress import span
from mixatlas._core.wording import count
from mixatlas.options.reading import ReadOptions
from mixatlas.reports.export import write_csv
from mixatlas.tables.reader.every_row import read_every_row
from mixatlas_server.activity.service import record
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
    table, cells = read_every_row(
        open_blob(scoring.file_id),
        ReadOptions(**job.params),
        filename=scoring.filename,
        like=load_reading(scoring.analysis.version),
        limits=settings().limits,
        progress=span(partial(job.progress, "Reading the file"), 0, 0.5),
    )
    job.progress("Scoring the rows", 0.5)
    scored, summary = score_table(model, table, cells)
    job.progress("Writing the result", 0.7)
    result_id = job.store(partial(write_csv, scored))
    with job.finish() as db:
        scoring.result_id, scoring.summary = result_id, summary.model_dump()
        rows = f"{count(summary.rows, 'row')} of “{scoring.filename}”"
        deed = f"scored the {rows} with “{scoring.analysis.name}”"
        record(db, scoring.job.user, deed, scoring.analysis)

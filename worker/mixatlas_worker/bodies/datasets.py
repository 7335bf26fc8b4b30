from mixatlas.tables import read_table
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext


def read_version(job: JobContext) -> None:
    version = job.subject(DatasetVersion)
    job.progress("Reading the file", 0.0)
    table = read_table(
        open_blob(version.file_id),
        filename=version.filename,
        limits=settings().limits,
        progress=lambda done: job.progress("Reading the file", 0.8 * done),
    )
    job.progress("Storing the table", 0.8)
    table_id = job.store(table.save)
    with job.finish():
        version.table_id = table_id
        version.n_rows, version.n_columns = table.frame.shape
        version.target = table.target or version.target
        version.notes = table.notes

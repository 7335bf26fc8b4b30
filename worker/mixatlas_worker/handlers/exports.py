from functools import partial

from mixatlas_server.exports.models import StoredExport
from mixatlas_server.exports.recipes import Recipe
from mixatlas_worker.context import JobContext


def write_export(job: JobContext) -> None:
    export, recipe = job.subject(StoredExport), Recipe.from_params(job.params)
    progress = partial(job.progress, recipe.stage)
    progress(0)
    file_id = job.store(lambda file: recipe.write(job.db, export.analysis, file, progress))
    with job.finish():
        export.file_id = file_id

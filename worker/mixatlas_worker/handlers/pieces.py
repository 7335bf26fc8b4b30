"""Do a piece of another job's fan-out."""

from pkgutil import resolve_name
from typing import BinaryIO, cast
from uuid import UUID

from mixatlas_server.blobs.files import BlobWriter, open_blob
from mixatlas_server.caching import cached
from mixatlas_server.jobs.models import Job
from mixatlas_worker.context import JobContext
from mixatlas_worker.fan_out import Work
from mixatlas_worker.parcels import read_parcel, write_parcel

WORK = {
    "PlaceRange": "mixatlas_worker.handlers.placing",
    "ScoreFileBatch": "mixatlas_worker.handlers.scoring",
    "ScoreRange": "mixatlas_worker.handlers.scoring",
}
"""The module of each class that can be fanned out, by the class's name."""


def do_piece(job: JobContext) -> None:
    piece = job.db.get_one(Job, job.id)
    job.progress("Helping", 0)
    work = _load_work(UUID(job.params["work"]))
    result = work(read_parcel(open_blob(UUID(job.params["item"]))))
    writer = BlobWriter(piece.subject_id)  # The job that offered the piece holds its result.
    write_parcel(result, cast(BinaryIO, writer))
    result_id = writer.finish()
    with job.finish():
        piece.params = job.params | {"result": result_id.hex}


@cached()
def _load_work(blob_id: UUID) -> Work:
    described = read_parcel(open_blob(blob_id))
    name = described["name"]
    return resolve_name(f"{WORK[name]}:{name}").from_state(described["state"])

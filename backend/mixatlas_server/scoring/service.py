from collections.abc import Iterator
from typing import Any
from uuid import UUID

import pyarrow as pa
from fastapi import Response
from pydantic_core import to_json
from sqlalchemy.orm import Session

from mixatlas.errors import LimitError
from mixatlas.options.reading import ReadOptions
from mixatlas_server.accounts.models import User
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import require_result
from mixatlas_server.blobs.files import CHUNK_BYTES, blob_chunks, open_blob
from mixatlas_server.explorer.service import model_of
from mixatlas_server.jobs.schemas import Accepted
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.scoring.models import PART_CODEC, Scoring
from mixatlas_server.settings import settings
from mixatlas_server.web.uploads import UploadedFile

# Scoring a file is mostly reading it, and should not wait for a map to train.
SCORE = JobKind("score", lane="quick")


def score(db: Session, analysis: Analysis, rows: list[dict[str, Any]], **beside: Any) -> Response:
    """Answer with ``Scores``, and any fields ``beside`` its rows."""
    if len(rows) > (limit := settings().max_scoring_rows):
        raise LimitError(f"A request may score {limit:,} rows; this one has {len(rows):,}.")
    model = model_of(db, analysis)
    db.commit()  # This frees the connection. A rollback would also drop its prepared statements.
    # Making a Record of each row, only to turn it into JSON, would take longer than scoring it.
    answer = to_json({"rows": model.score_dicts(rows), **beside}, inf_nan_mode="null")
    return Response(answer, media_type="application/json")


def start_scoring(
    db: Session, user: User, analysis: Analysis, file: UploadedFile, options: ReadOptions
) -> Accepted:
    """Queue the scoring of a file, and commit."""
    require_result(analysis)
    scoring = Scoring(
        project_id=analysis.project_id,
        analysis=analysis,
        filename=file.filename,
        file_id=file.blob_id,
    )
    title, page = f"Score {file.filename}", f"{analysis.page}/score"
    scoring.job = enqueue(
        db,
        SCORE,
        scoring,
        title=title,
        user_id=user.id,
        page=page,
        **options.model_dump(mode="json", exclude_none=True),
    )
    db.add(scoring)
    db.commit()
    return Accepted(id=scoring.id, job_id=scoring.job_id)


def result_chunks(first_id: UUID, part_ids: list[UUID]) -> Iterator[bytes]:
    """Yield a scored file's CSV, from the blobs of its first batch and of its further parts."""
    yield from blob_chunks(first_id)
    for part_id in part_ids:
        part = pa.CompressedInputStream(open_blob(part_id), PART_CODEC)
        while chunk := part.read(CHUNK_BYTES):
            yield chunk

"""Files as raw request bodies. FastAPI's UploadFile would read a stranger's whole body first."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from anyio import to_thread
from fastapi import Depends, HTTPException, Query, Request
from sqlalchemy import update
from sqlalchemy.orm import Session

from mixatlas.errors import ReadError
from mixatlas_server.blobs.files import CHUNK_BYTES, BlobWriter, store_bytes
from mixatlas_server.blobs.models import Blob
from mixatlas_server.web.session import Db, stepping_aside

RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
"""The ``openapi_extra`` of a route that takes an Upload."""


@dataclass(frozen=True)
class UploadedFile:
    filename: str
    blob_id: UUID
    size: int


async def _receive(
    request: Request,
    db: Db,
    filename: Annotated[str, Query(min_length=1, max_length=255, examples=["table.csv"])],
) -> AsyncIterator[UploadedFile]:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(
            415, "Send the file itself as the body, as curl’s --data-binary does, not in a form."
        )
    writer = BlobWriter()
    pending = bytearray()
    try:
        async with stepping_aside(db):
            async for data in request.stream():
                pending += data
                if len(pending) >= CHUNK_BYTES:
                    await to_thread.run_sync(writer.write, pending)
                    pending.clear()
        if not pending and not writer.tell():
            raise ReadError(f"“{filename}” is empty.")
        blob_id = await to_thread.run_sync(store_bytes, db, pending, writer)
        yield UploadedFile(filename, blob_id, writer.tell())
    except Exception:
        await to_thread.run_sync(_abandon, db, writer.id)
        raise


def _abandon(db: Session, blob_id: UUID) -> None:
    """Let the next sweep take what a refused or broken upload has stored."""
    db.rollback()
    db.execute(update(Blob).filter_by(id=blob_id).values(held_until=None))
    db.commit()


Upload = Annotated[UploadedFile, Depends(_receive, scope="function")]
"""The request's body, stored as a blob. List it after the parameters that check access."""

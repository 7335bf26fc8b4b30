"""Blobs as file objects.

Each chunk has a short transaction of its own: a long one would hold SQLite's only write lock and
starve the leases. So never write a blob while a session has flushed rows that it has not committed.
"""

import io
import zlib
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, BinaryIO, cast
from uuid import UUID, uuid4

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from mixatlas_server.blobs.models import Blob, BlobChunk
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import engine, without_transactions
from mixatlas_server.database.room import require_room
from mixatlas_server.errors import NotFound
from mixatlas_server.settings import settings

CHUNK_BYTES = 2**20
"""Part of the stored format: a reader finds a byte's chunk by division."""
_MOST_DEFLATED = 2**18
"""A file up to this size is compressed. That takes a few milliseconds, and wins back what Parquet
adds to each of a dataset's many small parts."""


class BlobWriter(io.RawIOBase):
    """A new blob, written from start to end. Call ``finish`` before referring to its ``id``."""

    def __init__(self, job_id: UUID | None = None) -> None:
        self.id = uuid4()
        self._job_id = job_id
        self._stored = 0
        self._pending = bytearray()

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stored + len(self._pending)

    def write(self, data: Any) -> int:
        view = memoryview(data)
        self._pending += view
        while len(self._pending) > CHUNK_BYTES:
            self._store_chunk()
        return view.nbytes

    def finish(self) -> UUID:
        self._store_chunk(deflate=self.tell() <= _MOST_DEFLATED)
        return self.id

    def _store_chunk(self, deflate: bool = False) -> None:
        content = bytes(self._pending[:CHUNK_BYTES])
        data = zlib.compress(content, 1) if deflate else content
        require_room()
        stall = timedelta(seconds=settings().stalled_upload_seconds)
        state = {
            "size": self._stored + len(data),
            "deflated": deflate,
            "held_by_job": self._job_id,
            "held_until": None if self._job_id else now() + stall,
        }
        number = self._stored // CHUNK_BYTES
        with engine().begin() as connection:
            if number == 0:
                connection.execute(insert(Blob).values(id=self.id, created_at=now(), **state))
            elif not connection.execute(update(Blob).filter_by(id=self.id).values(state)).rowcount:
                raise NotFound("The file stalled for too long and was dropped. Send it again.")
            connection.execute(insert(BlobChunk).values(blob_id=self.id, number=number, data=data))
        del self._pending[:CHUNK_BYTES]
        self._stored += len(content)


def store_bytes(db: Session, data: bytes | bytearray, writer: BlobWriter | None = None) -> UUID:
    """Finish a blob with ``data``. It is held until ``db`` commits the row that refers to it."""
    writer = writer or BlobWriter()
    writer.write(data)
    db.get_one(Blob, writer.finish()).held_until = None
    return writer.id


class _BlobReader(io.RawIOBase):
    def __init__(self, blob_id: UUID, size: int) -> None:
        self._id = blob_id
        self._size = size
        self._position = 0
        self._chunk = (-1, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._position, self._size)[whence]
        if target < 0:
            raise OSError("Cannot seek before the start of a file.")
        self._position = target
        return target

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        number, start = divmod(self._position, CHUNK_BYTES)
        if self._chunk[0] != number:
            self._chunk = (number, _chunk(self._id, number))
        part = memoryview(self._chunk[1])[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)


def _chunk(blob_id: UUID, number: int) -> bytes:
    query = select(BlobChunk.data).filter_by(blob_id=blob_id, number=number)
    return _fetch(query.execution_options(binary=True)).data


def _fetch(query: Any) -> Any:
    with without_transactions(engine()).connect() as connection:
        found = connection.execute(query).first()
    if found is None:
        raise NotFound("The file has been deleted.")
    return found


def open_blob(blob_id: UUID) -> BinaryIO:
    """Open a blob as a seekable file that fetches only the chunks that are read."""
    size, deflated = _fetch(select(Blob.size, Blob.deflated).filter_by(id=blob_id))
    if deflated:
        return io.BytesIO(zlib.decompress(_chunk(blob_id, 0)))
    return cast(BinaryIO, io.BufferedReader(_BlobReader(blob_id, size)))


def blob_chunks(blob_id: UUID) -> Iterator[bytes]:
    """Read a blob piece by piece, as for a ``StreamingResponse``."""
    file = open_blob(blob_id)
    return iter(lambda: file.read(CHUNK_BYTES), b"")

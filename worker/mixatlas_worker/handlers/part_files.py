"""What a stored file holds, as far as that can be told without reading its rows."""

import hashlib
from io import SEEK_END
from typing import NamedTuple
from uuid import UUID

from mixatlas.tables.reader.read import sheets_of
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.settings import settings


class NewFile(NamedTuple):
    name: str
    id: UUID


def digest_of(file_id: UUID) -> str:
    return hashlib.file_digest(open_blob(file_id), "sha256").hexdigest()  # type: ignore[call-overload]


def size_of(file_id: UUID) -> int:
    return open_blob(file_id).seek(0, SEEK_END)


def sheets_in(file: NewFile) -> tuple[str, ...]:
    return sheets_of(open_blob(file.id), file.name, settings().limits)

"""Routes that answer with a file."""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any, BinaryIO
from urllib.parse import quote

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from mixatlas_server.blobs.files import CHUNK_BYTES
from mixatlas_server.web.waiting import MAY_WAIT

CSV = "text/csv"
HTML = "text/html"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"

Bom = Annotated[
    bool, Query(description="Begin with a byte-order mark, without which Excel misreads UTF-8.")
]


@dataclass(frozen=True)
class OpenFile:
    """A finished file, which is closed once its ``chunks`` have been read."""

    file: BinaryIO

    @property
    def size(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    def read(self) -> bytes:
        return b"".join(self.chunks)

    @property
    def chunks(self) -> Iterator[bytes]:
        with self.file:
            self.file.seek(0)
            yield from iter(lambda: self.file.read(CHUNK_BYTES), b"")


def gives(media_type: str, *, by_job: bool = False) -> dict[str, Any]:
    """Return the arguments that describe a route which answers with a file."""
    responses = {200: {"content": {media_type: {}}}, **(MAY_WAIT if by_job else {})}
    return {"response_class": Response, "responses": responses}


def file_download(file: OpenFile, media_type: str, headers: dict[str, str]) -> Response:
    headers = headers | {"Content-Length": str(file.size)}
    return StreamingResponse(file.chunks, media_type=media_type, headers=headers)


def csv_download(
    chunks: Iterable[bytes], name: str | list[str], suffix: str, bom: bool
) -> Response:
    chunks = chain([BOM_UTF8], chunks) if bom else chunks
    return StreamingResponse(chunks, media_type=CSV, headers=attachment(name, suffix))


def attachment(
    name: str | list[str], suffix: str, disposition: str = "attachment"
) -> dict[str, str]:
    """Return the header that names a download after ``name``: any text, or several parts."""
    parts = [name] if isinstance(name, str) else name
    stems = (re.sub(r"\W+", "-", part).strip("-")[:60] or "mixatlas" for part in parts)
    full = quote("-".join([*stems, suffix]))
    return {"Content-Disposition": f"{disposition}; filename={suffix}; filename*=UTF-8''{full}"}

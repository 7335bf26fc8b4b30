"""Routes that answer with a file."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

CSV = "text/csv"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"

Bom = Annotated[
    bool, Query(description="Begin with a byte-order mark, without which Excel misreads UTF-8.")
]


def gives(media_type: str) -> dict[str, Any]:
    """Return the arguments that describe a route which answers with a file."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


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

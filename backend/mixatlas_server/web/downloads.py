"""Routes that answer with a file."""

import re
from typing import Any
from urllib.parse import quote

from fastapi import Response

CSV = "text/csv"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ZIP = "application/zip"


def gives(media_type: str) -> dict[str, Any]:
    """Return the arguments that describe a route which answers with a file."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


def attachment(name: str, suffix: str, disposition: str = "attachment") -> dict[str, str]:
    """Return the header that names a download after ``name``, which may be any text."""
    stem = re.sub(r"\W+", "-", name).strip("-")[:60] or "mixatlas"
    full = quote(f"{stem}-{suffix}")
    return {"Content-Disposition": f"{disposition}; filename={suffix}; filename*=UTF-8''{full}"}

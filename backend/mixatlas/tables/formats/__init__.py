"""File formats. Each is a module with ``recognises(request)`` and ``read(request)``."""

from typing import Protocol

from mixatlas.tables.formats import arff, delimited, excel, jsonl, orange, parquet, sompak
from mixatlas.tables.sheet import Request, Sheet


class Format(Protocol):
    def recognises(self, request: Request) -> bool: ...

    def read(self, request: Request) -> Sheet: ...


FORMATS: dict[str, Format] = {
    "excel": excel,
    "parquet": parquet,
    "jsonl": jsonl,
    "arff": arff,
    "orange": orange,
    "sompak": sompak,
    "delimited": delimited,
}
"""In the order in which they are tried: binary ones first, and last the one that takes any text."""


def recognise(request: Request) -> str:
    """Name a file's format by its content, since suffixes are often wrong."""
    return next(name for name, format in FORMATS.items() if format.recognises(request))

"""File formats. Each is a module with ``recognises(request)`` and ``read(request)``."""

from importlib import import_module
from types import ModuleType

from mixatlas.errors import ReadError
from mixatlas.tables.sheet import Request, Sheet

FORMATS = (
    "excel",
    "parquet",
    "jsonl",
    "arff",
    "orange",
    "sompak",
    "markdown",
    "delimited",
)
"""In the order in which they are tried: binary ones first, and last the one that takes any text."""


def read_sheet(request: Request) -> Sheet:
    """Read a file in the format that was asked for, or else in the first that recognises it."""
    name = request.options.format or next(
        name for name in FORMATS if _module(name).recognises(request)
    )
    if name not in FORMATS:
        raise ReadError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    request.settled["format"] = name
    return _module(name).read(request)


def _module(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")

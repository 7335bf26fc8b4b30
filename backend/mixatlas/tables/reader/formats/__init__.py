"""File formats. Each is a module with ``recognises(request)`` and ``read(request)``.

A format is registered by its name in :data:`mixatlas.options.reading.FORMATS`.
"""

from importlib import import_module
from types import ModuleType

from mixatlas.errors import ReadError
from mixatlas.options.reading import FORMATS
from mixatlas.tables.reader.sheet import Request, Sheet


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

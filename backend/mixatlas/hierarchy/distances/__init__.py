"""Distances between the values of a categorical column.

Each module here has ``measure(evidence) -> Measured``, and is registered by its name in
:data:`mixatlas.options.map.Categories`.
"""

from importlib import import_module
from typing import get_args

from mixatlas.errors import MixatlasError
from mixatlas.hierarchy.evidence import Evidence, Measured
from mixatlas.options.map import Categories


def measure(method: str, evidence: Evidence) -> Measured:
    """Measure by the named method."""
    if method not in get_args(Categories):
        raise MixatlasError(f"{method!r} is not one of {', '.join(get_args(Categories))}.")
    return import_module(f"{__name__}.{method}").measure(evidence)

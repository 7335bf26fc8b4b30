"""What the explorer's routes share: whose segments to use, and which units."""

from itertools import chain
from typing import Annotated

import numpy as np
from fastapi import Depends, Query

from mixatlas.insights import Explorer
from mixatlas.insights.rows import rows_of
from mixatlas.insights.segmentation import unit_mask
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.explorer import service
from mixatlas_server.web.session import Db

_RANGE = "[0-9]{1,6}(-[0-9]{1,6})?"

Count = Annotated[
    int | None,
    Query(ge=1, description="Use a cut into this many segments, without saving it."),
]


def _saved(db: Db, analysis: AnalysisAccess) -> tuple[Explorer, int]:
    return service.current(db, analysis)


Saved = Annotated[tuple[Explorer, int], Depends(_saved)]
"""An explorer with the saved segments, and their revision."""


def _explorer(saved: Saved, count: Count = None) -> Explorer:
    explorer, _ = saved
    return explorer.recut(count) if count else explorer


Explored = Annotated[Explorer, Depends(_explorer)]


def _units(
    explorer: Explored,
    units: Annotated[
        str | None,
        Query(pattern=f"^{_RANGE}(,{_RANGE})*$", description="Ids and ranges, as in `3,10-14`."),
    ] = None,
    segment: Annotated[int | None, Query(description="The id of a segment.")] = None,
) -> np.ndarray:
    chosen = np.ones(len(explorer.hits), bool)
    if units is not None:
        ends = ([*map(int, part.split("-"))] for part in units.split(","))
        ranges = (range(min(pair), max(pair) + 1) for pair in ends)
        chosen = unit_mask(chain.from_iterable(ranges), len(chosen))
    return chosen if segment is None else chosen & explorer.segmentation.mask(segment)


ChosenUnits = Annotated[np.ndarray, Depends(_units)]
"""A mask of the units that meet both ``units`` and ``segment``; all of them by default."""


def _rows(
    explorer: Explored,
    units: ChosenUnits,
    search: Annotated[
        str, Query(max_length=200, description="Part of an identifier, in any letter case.")
    ] = "",
) -> np.ndarray:
    return rows_of(explorer, units, search)


ChosenRows = Annotated[np.ndarray, Depends(_rows)]

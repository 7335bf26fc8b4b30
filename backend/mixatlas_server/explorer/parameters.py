"""What the explorer's routes share: whose segments to use, and which units."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated

import numpy as np
from fastapi import Depends, Query

from mixatlas.insights.rows import rows_of
from mixatlas.segments import Explorer
from mixatlas.segments.segmentation import unit_mask
from mixatlas_server.analyses.endpoints import AnalysisAccess
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.web.session import Db

_RANGE = "[0-9]{1,6}(-[0-9]{1,6})?"


@dataclass(frozen=True)
class Cut:
    """The segments that a request is about: a saved revision, or a preview that starts from one."""

    revision: int | None
    count: int | None


async def _cut(
    segments_revision: Annotated[
        int | None,
        Query(ge=0, lt=2**31, description="Use this revision of the segments, not the latest."),
    ] = None,
    count: Annotated[
        int | None,
        Query(ge=1, description="Use a cut into this many segments, without saving it."),
    ] = None,
) -> Cut:
    return Cut(segments_revision, count)


CutQuery = Annotated[Cut, Depends(_cut)]


def _explorer(db: Db, analysis: AnalysisAccess, cut: CutQuery) -> Explorer:
    return explorer_at(db, analysis, cut.revision, cut.count)


Explored = Annotated[Explorer, Depends(_explorer)]


@dataclass(frozen=True)
class Choice:
    """The units and rows that meet everything that a request gives; all of them by default."""

    units: str | None
    segment: int | None
    search: str = ""
    pocket: int | None = None

    def unit_mask(self, explorer: Explorer) -> np.ndarray:
        mask = np.ones(len(explorer.hits), bool)
        if self.units is not None:
            ends = ([*map(int, part.split("-"))] for part in self.units.split(","))
            ranges = (range(min(pair), max(pair) + 1) for pair in ends)
            mask = unit_mask(chain.from_iterable(ranges), len(mask))
        return mask if self.segment is None else mask & explorer.segmentation.mask(self.segment)

    def rows(self, explorer: Explorer) -> np.ndarray:
        return rows_of(explorer, self.unit_mask(explorer), self.search, self.pocket)


async def _units(
    units: Annotated[
        str | None,
        Query(pattern=f"^{_RANGE}(,{_RANGE})*$", description="Ids and ranges, as in `3,10-14`."),
    ] = None,
    segment: Annotated[int | None, Query(description="The id of a segment.")] = None,
) -> Choice:
    return Choice(units, segment)


UnitChoice = Annotated[Choice, Depends(_units)]


async def _rows(
    choice: UnitChoice,
    search: Annotated[
        str, Query(max_length=200, description="Part of an identifier, in any letter case.")
    ] = "",
    pocket: Annotated[int | None, Query(description="The number of a pocket.")] = None,
) -> Choice:
    return replace(choice, search=search, pocket=pocket)


RowChoice = Annotated[Choice, Depends(_rows)]

"""The map's columns as numbers along an axis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixatlas.data.coding import UNSEEN, Coding
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.errors import ColumnError
from mixatlas.hierarchy import Hierarchy
from mixatlas.som import FittedMap


@dataclass(frozen=True)
class TreeColumn:
    """All of a table's rows in one of the map's columns."""

    name: str
    kind: Kind
    numbers: np.ndarray
    """NaN where missing. A category is its place in ``labels``, or ``UNSEEN``."""
    labels: list[str]
    """The categories in the order of their hierarchy or ranks; none for numbers and dates."""
    hierarchy: Hierarchy | None = None

    @classmethod
    def read(cls, series: pd.Series, coding: Coding, hierarchy: Hierarchy | None) -> "TreeColumn":
        codes = coding.encode(series)
        if coding.kind in MEASURED:
            return cls(coding.name, coding.kind, codes, [])
        labels = coding.labels
        order = [*range(len(labels) - coding.has_missing)]
        if hierarchy:
            order = [code for code in hierarchy.order if code < len(order)]
        else:
            codes = np.nan_to_num(codes, nan=UNSEEN).astype(np.intp)
        places = np.full(len(labels) + 1, UNSEEN, np.float32)
        places[order] = range(len(order))
        numbers = places.take(codes)
        numbers[series.isna().to_numpy()] = np.nan
        return cls(coding.name, coding.kind, numbers, [labels[code] for code in order], hierarchy)

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.numbers).any())

    @cached_property
    def branches(self) -> list[tuple[int, int]]:
        """The slices of ``labels`` that are subtrees of the hierarchy, parents first."""
        if not self.hierarchy:
            return []
        # Missing values have no place on the axis, since each split says which way they go.
        places = np.cumsum([0, *np.less(self.hierarchy.order, len(self.labels))]).tolist()
        spans = dict.fromkeys((places[n.start], places[n.stop]) for n in self.hierarchy.nodes())
        return [(start, stop) for start, stop in spans if 1 < stop - start < len(self.labels)]


class TreeColumns(dict[str, TreeColumn]):
    """Columns by name."""

    @classmethod
    def read(cls, som: FittedMap, frame: pd.DataFrame, names: Iterable[str]) -> "TreeColumns":
        axes = {axis.name: axis for axis in som.space_.axes}
        return cls(
            (name, TreeColumn.read(frame[name], axes[name].coding, axes[name].hierarchy))
            for name in names
        )

    def __missing__(self, name: str) -> TreeColumn:
        raise ColumnError(f"Column {name!r} is not among the chosen columns.")

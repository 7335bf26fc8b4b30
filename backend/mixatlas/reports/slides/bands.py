"""A column's values in one segment and in the other rows, in few enough bars for a small chart."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mixatlas._core.compute import thread_map
from mixatlas._core.wording import span_text
from mixatlas.data.coding import MISSING_LABEL
from mixatlas.data.kinds import Kind
from mixatlas.segments import Explorer
from mixatlas.segments.bins import Bins, cut_column
from mixatlas.segments.profiles import Difference
from mixatlas.segments.tallies import ratio

_MOST_BARS = 4
_MOST_GRADES = 5  # A scale of five answers is not worth joining.


class Bands(NamedTuple):
    labels: list[str]
    inside: list[float]
    """Each band's share of the segment."""
    rest: list[float]


class Spreads:
    """Some columns, cut into fine bins and added up by segment."""

    def __init__(self, explorer: Explorer, columns: set[str]) -> None:
        table, analysis = explorer.stored_sample.take(slice(None), columns), explorer.analysis
        self._ids = [segment.id for segment in explorer.segmentation.segments]
        places = explorer.segmentation.positions()[analysis.units]

        def add_up(name: str) -> tuple[Bins, np.ndarray]:
            bins = cut_column(table.frame[name], table.kinds[name], fine=True)
            shape = len(self._ids), len(bins.labels)
            cells = places * shape[1] + bins.codes
            totals = np.bincount(cells, analysis.weights, np.prod(shape))
            return bins, totals.reshape(shape)

        names = list(columns)
        self._columns = dict(zip(names, thread_map(add_up, names), strict=True))

    def bands(self, difference: Difference, segment: int) -> Bands:
        """Return the bars behind a difference. Like its text, they are of rows with a value."""
        bins, totals = self._columns[difference.column]
        inside = totals[self._ids.index(segment)]
        sides, labels = np.array([inside, totals.sum(axis=0) - inside]), bins.labels
        if difference.value == MISSING_LABEL:
            labels = ["known", "missing"]
            sides = np.column_stack([sides[:, :-1].sum(axis=1), sides[:, -1]])
        elif bins.has_missing:
            labels, sides = labels[:-1], sides[:, :-1]
        shares = np.nan_to_num(ratio(sides, sides.sum(axis=1, keepdims=True)))
        if difference.value is None:
            labels, shares = _ranges(bins, difference.kind, shares)
        elif len(labels) > _MOST_GRADES:
            labels, shares = _main_values(labels, shares, difference.value)
        return Bands(labels, *shares.tolist())


def _ranges(bins: Bins, kind: Kind, shares: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Join bins at about the quartiles, with the segment counting as much as all other rows."""
    assert bins.edges is not None
    reached = shares.mean(axis=0).cumsum()
    splits = np.flatnonzero((reached[:-1] > 0) & (reached[:-1] < reached[-1]))
    starts = [0]
    if len(splits):
        quartiles = np.arange(1, _MOST_BARS) / _MOST_BARS
        starts += np.unique(
            splits[np.abs(reached[splits, None] - quartiles).argmin(0)] + 1
        ).tolist()
    bounds = [None, *bins.edges.tolist(), None]
    labels = [
        bins.labels[start]
        if stop == start + 1
        else span_text(bounds[start], bounds[stop], kind, bins.whole)
        for start, stop in pairwise([*starts, len(reached)])
    ]
    return labels, np.add.reduceat(shares, starts, axis=1)


def _main_values(labels: list[str], shares: np.ndarray, value: str) -> tuple[list[str], np.ndarray]:
    """Keep ``value`` and the commonest other categories, and pool the rest."""
    ranked = np.lexsort((-shares.max(axis=0), np.not_equal(labels, value)))
    kept, pooled = np.sort(ranked[: _MOST_BARS - 1]), ranked[_MOST_BARS - 1 :]
    names = [*(labels[at] for at in kept), f"({len(pooled):,} others)"]
    return names, np.column_stack([shares[:, kept], shares[:, pooled].sum(axis=1)])

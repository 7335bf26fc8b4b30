"""The rows of a long table that come first in each order, so that a page needs no search of all.

Rows are listed by group: a group is the rows of one unit that share a pocket, or have none. Any
choice of units and pocket is a set of groups, and its first rows are among those groups' first.
"""

from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

Order = Literal["table", "typical", "unusual"]
Results = dict[str, np.ndarray]
"""Some rows' ``positions``, ``units``, ``pockets``, ``misfits``, ``distances`` and ``held_out``."""

_ORDERS: tuple[Order, ...] = get_args(Order)
_UNUSUAL_PER_PLACE = 100
"""Also keep this times ``n_places`` of the most unusual rows, which cluster in a few units."""


@dataclass(frozen=True)
class Shortlist:
    rows: Results
    """By rising position."""
    bounds: np.ndarray
    """Orders x units x pockets: the lowest key of a row that is left out."""
    firsts: np.ndarray
    """Likewise, the first position of such a row. Equal keys are in the table's order."""
    n_places: int
    """How many rows each group keeps for each order."""

    @classmethod
    def empty(cls, n_units: int, n_pockets: int, n_places: int) -> Self:
        none = np.full((len(_ORDERS), n_units, n_pockets), np.inf)
        return cls({}, none, none, n_places)

    def offered(self, later: Results) -> Self:
        """Return the shortlist after also considering some later rows of the table."""
        bounds, firsts = (a.reshape(len(_ORDERS), -1).copy() for a in (self.bounds, self.firsts))
        has_hope = (_keys(later) < bounds[:, self._groups(later)]).any(axis=0)
        rows = {
            name: np.concatenate([self.rows.get(name, own[:0]), own[has_hope]])
            for name, own in later.items()
        }
        keys, groups = _keys(rows), self._groups(rows)
        sizes = np.bincount(groups)
        places = np.arange(len(groups)) - np.repeat(sizes.cumsum() - sizes, sizes)
        is_kept = np.zeros(len(groups), bool)
        for order, own in zip(_ORDERS, keys, strict=True):
            ranked = np.argsort(own, kind="stable")
            if order == "unusual":
                is_kept[ranked[: _UNUSUAL_PER_PLACE * self.n_places]] = True
            by_group = ranked[np.argsort(groups[ranked], kind="stable")]
            is_kept[by_group[places < self.n_places]] = True
        for bound, first, own in zip(bounds, firsts, keys, strict=True):
            earlier = bound.copy()
            np.minimum.at(bound, groups[~is_kept], own[~is_kept])
            first[bound < earlier] = np.inf
            at_bound = ~is_kept & (own == bound[groups])
            np.minimum.at(first, groups[at_bound], rows["positions"][at_bound].astype(float))
        kept, shape = {name: own[is_kept] for name, own in rows.items()}, self.bounds.shape
        return type(self)(kept, bounds.reshape(shape), firsts.reshape(shape), self.n_places)

    def first(
        self, chosen: np.ndarray, order: Order, offsets: np.ndarray, count: int
    ) -> np.ndarray | None:
        """Return the positions of the first ``count`` rows of some groups, or None if in doubt.

        ``chosen`` is a mask of units x pockets. ``offsets`` adds to the keys, by unit.
        """
        rows, at = self.rows, _ORDERS.index(order)
        among = np.flatnonzero(chosen[rows["units"], rows["pockets"]])
        keys = offsets[rows["units"][among]] + _keys(rows)[at, among]
        best = np.argsort(keys, kind="stable")[:count]
        positions, limits = rows["positions"][among[best]], (offsets[:, None] + self.bounds[at])
        rival = min(zip(limits[chosen], self.firsts[at][chosen], strict=True), default=(np.inf,))
        if not count or rival[0] == np.inf:
            return positions
        return positions if len(best) == count and (keys[best[-1]], positions[-1]) < rival else None

    def find(self, positions: np.ndarray) -> np.ndarray | None:
        """Return where the rows at some positions are listed, or None unless all of them are."""
        listed = self.rows["positions"]
        if len(positions) > len(listed):
            return None
        found = np.searchsorted(listed, positions).clip(max=len(listed) - 1)
        return found if np.array_equal(listed[found], positions) else None

    def _groups(self, rows: Results) -> np.ndarray:
        return rows["units"].astype(np.int32) * self.bounds.shape[2] + rows["pockets"]


def _keys(rows: Results) -> np.ndarray:
    """Return the rows' sort keys, one array for each of ``_ORDERS``. Lower keys come first."""
    return np.array([rows["positions"], rows["distances"], -rows["misfits"]], np.float64)

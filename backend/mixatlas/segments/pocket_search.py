"""Search binned columns for short rules, no two of which overlap, under which a response runs high.

The rules start as the high leaves of a decision tree. An ordinary tree takes whichever split looks
best at once. This search follows several, and keeps the one that ends in the best leaves.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from mixatlas.segments.bins import Bins
from mixatlas.segments.conditions import MAX_LISTED_VALUES

MAX_POCKETS = 8
MAX_POCKET_CONDITIONS = 4

_SPLITS_FOLLOWED = (3, 2, 1, 1, 1)
"""How many columns' splits are followed at each depth."""
_FEWEST_ROWS = 20  # Fewer would leave next to no held-out rows to measure.
_SMALLEST_SHARE = 0.01
_POCKET_WORTH = 0.001
"""The share of the response's variance that a pocket must explain to be worth reading."""
_CONDITION_COST = 0.3
"""The extra cost of each condition. On the tuning tables, 1 gave fewer and less sharp pockets."""

Box = dict[int, np.ndarray]
"""A rule: for the place of each column that it tests, a mask of the bins that pass."""


class BinnedColumn(NamedTuple):
    bins: Bins
    nameable: np.ndarray | None
    """For unordered categories, a mask of the bins that a rule may list. Otherwise None."""


class _Found(NamedTuple):
    worth: float
    box: Box


def find_boxes(
    columns: list[BinnedColumn],
    rows: np.ndarray,
    response: np.ndarray,
    weights: np.ndarray,
    dependence: float,
) -> list[Box]:
    """Return the best rules for the rows at some positions.

    ``response``, from 0 to 1, and ``weights``, above 0, have a value for each of ``rows``.
    ``dependence`` says how many rows are worth one independent row.
    """
    if not (columns and len(rows) and np.ptp(response)):
        return []
    search = _Search(columns, rows, response, weights / weights.mean(), dependence)
    return search.shortened([found.box for found in search.grow({}, np.arange(len(rows)), 0)])


class _Search:
    def __init__(
        self,
        columns: list[BinnedColumn],
        rows: np.ndarray,
        response: np.ndarray,
        weights: np.ndarray,
        dependence: float,
    ) -> None:
        self.columns, self.codes = columns, [column.bins.codes[rows] for column in columns]
        self.terms = np.array([weights, weights * response])
        self.base = base = self.terms[1].mean()
        self.variance = np.average((response - base) ** 2, weights=weights)
        # A rare class's pockets may be smaller: down to a tenth of the number of its cases.
        self.fewest = max(_FEWEST_ROWS, len(rows) * min(_SMALLEST_SHARE, base / 10))
        # On a long table even a useless gap is significant. So require a rate 50% above the base
        # rate, or a fifth of a standard deviation above it if that is less.
        self.least_gap = min(base / 2, self.variance**0.5 / 5)
        self.luck = dependence * np.mean(weights**2)
        self.cost = max(self.luck * np.log(2 * len(columns)), _POCKET_WORTH * len(rows))

    def grow(self, box: Box, rows: np.ndarray, depth: int) -> list[_Found]:
        """Return the best pockets inside a box that holds ``rows``: itself, parts of it or none."""
        if len(rows) < self.fewest:
            return []
        worth = self._worth(box, rows)
        choices = [[_Found(worth, box)] if worth > 0 else []]
        if depth < len(_SPLITS_FOLLOWED):
            for place, parts in self._splits(box, rows)[: _SPLITS_FOLLOWED[depth]]:
                codes, inside = self.codes[place][rows], []
                for part in parts:
                    inside += self.grow(box | {place: part}, rows[part[codes]], depth + 1)
                choices.append(sorted(inside, key=lambda found: -found.worth)[:MAX_POCKETS])
        return max(choices, key=lambda choice: sum(found.worth for found in choice))

    def shortened(self, boxes: list[Box]) -> list[Box]:
        """Drop each condition that adds too little, unless it keeps two pockets disjoint."""
        for at, box in enumerate(boxes):
            others = boxes[:at] + boxes[at + 1 :]
            for place in list(box):
                shorter = {other: box[other] for other in box if other != place}
                if shorter and all(_are_apart(shorter, other) for other in others):
                    box = max(shorter, box, key=lambda b: self._worth(b, self._rows_in(b)))
            boxes[at] = box
        return boxes

    def _rows_in(self, box: Box) -> np.ndarray:
        return np.flatnonzero(np.all([box[place][self.codes[place]] for place in box], axis=0))

    def _worth(self, box: Box, rows: np.ndarray) -> float:
        """Return the squared z-score of some rows, if high, less the cost of stating their rule."""
        size, hits = self.terms[:, rows].sum(axis=1)
        gap = hits / size - self.base
        surprise = size * gap**2 / self.variance if gap >= self.least_gap else 0
        return float(surprise - self.cost * (1 + _CONDITION_COST * len(box)))

    def _splits(self, box: Box, rows: np.ndarray) -> list[tuple[int, list[np.ndarray]]]:
        """Return each column's best split, best first, as its place and each part's bins.

        A split is left out if it gains no more than the best of as many random ones would.
        """
        terms, offers = self.terms[:, rows], []
        mean = terms[1].sum() / terms[0].sum()
        variance = (terms[1] ** 2 / terms[0]).sum() / terms[0].sum() - mean**2
        if variance < 1e-12:
            return []
        # A number varies less than a yes or no with the same mean, so its gaps count for more.
        noise = self.luck * variance / (mean * (1 - mean))
        for place in box if len(box) == MAX_POCKET_CONDITIONS else range(len(self.columns)):
            column, codes = self.columns[place], self.codes[place][rows]
            allowed = box.get(place, np.ones(len(column.bins.labels), bool))
            totals = np.array([np.bincount(codes, term, len(allowed)) for term in terms])
            parts = _candidates(column, allowed, totals)
            sizes, hits = np.moveaxis(parts @ totals.T, -1, 0)
            gains = rel_entr(hits, sizes * mean) + rel_entr(
                (sizes - hits).clip(0), sizes * (1 - mean)
            )
            gains = gains.sum(axis=1) * ((sizes >= self.fewest).sum(axis=1) >= 2) / noise
            tried = len(self.columns) * _n_splits(column, int(np.count_nonzero(totals[0])))
            if (gain := gains.max(initial=0) - np.log(tried)) > 0:
                # Of thresholds that fit equally well, the middle one leaves most room.
                tied = np.flatnonzero(gains == gains.max())
                offers.append((-gain, place, list(parts[tied[len(tied) // 2]])))
        return [(place, parts) for _, place, parts in sorted(offers, key=lambda offer: offer[:2])]


def _n_splits(column: BinnedColumn, n_bins: int) -> int:
    """Return how many splits of a column the best one was, in effect, chosen from."""
    if column.nameable is None:
        return n_bins
    return sum(math.comb(n_bins, size) for size in range(1, MAX_LISTED_VALUES + 1))


def _candidates(column: BinnedColumn, allowed: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return splits x parts x bins: the ways to divide the ``allowed`` bins in few words."""
    places = np.arange(len(allowed))
    if column.nameable is None:  # A missing value is in no range, so it forms a third part.
        missing = (places == places[-1]) & column.bins.has_missing
        known = allowed & ~missing
        below = known & (places <= np.flatnonzero(known)[:, None])
        return np.stack(np.broadcast_arrays(below, known & ~below, allowed & missing), axis=1)
    listed = np.array([*_value_lists(allowed & column.nameable, totals)], bool)
    listed = listed.reshape(-1, len(allowed))
    rest = allowed & ~listed
    is_short = np.minimum(rest.sum(axis=1), (~rest).sum(axis=1)) <= MAX_LISTED_VALUES
    return np.stack([listed, rest], axis=1)[is_short]


def _value_lists(offered: np.ndarray, totals: np.ndarray) -> Iterator[np.ndarray]:
    """Yield masks of the few highest values, and of the few lowest."""
    size, hits = totals
    # Ranking by z-score keeps a rare value from crowding out a common one that is nearly as high.
    present = np.flatnonzero(offered & (size > 0))
    excess = hits[present] - size[present] * hits.sum() / max(size.sum(), 1e-12)
    for scale in (np.sqrt(size[present]), size[present]):
        order = present[np.argsort(excess / scale, kind="stable")]
        for ranked in (order, order[::-1]):
            mask = np.zeros(len(size), bool)
            for value in ranked[:MAX_LISTED_VALUES]:
                mask[value] = True
                yield mask.copy()


def _are_apart(first: Box, second: Box) -> bool:
    """Whether no row, seen or unseen, can meet both rules."""
    return any(not (first[place] & second[place]).any() for place in first.keys() & second.keys())

"""Find the splits that say most about the class. Every search counts all of a node's rows."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mixatlas._core.compute import Item, thread_map
from mixatlas._core.stats import total_entropy
from mixatlas.data.kinds import LARGEST_NUMBER, MEASURED
from mixatlas.mining.axes import TreeColumn, TreeColumns
from mixatlas.mining.splits import Line, Side, Split, Threshold, ValueSet, measured, places

_CANDIDATES = 512
_LINE_ROUNDS = 6
_LEAST_GAIN = 1e-6
_RANKED_CLASSES = 4
_ROWS_WORTH_A_THREAD = 20_000
_MINUTES_A_DAY = 1440


@dataclass(frozen=True)
class Group:
    """Some rows, in order of class."""

    rows: np.ndarray
    codes: np.ndarray
    n_classes: int

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each class starts, and where the last one ends."""
        return self.codes.searchsorted(np.arange(self.n_classes + 1, dtype=self.codes.dtype))

    @cached_property
    def counts(self) -> np.ndarray:
        return np.diff(self.starts)

    def where(self, mask: np.ndarray) -> Self:
        return type(self)(self.rows.compress(mask), self.codes.compress(mask), self.n_classes)

    def by_class(self, values: np.ndarray) -> list[np.ndarray]:
        """Cut an array with a value for each row into the classes that have rows."""
        return [
            values[self.starts[code] : self.starts[code + 1]] for code in self.counts.nonzero()[0]
        ]


class BestSplit(NamedTuple):
    split: Split
    gain: float
    """The fall in the class's entropy, summed over the rows, in nats."""
    cost: float
    """The log of the number of splits tried: about what the best of them gains by luck."""

    @property
    def worth(self) -> float:
        return self.gain - self.cost


class _Cut(NamedTuple):
    low: float
    high: float
    """Any threshold above ``low`` and up to ``high`` makes this cut."""
    missing: Side
    gain: float


class _Runs(NamedTuple):
    """Sets of a column's values, each ``order[start:stop]``, and the cost of trying them."""

    order: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    cost: float


def gain_of(passing: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Return the entropy that a split removes, from the class counts of one side and of both."""
    return total_entropy(total) - total_entropy(passing) - total_entropy(total - passing)


def best_splits(columns: TreeColumns, group: Group) -> list[BestSplit]:
    """Return the best split of each column that can be split, worthiest first."""
    found = _each(lambda column: best_split(column, group), columns.values(), group)
    return sorted(found, key=lambda each: -each.worth)


def best_split(column: TreeColumn, group: Group) -> BestSplit | None:
    """Return a column's best threshold or set of values; None if no split gains anything."""
    if column.kind not in MEASURED:
        return _best_values(column, group)
    cut = _best_cut(column.numbers.take(group.rows), group)
    if cut is None:
        return None
    unit = _MINUTES_A_DAY if column.kind == "date" and cut.high - cut.low < 1 else 1
    under = _roundest(cut.low, cut.high, unit)
    split = Threshold(column=column.name, under=under, missing=cut.missing)
    return BestSplit(split, cut.gain, math.log(len(group.rows)))


def best_line(
    columns: TreeColumns, group: Group, across: str, up: str, near: float | None = None
) -> BestSplit | None:
    """Fit a line of any slope, or one within 45 degrees of the slope ``near``."""
    x, y = (measured(columns, name).numbers.take(group.rows) for name in (across, up))
    # Scale slopes so that angles are as they look in a square plot.
    aspect = _spread(y) / _spread(x)

    def tilt(angle: float) -> BestSplit | None:
        slope = float(f"{aspect * math.tan(angle):.3g}")
        if abs(slope) > LARGEST_NUMBER or (cut := _best_cut(y - slope * x, group)) is None:
            return None
        # Stay clear of the nearest rows, so that rounding the intercept moves none across the line.
        margin = (cut.high - cut.low) / 10
        intercept = _roundest(cut.low + margin, cut.high - margin)
        if abs(intercept) > LARGEST_NUMBER:
            return None
        line = Line(column=up, across=across, slope=slope, intercept=intercept, missing=cut.missing)
        return BestSplit(line, cut.gain, 2 * math.log(len(x)))

    # With few rows the gain has many local maxima, so the search needs more starts.
    n_starts = int(np.clip(1_000_000 // (len(x) * np.count_nonzero(group.counts)), 6, 60))
    step = (math.pi if near is None else math.pi / 2) / n_starts
    angles = math.atan((near or 0) / aspect) + step * (np.arange(n_starts) - (n_starts - 1) / 2)
    lines: list[BestSplit] = []
    for _ in range(_LINE_ROUNDS):
        lines += _each(tilt, angles, group)
        if not lines:
            return None
        best = max(lines, key=lambda line: line.gain)
        assert isinstance(best.split, Line)
        step /= 2
        angles = math.atan(best.split.slope / aspect) + np.array([-step, step])
    return best


def _each(
    search: Callable[[Item], BestSplit | None], items: Iterable[Item], group: Group
) -> list[BestSplit]:
    threaded = len(group.rows) >= _ROWS_WORTH_A_THREAD
    return [*filter(None, thread_map(search, items) if threaded else map(search, items))]


def _spread(numbers: np.ndarray) -> float:
    some = numbers[:: 1 + len(numbers) // 5000]
    some = some[~np.isnan(some)]
    return (float(some.std()) if some.size else 0) or 1.0


def _choose(passing: np.ndarray, missing: np.ndarray, total: np.ndarray) -> tuple[int, Side, float]:
    """Pick among candidates (each a row of class counts), and the side for missing values."""
    sides = np.stack([passing, passing + missing]) if missing.any() else passing[None]
    gains = gain_of(sides, total)
    with_missing, index = divmod(int(gains.argmax()), len(passing))
    # No training row has a missing value, so send missing values to the larger side.
    if not missing.any():
        return index, "yes" if 2 * passing[index].sum() > total.sum() else "no", gains[0, index]
    return index, "yes" if with_missing else "no", gains[with_missing, index]


def _best_cut(numbers: np.ndarray, group: Group) -> _Cut | None:
    """Try evenly spread thresholds, then all those around the best. Sorts ``numbers``."""
    parts, total = group.by_class(numbers), group.counts[group.counts > 0]
    for part in parts:
        part.sort()
    parts = [part[: part.searchsorted(np.nan)] for part in parts]
    missing = total - [len(part) for part in parts]
    if (missing == total).all():
        return None
    near, best = parts, np.empty(0)  # The values still in question, and the best edge so far.
    for _ in range(3):
        stride = 1 + sum(map(len, near)) // _CANDIDATES
        edges = np.unique(np.concatenate([best, *(part[::stride] for part in near)]))
        under = np.column_stack([part.searchsorted(edges) for part in parts])
        index, side, gain = _choose(under, missing, total)
        if stride == 1:
            break
        low, best, high = np.split(np.r_[-np.inf, edges, np.inf][index : index + 3], 3)
        near = [p[p.searchsorted(low[0], "right") : p.searchsorted(high[0])] for p in near]
    if gain < _LEAST_GAIN:
        return None
    lower = [part[n - 1] for part, n in zip(parts, under[index], strict=True) if n]
    return _Cut(float(max(lower, default=edges[index])), float(edges[index]), side, float(gain))


def _best_values(column: TreeColumn, group: Group) -> BestSplit | None:
    """Try runs of values in the column's own order and, unless it is ordered, in ranked orders."""
    size, total = len(column.labels), group.counts[group.counts > 0]
    parts = group.by_class(places(column, group.rows))
    table = np.column_stack([np.bincount(part, minlength=size + 1) for part in parts])
    table, missing = table[:size], table[size]
    present = np.flatnonzero(table.any(axis=1))
    if not len(present):
        return None
    searches = [_own_runs(column, present)]
    if column.kind != "ordered":
        # With two classes, the best of all sets is a run of the values ranked by a class's share.
        shares = table[present].T / table[present].sum(axis=1)
        searches += [_ranked_runs(present, shares[c]) for c in np.argsort(-total)[:_RANKED_CLASSES]]

    found = []
    for order, starts, stops, cost in searches:
        sums = np.cumulative_sum(table[order], axis=0, include_initial=True)
        index, side, gain = _choose(sums[stops] - sums[starts], missing, total)
        if gain >= _LEAST_GAIN:
            values = [column.labels[at] for at in np.sort(order[starts[index] : stops[index]])]
            split = ValueSet(column=column.name, values=values, missing=side)
            found.append(BestSplit(split, float(gain), cost))
    return max(found, key=lambda each: each.worth, default=None)


def _own_runs(column: TreeColumn, present: np.ndarray) -> _Runs:
    """Return the beginnings of an ordered column; or else no value, each one, and each subtree."""
    if column.kind == "ordered":
        stops = present[:: 1 + len(present) // _CANDIDATES]
        starts = np.zeros_like(stops)
    else:
        branches = np.array(column.branches, np.intp).reshape(-1, 2)
        starts, stops = np.vstack([(0, 0), present[:, None] + (0, 1), branches]).T
    return _Runs(np.arange(len(column.labels)), starts, stops, math.log(len(present)))


def _ranked_runs(present: np.ndarray, shares: np.ndarray) -> _Runs:
    """Cut the values at each share, and take the shorter side, which makes the shorter rule."""
    ranking, n_values = np.argsort(shares), len(present)
    cuts = shares[ranking].searchsorted(shares)
    lower = 2 * cuts < n_values
    starts, stops = np.where(lower, 0, cuts), np.where(lower, cuts, n_values)
    # Ranking in effect searches all 2 ** (values - 1) sets, so it is charged for that many. The
    # small extra cost lets a run of values in the column's own order win a tie.
    cost = max(math.log(n_values), (n_values - 1) * math.log(2)) + _LEAST_GAIN
    return _Runs(present[ranking], starts, stops, cost)


def _roundest(low: float, high: float, unit: int = 1) -> float:
    """Return a number above ``low`` and up to ``high`` with few digits, counted in ``1/unit``."""
    if low < high:
        middle = (low / 2 + high / 2) * unit
        coarsest = math.floor(math.log10((high - low) * unit))
        for digits in (-coarsest, 1 - coarsest):
            for rough in (middle, high * unit):
                if low < (number := round(rough, digits) / unit) <= high:
                    return number
    return high

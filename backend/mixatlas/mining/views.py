"""What the plots draw: a sample of rows, where each lies on each axis, and the best pairs."""

from itertools import combinations

import numpy as np

from mixatlas._core.records import Record
from mixatlas._core.stats import cross_counts, sample_rows, total_entropy
from mixatlas._core.wording import exact, round_steps
from mixatlas.data.coding import quantile_bins
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.mining.axes import TreeColumn, TreeColumns
from mixatlas.mining.best_splits import Group

MAX_DRAWN = 2000
MAX_OUTLIERS = 40
MISSING_PLACE = -0.07

_PSEUDO_ROWS = 4
_MAX_JITTERED_SPAN = 120


class Tick(Record):
    label: str
    place: float


class PlotAxis(Record):
    """A number ``v`` has the place ``(v - low) / (high - low)``; a category counts as its index."""

    column: str
    kind: Kind
    low: float
    high: float
    whole: bool
    """Whether values are few and one apart, so that their points are spread around them."""
    has_missing: bool
    clipped: bool
    """Whether some far values are drawn at an end of the axis."""
    ticks: list[Tick]
    """Categories come commonest first."""
    values: list[str]
    """The categories, in the order of their hierarchy."""
    branches: list[tuple[int, int]]
    """The slices of ``values`` that are subtrees of the hierarchy."""


class Points(Record):
    """Some rows, in a random order."""

    rows: list[int]
    """Each one's position in the table, from 0."""
    classes: list[int]
    places: list[list[float]]
    """Axes x rows, from 0 to 1. Far values stop at the ends, and missing ones lie near -0.07."""


class Pair(Record):
    x: str
    y: str
    separation: float
    """The share of the log loss of a row's class that the other rows in its grid cell save."""


class PlotClass(Record):
    label: str
    colour: str
    rows: int


class PlotData(Record):
    coloured_by: str
    classes: list[PlotClass]
    """The target's classes or, without a target, the segments."""
    rows: int
    sentence: str
    """Which rows are drawn."""
    axes: list[PlotAxis]
    points: Points
    pairs: list[Pair]
    """Best first."""


class Range(Record):
    """A stretch of an axis, in its numbers or its categories' indexes. An end may be open.

    Examples
    --------
    >>> from mixatlas import Explorer, Workspace, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> analysis = analyze(frame, target="Class", columns=["N1", "N2"], guided=False)
    >>> explorer = Explorer(analysis, frame)
    >>> Workspace(explorer).pick(ranges=[Range(column="N1", low=1e9)]).rows  # None is so high.
    0
    """

    column: str
    low: float | None = None
    high: float | None = None
    missing: bool = False
    """Whether rows without a value are inside."""

    def holds(self, columns: TreeColumns, rows: np.ndarray) -> np.ndarray:
        """Return a mask of those of the rows at some positions that lie in the range."""
        numbers = columns[self.column].numbers.take(rows).astype(float, copy=False)
        inside = numbers >= (-np.inf if self.low is None else self.low)
        inside &= numbers <= (np.inf if self.high is None else self.high)
        return inside | np.isnan(numbers) if self.missing else inside


class Picked(Record):
    rows: int
    units: list[int]
    """The units that hold any of them."""
    points: Points


def draw_rows(group: Group, errors: np.ndarray) -> Group:
    """Sample the rows that fit the map worst, a minimum of each class, and others in proportion."""
    if len(group.rows) <= MAX_DRAWN:
        return group
    counts = group.counts[group.counts > 0]
    floors = np.minimum(counts, MAX_DRAWN // 4 // len(counts))
    spare = (MAX_DRAWN - MAX_OUTLIERS - floors.sum()) / (counts - floors).sum()
    quotas = floors + ((counts - floors) * spare).astype(int)
    kept = np.zeros(len(group.rows), bool)
    for part, quota in zip(group.by_class(kept), quotas, strict=True):
        part[sample_rows(len(part), quota)] = True
    kept[np.argpartition(errors.take(group.rows), -MAX_OUTLIERS)[-MAX_OUTLIERS:]] = True
    return group.where(kept)


def axis_of(column: TreeColumn, rows: np.ndarray) -> PlotAxis:
    """Fit an axis and its ticks to some rows of a column."""
    numbers = column.numbers.take(rows)
    known = numbers[~np.isnan(numbers)]
    low, high, whole = -0.5, len(column.labels) - 0.5, True
    if column.kind in MEASURED:
        least, first, last, most = np.quantile(known if known.size else 0, [0, 0.025, 0.975, 1])
        reach = (last - first) or np.inf  # A few wild values must not squash all the others.
        low, high = max(least, first - reach), min(most, last + reach)
        whole = bool(high - low <= _MAX_JITTERED_SPAN and not (known % 1).any())
        pad = max(0.03 * (high - low), 0.5 * whole) or 0.5
        low, high = low - max(pad, abs(low) * 1e-12), high + max(pad, abs(high) * 1e-12)
        finest = float(whole or (column.kind == "date" and high - low > 2))
        steps = round_steps(low, high, 8, finest)
        ticks = [(step, exact(step, column.kind)) for step in steps]
    else:
        counts = np.bincount(known.astype(np.intp), minlength=len(column.labels))
        ticks = [(at, column.labels[at]) for at in np.argsort(-counts, kind="stable")]
    return PlotAxis(
        column=column.name,
        kind=column.kind,
        low=low,
        high=high,
        whole=whole,
        has_missing=known.size < numbers.size,
        clipped=bool(((known < low) | (known > high)).any()),
        ticks=[Tick(label=label, place=(at - low) / (high - low)) for at, label in ticks],
        values=column.labels,
        branches=column.branches,
    )


def points_of(
    columns: TreeColumns, axes: list[PlotAxis], drawn: Group, positions: np.ndarray
) -> Points:
    """Place rows on axes. They are shuffled, so that no class is always drawn on top.

    ``positions`` says where each of the columns' rows lies in the table.
    """
    order = np.argsort(_noise(drawn.rows, 0))
    rows, places = drawn.rows[order], []
    for seed, axis in enumerate(axes, 1):
        jitter = _noise(rows, seed) - 0.5
        numbers = columns[axis.column].numbers.take(rows) + 0.7 * axis.whole * jitter
        place = np.clip((numbers - axis.low) / (axis.high - axis.low), 0, 1)
        places.append(np.where(np.isnan(place), MISSING_PLACE + 0.04 * jitter, place).round(3))
    classes = drawn.codes[order].tolist()
    return Points(rows=positions[rows].tolist(), classes=classes, places=np.array(places).tolist())


def _noise(rows: np.ndarray, seed: int) -> np.ndarray:
    """Return a number from 0 to 1 for each row, so that a row keeps its spot in any sample."""
    return np.sin(rows * 12.9898 + seed * 78.233) * 43758.5453 % 1


def rank_pairs(columns: TreeColumns, group: Group) -> list[Pair]:
    """Score each pair by how well a grid over it predicts the class of a row that is left out."""
    some = sample_rows(len(group.rows))
    rows, codes = group.rows[some], group.codes[some].astype(np.intp)
    counts, n_bins = np.bincount(codes), int(np.clip(0.8 * len(rows) ** (1 / 3), 2, 16))
    bins = {}
    for name, column in columns.items():
        levels, _ = quantile_bins(column.numbers.take(rows), n_bins)
        bins[name] = levels.astype(np.intp) + 1
    doubt, prior = float(total_entropy(counts)), _PSEUDO_ROWS * counts / len(rows)
    pairs = []
    for x, y in combinations(columns, 2):
        cells = bins[x] * (bins[y].max() + 1) + bins[y]
        table = cross_counts(cells, codes, cells.max() + 1, len(counts))
        cell, code = table.nonzero()
        alike, others = table[cell, code], table.sum(axis=1)[cell] - 1
        loss = -alike @ np.log((alike - 1 + prior[code]) / (others + _PSEUDO_ROWS))
        pairs.append((1 - loss / doubt if doubt else 0, x, y))
    pairs.sort(key=lambda pair: -pair[0])
    return [Pair(x=x, y=y, separation=max(0, separation)) for separation, x, y in pairs]

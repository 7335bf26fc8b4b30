"""Find a table's groups: fit mixtures of several sizes, and fit them again to resamples."""

from dataclasses import dataclass

import numpy as np

from mixatlas._core.compute import thread_map
from mixatlas._core.linear import one_blas_thread
from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.stats import cross_counts, draw_by_weight
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import Kind
from mixatlas.data.tally import Rows
from mixatlas.groups.embedding import principal_axes
from mixatlas.groups.informative import SEARCH_ROWS, InformativeColumns
from mixatlas.groups.kmeans import k_means, memberships
from mixatlas.groups.lens import Groups
from mixatlas.groups.mixtures import Emphasis, Fitter, Mixtures
from mixatlas.groups.reducer import Reducer
from mixatlas.groups.stability import stabilities
from mixatlas.groups.verdict import JUDGED_ROWS, MAX_SUGGESTED, MIN_ROWS_A_SEGMENT, judge
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.tables import Table

# The numbers of groups that are fitted. Any other is made by merging groups of the next larger.
_COUNTS = (*range(2, MAX_SUGGESTED + 1), 15, 19, 24, 30)

# Runs of k-means and steps of EM, on SEARCH_ROWS rows. A shorter table gets up to twice as many.
_STARTS = 16
_STEPS = 15
# Steps of EM on the whole sample. Few are needed, since the search has nearly converged.
_LAST_STEPS = 3
# Refits only measure stability, so each is a shorter search on fewer rows.
_REFITS = 4
_REFIT_ROWS = 1000
_REFIT_STARTS = 3
_REFIT_STEPS = 6

_DIMENSIONS = 24  # The most dimensions of the lens. Each one slows every search for a row's unit.
# The lens's variance as a multiple of the columns'. With less, more units mix two groups.
_PULL = 2
# Beyond this many rows, skip the largest mixtures: they cost the most, and the map is fine enough
# without them.
_LONG_TABLE = 20_000


def find_groups(
    table: Table,
    columns: list[str],
    options: AnalysisOptions,
    n_axes: int,
    weights: np.ndarray | None,
    progress: Progress = silent,
) -> Groups | None:
    """Find groups in some columns of a table; None if there are too few different rows to tell.

    A mixture model is fitted for each of several numbers of groups, and again to resamples of the
    rows. The result says which number to suggest, and gives a map dimensions that keep each group
    together. ``n_axes`` is how many columns the map will have, to scale those dimensions by.

    Examples
    --------
    >>> from mixatlas import examples
    >>> table = Table.from_frame(examples.drink())
    >>> groups = find_groups(table, ["Drink", "N1"], AnalysisOptions(), n_axes=2, weights=None)
    >>> groups.grouping.clear
    True
    """
    kinds: dict[str, Kind] = {
        name: "categorical" if name in (options.hierarchies or ()) else table.kinds[name]
        for name in columns
        if (options.weights or {}).get(name) != 0
    }
    n_rows = len(table.frame) if weights is None else np.count_nonzero(weights)
    if not kinds or n_rows < 2 * MIN_ROWS_A_SEGMENT:
        return None
    inputs = Inputs(table.frame, kinds, None)
    rng = np.random.default_rng(options.random_state)
    with one_blas_thread():
        informative = InformativeColumns.of(inputs, weights, options, rng, span(progress, 0, 0.3))
        if not informative:
            return None
        finest = MAX_SUGGESTED if len(table.frame) > _LONG_TABLE else max(_COUNTS)
        return _find(informative, options.n_segments, finest, n_axes, rng, span(progress, 0.3, 1))


def _find(
    informative: InformativeColumns,
    n_segments: int | None,
    finest: int,
    n_axes: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Groups:
    """Fit the mixtures. Those of up to ``finest`` groups shape the map, as does the one shown."""
    n_rows = len(informative.rows)
    counts = np.unique([count for count in (*_COUNTS, n_segments or 2) if 2 <= count <= n_rows / 2])
    points = informative.points(informative.filled[:SEARCH_ROWS])
    points = points @ principal_axes(points, max(_COUNTS), rng)
    reducer = Reducer.of(informative, points, rng)
    emphasis = Emphasis.of(informative.space.hierarchies, informative.powers)
    search = _Search(
        reducer.reduce(informative.filled), points, emphasis, counts, informative.row_weights
    )
    jobs = zip([search.fit, *[search.refit] * _REFITS], rng.spawn(1 + _REFITS), strict=True)
    mixtures, *refits = thread_map(lambda job: job[0](job[1]), jobs, span(progress, 0, 0.8))

    # From here on, gaps are filled as in a row that is scored later: not from other rows.
    placing = Fitter(reducer.reduce(informative.rows[:SEARCH_ROWS]), emphasis)
    labels, *again = thread_map(placing.labels, [mixtures, *refits])
    overlaps = [
        np.array([cross_counts(other[:, at], labels[:, at], n, n) for other in again], np.float32)
        for at, n in enumerate(counts)
    ]
    judged = np.arange(len(labels))
    if informative.row_weights is not None:
        # Drop rows of low weight at random, but repeat no heavy row: its copies would look like a
        # group.
        judged = np.unique(draw_by_weight(informative.row_weights[judged], len(judged), rng))
        judged = np.union1d(judged, np.arange(2 * MIN_ROWS_A_SEGMENT))
    judged = judged[:JUDGED_ROWS]
    n_judged = min(MAX_SUGGESTED, len(judged) // MIN_ROWS_A_SEGMENT) - 1
    grouping = judge(
        informative.filled[judged],
        informative.points,
        labels[judged, :n_judged],
        [float(stabilities(each, np.eye(each.shape[1])).mean()) for each in overlaps[:n_judged]],
    )

    shown = n_segments or grouping.suggested
    shaping = np.flatnonzero((counts <= finest) | (counts == shown)).tolist()
    places, variances = _places(labels[:, shaping], counts[shaping], shown, n_axes, rng)
    return Groups(reducer, mixtures, refits, overlaps, places, shaping, variances, grouping)


@dataclass(frozen=True)
class _Search:
    """Fits a mixture of each count, starting from k-means."""

    rows: Rows
    points: np.ndarray
    """The principal components of the first rows."""
    emphasis: Emphasis
    counts: np.ndarray
    weights: np.ndarray | None

    def fit(self, rng: np.random.Generator) -> Mixtures:
        """Search on the first rows, and finish on all."""
        effort = min(SEARCH_ROWS / len(self.points), 2)
        first = np.arange(len(self.points))
        if self.weights is not None:
            first = draw_by_weight(self.weights[first], len(first), rng)
        mixtures = self._fit(first, round(effort * _STARTS), round(effort * _STEPS), rng)
        if len(self.rows) == len(self.points) and self.weights is None:
            return mixtures
        return Fitter(self.rows, self.emphasis, self.weights).improve(mixtures, _LAST_STEPS)

    def refit(self, rng: np.random.Generator) -> Mixtures:
        """Search anew, and more briefly, on rows that are drawn with replacement."""
        drawn = rng.integers(len(self.points), size=min(len(self.points), _REFIT_ROWS))
        if self.weights is not None:
            drawn = drawn[draw_by_weight(self.weights[drawn], len(drawn), rng)]
        return self._fit(drawn, _REFIT_STARTS, _REFIT_STEPS, rng)

    def _fit(
        self, rows: np.ndarray, n_starts: int, n_steps: int, rng: np.random.Generator
    ) -> Mixtures:
        # The centres of k groups span k - 1 directions; the others would only add local optima.
        points = self.points[rows]
        labels = [k_means(points[:, : count - 1], count, n_starts, rng) for count in self.counts]
        fitter = Fitter(self.rows[rows], self.emphasis)
        return fitter.improve(fitter.start(np.column_stack(labels), self.counts), n_steps)


def _places(
    labels: np.ndarray, counts: np.ndarray, shown: int, n_axes: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Give each group a point, so that rows lie further apart the more mixtures separate them.

    Returns the points, and the variance of each dimension among rows. The cut that is ``shown``
    first counts most, and coarse cuts more than fine ones.
    """
    members = memberships(labels, counts)
    squares = 1 / counts + (counts == shown) / 2
    weights = np.sqrt(squares, dtype=np.float32).repeat(counts)
    n_dimensions = min(_DIMENSIONS, counts.max() + 4)
    places = weights[:, None] * principal_axes(members * weights, max(n_dimensions, shown), rng)
    points = members @ places
    variances = points.var(axis=0, dtype=float)
    factor = np.sqrt(_PULL * n_axes / (variances.sum() or 1))
    places = (places - points.mean(axis=0) / len(counts)) * factor
    return places.astype(np.float32), variances * factor**2

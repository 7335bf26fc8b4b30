"""Short rules that pick out a segment's rows."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from mixatlas._core.compute import thread_map
from mixatlas._core.records import Record
from mixatlas._core.stats import draw_by_weight, sample_rows
from mixatlas.segments.bins import cut_column
from mixatlas.segments.conditions import MAX_LISTED_VALUES, Condition, condition_of
from mixatlas.tables import Table

MAX_CONDITIONS = 3
MIN_PRECISION = 0.5
_MIN_COVERAGE = 0.25

# What a longer rule must gain in F1 to be worth reading.
_CONDITION_COST = 0.02
_WORD_COST = 0.004

_MAX_BOUNDS = 120


class Rule(Record):
    conditions: list[Condition]
    """A row must meet them all."""
    text: str
    precision: float
    """Of all rows that meet the rule, the share that lie in the segment. Like ``coverage``, it
    is weighted if the rows are."""
    coverage: float
    """Of the segment's rows, the share that meet the rule."""


class _Test(NamedTuple):
    score: float
    column: str
    passing: np.ndarray
    """A mask of the column's bins."""


class _Runs(NamedTuple):
    """Candidate conditions, each a run of a column's bins when they are put in ``order``."""

    order: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    words: np.ndarray
    """How many values or thresholds each takes to state."""


class RuleFinder:
    """Searches a sample of rows for the rule with the best F1, then measures it on all.

    With row weights, the sample is drawn in proportion to them, and the measures are weighted.
    """

    def __init__(
        self, table: Table, columns: list[str], units: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.kinds, self._units, self._weights = table.kinds, units, weights
        bins = thread_map(lambda c: cut_column(table.frame[c], table.kinds[c], fine=True), columns)
        self.bins = dict(zip(columns, bins, strict=True))
        self._sample = sample_rows(len(units))
        if weights is not None:
            self._sample = draw_by_weight(weights, len(self._sample), np.random.default_rng(0))
        self.sampled = {name: bins.codes[self._sample] for name, bins in self.bins.items()}
        # Segment counts share most of their segments, so a new count seldom needs a new search.
        self._found: LRUCache[bytes, Rule | None] = LRUCache(512)
        self._lock = threading.Lock()

    def find(self, units: np.ndarray) -> Rule | None:
        """Return the rule for a mask of units, or None if no short rule picks out its rows."""
        # The caching wrapper is made anew each time: keeping it would put this object in a
        # reference cycle.
        return cached(self._found, np.ndarray.tobytes, self._lock)(self._search)(units)

    def members(self, units: np.ndarray) -> np.ndarray:
        """Return a mask of the sampled rows that lie under a mask of units."""
        return units[self._units[self._sample]]

    def _search(self, units: np.ndarray) -> Rule | None:
        # A rule that picks mostly other rows does not describe the segment. If the best by F1 does
        # so, a narrower one is sought, by counting the rows that it misses for less.
        for missed_weight in (1, 0.6, 0.3, 0.15):
            rule = self._best_rule(units, missed_weight)
            if rule is None or rule.precision >= MIN_PRECISION:
                return rule if rule and rule.coverage >= _MIN_COVERAGE else None
        return None

    def _best_rule(self, units: np.ndarray, missed_weight: float) -> Rule | None:
        wanted = self.members(units)
        if not wanted.any():
            return None
        tests: list[_Test] = []
        score = (1 + missed_weight) * wanted.sum() / (missed_weight * wanted.sum() + len(wanted))
        while len(tests) < min(MAX_CONDITIONS, len(self.bins)):
            longer = [*tests, self._best_test(wanted, tests, missed_weight)]
            # Earlier conditions were drawn tight because they stood alone, so revisit them.
            for position in range(len(tests)):
                others = longer[:position] + longer[position + 1 :]
                longer[position] = self._best_test(wanted, others, missed_weight)
            gain = max(test.score for test in longer) - score
            if gain <= (_CONDITION_COST if tests else 0):
                break
            tests, score = [test for test in longer if not test.passing.all()], score + gain
        if not tests:
            return None

        members = units[self._units]
        passed = np.logical_and.reduce([t.passing[self.bins[t.column].codes] for t in tests])
        both = self._weigh(members & passed)
        conditions = [self._condition(test, wanted) for test in tests]
        return Rule(
            conditions=conditions,
            text=" and ".join(condition.text for condition in conditions),
            precision=both / self._weigh(passed),
            coverage=both / self._weigh(members),
        )

    def _weigh(self, rows: np.ndarray) -> float:
        return float(np.count_nonzero(rows) if self._weights is None else self._weights[rows].sum())

    def _condition(self, test: _Test, wanted: np.ndarray) -> Condition:
        name, bins = test.column, self.bins[test.column]
        rows = np.bincount(self.sampled[name][wanted], minlength=len(bins.labels))
        return condition_of(name, self.kinds[name], bins, test.passing, rows)

    def _best_test(self, wanted: np.ndarray, given: list[_Test], missed_weight: float) -> _Test:
        """Return the best condition to add to ``given``, on a column that they do not use."""
        passed = np.ones(len(wanted), bool)
        for test in given:
            passed &= test.passing[self.sampled[test.column]]
        rows, right_rows = np.flatnonzero(passed), np.flatnonzero(passed & wanted)
        n_wanted, used = np.count_nonzero(wanted), {test.column for test in given}

        def best_of(name: str) -> _Test:
            bins, codes = self.bins[name], self.sampled[name]
            taken = np.bincount(codes[rows], minlength=len(bins.labels))
            right = np.bincount(codes[right_rows], minlength=len(bins.labels))
            if self.kinds[name] == "categorical":
                order, starts, stops, words = _value_sets(right, taken)
            else:
                order, starts, stops, words = _ranges(len(bins.labels), bins.has_missing)
            totals = np.zeros((2, len(order) + 1))
            totals[:, 1:] = right[order].cumsum(), taken[order].cumsum()
            n_right, n_taken = totals[:, stops] - totals[:, starts]
            scores = (1 + missed_weight) * n_right / (n_taken + missed_weight * n_wanted)
            scores -= _WORD_COST * words
            # Of thresholds that fit equally well, the middle one leaves most room on both sides.
            tied = np.flatnonzero(scores == scores.max())
            best = tied[len(tied) // 2]
            passing = np.zeros(len(order), bool)
            passing[order[starts[best] : stops[best]]] = True
            return _Test(scores[best], name, passing)

        return max((best_of(name) for name in self.bins if name not in used), key=lambda t: t.score)


def _value_sets(right: np.ndarray, taken: np.ndarray) -> _Runs:
    """List the few purest values, and all but the few least pure."""
    # A few pseudo-rows keep a rare value from crowding out a common one that is nearly as pure.
    purity = (right + 5 * right.sum() / max(taken.sum(), 1)) / (taken + 5)
    stops = np.arange(1, len(right) + 1)
    words = np.minimum(stops, len(right) - stops + 0.5)
    short = words < MAX_LISTED_VALUES + 1
    return _Runs(np.argsort(-purity, kind="stable"), 0 * stops[short], stops[short], words[short])


@lru_cache(maxsize=256)
def _ranges(n_bins: int, has_missing: bool) -> _Runs:
    """List the ranges of values, and the missing bin alone."""
    n_known = n_bins - has_missing
    bounds = np.unique(np.linspace(0, n_known, _MAX_BOUNDS).round().astype(int))
    starts, stops = bounds[np.array(np.triu_indices(len(bounds), 1))]
    if has_missing:
        starts, stops = np.append(starts, n_known), np.append(stops, n_bins)
    return _Runs(np.arange(n_bins), starts, stops, 1 + ((starts > 0) & (stops < n_known)))

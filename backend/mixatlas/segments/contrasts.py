"""Every mean and share in some groups of units, each tested against the other rows."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import gammaincc

from mixatlas._core.chance import FALSE_COLUMNS
from mixatlas.segments.dependence import effective_sizes
from mixatlas.segments.ranks import Ranks
from mixatlas.segments.tallies import Tallies, ratio

_FEW = 3
# The floor avoids dividing by 0. At this skew, the gamma distribution is in effect normal.
_LEAST_SKEW = 1e-3


@dataclass(frozen=True)
class Contrasts:
    """A *line* is a number's mean or a category's share. Lines are in the order of the columns."""

    positions: np.ndarray
    """Each line's column in the tallies."""
    bins: np.ndarray
    """Each line's bin in the tallies; -1 for a mean."""
    mapped: np.ndarray
    """A mask of the lines whose column shaped the map."""
    additive: np.ndarray
    """A mask of the lines that have an index and a total: no dates, and nothing below zero."""
    bases: np.ndarray
    """Lines x groups: the rows that have a value, and a weight above 0."""
    weights: np.ndarray
    """Lines x groups: what those rows weigh."""
    sums: np.ndarray
    effects: np.ndarray
    """Lines x groups: the gap to the other rows, in standard deviations of the ranks or shares."""
    chances: np.ndarray
    """Lines x groups: two-sided p-values, not yet adjusted. NaN with nothing to compare."""

    @classmethod
    def of(
        cls, tallies: Tallies, ranks: Ranks, groups: np.ndarray, mapped: Collection[str]
    ) -> Self:
        """Compare groups of units, given each unit's group as a number from 0."""
        members = np.eye(groups.max() + 1)[groups]
        n_columns, measured = len(tallies.columns), tallies.measured
        owners = np.repeat(np.arange(n_columns), np.diff(tallies.starts))
        bins = np.flatnonzero(~tallies.missing_bins & ~np.isin(owners, measured))
        counts = tallies.counts[bins] @ members
        known = np.zeros((n_columns, members.shape[1]))
        np.add.at(known, owners[bins], counts)
        known[measured] = tallies.known @ members

        positions = np.concatenate([measured, owners[bins]])
        sums, weights = np.vstack([tallies.sums @ members, counts]), known[positions]
        # A category is tested as a column of 0 and 1, scaled like the ranks.
        answered = weights[len(measured) :]
        shares = ratio(counts.sum(axis=1), answered.sum(axis=1))[:, None]
        steps = ratio(np.ones(1), np.sqrt(np.maximum(shares * (1 - shares), 0)))
        scores = np.vstack([ranks.sums @ members, (counts - shares * answered) * steps])
        skews = np.vstack([ranks.skews[:, None], (1 - 2 * shares) * steps])
        steps = np.vstack([np.zeros((len(measured), 1)), steps])

        totals, agreement = members.T @ ranks.totals, ranks.agreement[positions, None]
        other_totals = totals.sum(axis=0) - totals
        here = effective_sizes(totals, agreement) * ratio(weights, totals[:, 0])
        rest = effective_sizes(other_totals, agreement) * ratio(_rest(weights), other_totals[:, 0])
        effects = _gaps(scores, weights)
        chances = _chances(effects, here, rest, skews, steps)
        # The table shows means, so ignore a rank test that points the opposite way to the mean.
        chances[(effects * _gaps(sums, weights) <= 0) & ~np.isnan(chances)] = 1

        is_amount = np.array([tallies.kinds[at] == "numeric" for at in measured], bool)
        additive = np.concatenate([is_amount & (ranks.least >= 0), np.ones(len(bins), bool)])
        shaped = set(mapped)
        is_mapped = np.array([name in shaped for name in tallies.columns])[positions]
        bins = np.concatenate([np.full(len(measured), -1), bins])
        bases = weights if tallies.bases is None else (tallies.bases @ members)[positions]
        bases = bases.round().astype(np.int64)
        parts = positions, bins, is_mapped, additive, bases, weights, sums, effects, chances
        order = np.argsort(positions, kind="stable")
        return cls(*(part[order] for part in parts))

    @cached_property
    def estimates(self) -> np.ndarray:
        return ratio(self.sums, self.weights)

    @cached_property
    def overall(self) -> np.ndarray:
        return ratio(self.sums.sum(axis=1), self.weights.sum(axis=1))

    def n_tests(self, lines: np.ndarray) -> int:
        """Count the tests of the lines under a mask. Two values or two groups mirror each other."""
        tested = ~np.isnan(self.chances[lines])
        by_line, positions = tested.sum(axis=1), self.positions[lines]
        n_values = np.bincount(positions, by_line > 0)[positions]
        return round((np.where(by_line == 2, 1, by_line) / np.where(n_values == 2, 2, 1)).sum())

    @cached_property
    def p_values(self) -> np.ndarray:
        """Lines x groups, adjusted by Bonferroni's rule over all described columns.

        A mapped column has NaN. The groups were drawn so that it differs, and a test would find
        that even in noise.
        """
        adjusted = np.minimum(self.chances * self.n_tests(~self.mapped), 1)
        return np.where(self.mapped[:, None], np.nan, adjusted)

    @cached_property
    def nominal_p_values(self) -> np.ndarray:
        """Like ``p_values``, but also for mapped columns, whose p-values are too small."""
        everything = self.n_tests(np.ones(len(self.mapped), bool))
        flattering = np.minimum(self.chances * everything, 1)
        return np.where(self.mapped[:, None], flattering, self.p_values)

    @cached_property
    def marks(self) -> np.ndarray:
        """Lines x groups: 1 where clearly higher than the rest, -1 where lower, and else 0."""
        return np.where(self.p_values < FALSE_COLUMNS, np.sign(self.effects), 0).astype(np.int8)

    @cached_property
    def strengths(self) -> np.ndarray:
        """Lines x groups, for ranking: the effect times the standard deviation of the group's
        membership. That is a correlation, so a few odd rows do not outrank a large segment."""
        shares = ratio(self.weights, self.weights.sum(axis=1, keepdims=True))
        return np.nan_to_num(self.effects * np.sqrt(np.maximum(shares * (1 - shares), 0)))

    def described(self) -> list[np.ndarray]:
        """Return for each group the described columns to mention, as positions in the tallies.

        Those are its few strongest with a mark, and each marked column that is strongest in it.
        So every column that clearly differs is mentioned for some group.
        """
        lines = np.flatnonzero(self.marks.any(axis=1))
        columns, column_of = np.unique(self.positions[lines], return_inverse=True)
        strengths = np.zeros((len(columns), self.marks.shape[1]))
        np.maximum.at(strengths, column_of, np.abs(self.strengths * self.marks)[lines])
        mentioned = []
        for own in strengths.T:
            wanted = own == strengths.max(axis=1)
            wanted[np.argsort(-own)[:_FEW]] = True
            mentioned.append(columns[wanted & (own > 0)])
        return mentioned


def _rest(totals: np.ndarray) -> np.ndarray:
    return totals.sum(axis=1, keepdims=True) - totals


def _gaps(sums: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return ratio(sums, weights) - ratio(_rest(sums), _rest(weights))


def _chances(
    gaps: np.ndarray, here: np.ndarray, rest: np.ndarray, skews: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Return how often shuffled rows would give such a gap between two means of standard scores.

    ``here`` and ``rest`` are the two sides' sizes, and ``skews`` the scores' skewness. A normal
    tail would be far too thin for a rare value in a small group, so this is the tail of the gamma
    distribution with the shuffles' variance and skewness (Pearson's type III). Scores of 0 and 1
    lie ``steps`` apart, and give up half a row for continuity.
    """
    rows, pairs = here + rest, here * rest
    row_gap = ratio(rows, pairs)
    error = np.sqrt(row_gap * rows / np.where(rows > 1, rows - 1, np.nan))
    z = np.maximum(np.abs(gaps) - steps * row_gap / 2, 0) / error
    skew = np.sign(gaps) * skews * ratio(rest - here, np.sqrt(pairs * rows))
    shape = 4 / np.maximum(skew, _LEAST_SKEW) ** 2
    return np.minimum(2 * gammaincc(shape, shape + z * np.sqrt(shape)), 1)

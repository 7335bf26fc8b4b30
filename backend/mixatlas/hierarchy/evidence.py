"""What the other columns say about a column's values: the input of every value distance."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, xlogy

from mixatlas.sample import Column, Sample
from mixatlas.tally import Rows, tally

_COMMON_PAIRS = 0.9


class Measured(NamedTuple):
    """The output of every value distance."""

    distances: np.ndarray
    """One for each two values, in the order of :func:`scipy.spatial.distance.pdist`."""
    context: list[str]


@dataclass(frozen=True)
class Crosstab:
    """Rows counted by group, against the levels of many columns side by side."""

    counts: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, levels: Rows, groups: np.ndarray, n_groups: int) -> "Crosstab":
        return cls(tally(levels, groups, n_groups).counts, levels.starts)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Rows in each group."""
        return self.counts[:, : self.starts[1]].sum(axis=1)

    @cached_property
    def totals(self) -> np.ndarray:
        """Rows at each level."""
        return self.counts.sum(axis=0)

    @property
    def n_levels(self) -> np.ndarray:
        """How many of each column's levels have rows."""
        return self.by_column((self.totals > 0).astype(float))

    @property
    def group_entropy(self) -> float:
        return float(np.log(self.sizes.sum()) - _mass(self.sizes).sum() / self.sizes.sum())

    @property
    def entropies(self) -> np.ndarray:
        """Each column's entropy, in nats."""
        return np.log(self.sizes.sum()) - self.by_column(_mass(self.totals)) / self.sizes.sum()

    @cached_property
    def information(self) -> np.ndarray:
        """Each column's mutual information with the groups, in nats."""
        within = self.by_column(_mass(self.totals) - _mass(self.counts).sum(axis=0))
        return np.maximum(self.group_entropy - within / self.sizes.sum(), 0)

    @property
    def freedom(self) -> np.ndarray:
        """The degrees of freedom of each column's table."""
        return (self.n_levels - 1) * (np.count_nonzero(self.sizes) - 1)

    def p_values(self) -> np.ndarray:
        """Return Pearson's test of each column's independence from the groups."""
        expected = np.outer(self.sizes, self.totals) / self.sizes.sum()
        terms = (self.counts - expected) ** 2 / np.where(expected > 0, expected, 1)
        return chdtrc(np.maximum(self.freedom, 1), self.by_column(terms.sum(axis=0)))

    def by_column(self, by_level: np.ndarray) -> np.ndarray:
        """Sum over each column's levels."""
        return np.add.reduceat(by_level, self.starts[:-1], axis=-1)

    def levels_of(self, columns: np.ndarray) -> np.ndarray:
        """Turn a mask of columns into a mask of their levels that have rows."""
        return np.repeat(columns, np.diff(self.starts)) & (self.totals > 0)

    def tables(self) -> list[np.ndarray]:
        """Return each column's table, groups x levels that have rows."""
        tables = (self.counts[:, start:stop] for start, stop in pairwise(self.starts))
        return [table[:, table.any(axis=0)] for table in tables]


@dataclass(frozen=True)
class Evidence:
    """A categorical column among the others."""

    column: Column
    sample: Sample

    @property
    def n_values(self) -> int:
        return len(self.column.coding.labels)

    @property
    def others(self) -> np.ndarray:
        """A mask of the sample's columns that can be context."""
        return np.array([c is not self.column and c.varies for c in self.sample.columns])

    @cached_property
    def crosstab(self) -> Crosstab:
        """The values against every column of the sample, with numbers in quantile bins."""
        return Crosstab.of(self.sample.levels, self.column.values, self.n_values)

    def names(self, columns: np.ndarray) -> list[str]:
        """Turn a mask of the sample's columns into their names, the most informative first."""
        ranked = np.argsort(-self.crosstab.information, kind="stable")
        return [self.sample.columns[index].name for index in ranked if columns[index]]

    def flat(self) -> Measured:
        """Return the answer where nothing tells values apart: all lie 1 from each other."""
        return Measured(np.ones(self.n_values * (self.n_values - 1) // 2), [])


def common_height(distances: np.ndarray, counts: np.ndarray) -> float:
    """Return the distance that spans nine in ten pairs of rows with different values.

    Scaling by the greatest distance instead would let one rare value flatten all the others.
    """
    first, second = np.triu_indices(len(counts), 1)
    pairs = counts[first].astype(float) * counts[second]
    return float(np.quantile(distances, _COMMON_PAIRS, weights=pairs, method="inverted_cdf"))


def _mass(counts: np.ndarray) -> np.ndarray:
    return xlogy(counts, counts)

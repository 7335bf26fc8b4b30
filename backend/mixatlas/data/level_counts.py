"""Contingency tables of one grouping of the rows against many columns, held in one array."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import chdtrc, xlogy

from mixatlas.data.tally import Rows, tally


@dataclass(frozen=True)
class LevelCounts:
    """Rows counted by group, against the levels of many columns side by side."""

    counts: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, levels: Rows, groups: np.ndarray, n_groups: int) -> "LevelCounts":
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


def _mass(counts: np.ndarray) -> np.ndarray:
    return xlogy(counts, counts)

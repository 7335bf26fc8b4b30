"""What the other columns say about a column's values: the input of every value distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mixatlas.data.level_counts import LevelCounts
from mixatlas.data.sample import Sample, SampledColumn

_COMMON_PAIRS = 0.9


class Measured(NamedTuple):
    """The output of every value distance."""

    distances: np.ndarray
    """One for each two values, in the order of :func:`scipy.spatial.distance.pdist`."""
    context: list[str]


@dataclass(frozen=True)
class Evidence:
    """A categorical column among the others."""

    column: SampledColumn
    sample: Sample

    @property
    def n_values(self) -> int:
        return len(self.column.coding.labels)

    @property
    def others(self) -> np.ndarray:
        """A mask of the sample's columns that can be context."""
        return np.array([c is not self.column and c.varies for c in self.sample.columns])

    @cached_property
    def crosstab(self) -> LevelCounts:
        """The values against every column of the sample, with numbers in quantile bins."""
        return LevelCounts.of(self.sample.levels, self.column.values, self.n_values)

    def names(self, columns: np.ndarray) -> list[str]:
        """Turn a mask of the sample's columns into their names, the most informative first."""
        ranked = np.argsort(-self.crosstab.information, kind="stable")
        return [self.sample.columns[index].name for index in ranked if columns[index]]

    def flat(self) -> Measured:
        """Return the answer where nothing tells values apart: all lie 1 from each other."""
        return Measured(np.ones(self.n_values * (self.n_values - 1) // 2), [])


def common_height(distances: np.ndarray, counts: np.ndarray) -> float:
    """Return the 90th percentile of the distance between two rows with different values.

    Scaling by the greatest distance instead would let one rare value flatten all the others.
    """
    first, second = np.triu_indices(len(counts), 1)
    pairs = counts[first].astype(float) * counts[second]
    return float(np.quantile(distances, _COMMON_PAIRS, weights=pairs, method="inverted_cdf"))

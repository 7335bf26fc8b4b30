"""Turn each cell into a small whole number, its bin, which is all that a tree looks at."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import kernel
from mixatlas.data.coding import UNSEEN, Coding
from mixatlas.data.kinds import Kind

_MOST_EDGES = 127
_EDGE_ROWS = 20_000


@dataclass(frozen=True)
class Binned:
    """How one column is binned: a category by its code, and a number by the edges below it."""

    coding: Coding
    edges: np.ndarray
    """Rising. Empty for a categorical column."""
    has_missing: bool
    """Whether a number was ever missing. If so, missing numbers have the last bin."""

    @classmethod
    def learn(cls, series: pd.Series, kind: Kind) -> tuple[Self, np.ndarray]:
        """Decide the bins of a column whose rows are in random order, and return each row's."""
        coding, values = Coding.learn_and_encode(series, kind)
        if coding.is_categorical:
            return cls(coding, np.empty(0), False), values
        known = values[~np.isnan(values)]
        binned = cls(coding, _edges(np.sort(known[:_EDGE_ROWS])), len(known) < len(values))
        return binned, binned._of_numbers(values)

    @property
    def n_bins(self) -> int:
        if self.coding.is_categorical:
            return len(self.coding.labels)
        return len(self.edges) + 1 + self.has_missing

    def bins(self, frame: pd.DataFrame) -> np.ndarray:
        """Return each row's bin: ``UNSEEN`` for a value unlike any seen, or an absent column."""
        if self.coding.name not in frame:
            return np.full(len(frame), UNSEEN, np.int16)
        values = self.coding.encode(frame[self.coding.name])
        return values if self.coding.is_categorical else self._of_numbers(values)

    def _of_numbers(self, numbers: np.ndarray) -> np.ndarray:
        edges = np.full(_MOST_EDGES, np.inf)
        edges[: len(self.edges)] = self.edges
        bins = np.empty(len(numbers), np.int16)
        missing = self.n_bins - 1 if self.has_missing else UNSEEN
        _count_edges_below(np.require(numbers, float, ["C", "W"]), edges, missing, bins)
        return bins

    def to_state(self) -> State:
        coding = self.coding.model_dump(mode="json")
        return {"coding": coding, "edges": self.edges.tolist(), "has_missing": self.has_missing}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Coding(**state["coding"]), np.array(state["edges"], float), state["has_missing"])


def _edges(ordered: np.ndarray) -> np.ndarray:
    """Return edges halfway between neighbouring values, crowded where the rows are."""
    steps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(steps) > _MOST_EDGES:
        # Half go by rows and half by distinct values, so that a column of mostly zeros keeps the
        # detail of its other rows.
        quantiles = np.linspace(0, 1, _MOST_EDGES // 2 + 2)[1:-1]
        by_rows = np.searchsorted(steps[:-1], quantiles * len(ordered))
        steps = steps[np.union1d(by_rows, (quantiles * len(steps)).astype(int))]
    return ordered[steps] / 2 + ordered[steps + 1] / 2


@kernel
def _count_edges_below(
    numbers: np.ndarray, edges: np.ndarray, missing: int, out: np.ndarray
) -> None:
    """Search 127 edges in seven steps, with no branch for the processor to guess wrongly."""
    for row in range(len(numbers)):
        below = 0
        for step in (64, 32, 16, 8, 4, 2, 1):
            below += step * (edges[below + step - 1] < numbers[row])
        out[row] = below if numbers[row] == numbers[row] else missing

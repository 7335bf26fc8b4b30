"""Turn each cell into a small whole number, its bin, which is all that a tree looks at."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import kernel, row_blocks
from mixatlas.data.coding import UNSEEN, Coding, numbers_of
from mixatlas.data.kinds import Kind
from mixatlas.data.tally import Rows

_MOST_EDGES = 127  # One less than a power of two, for the binary search.
_BLOCK_CELLS = 250_000  # Bounds the memory that sorting takes.
_COARSE_BINS = 4  # Few enough for a test of independence on a table of a hundred rows.


@dataclass(frozen=True)
class Binned:
    """How one column is binned: a category by its code, and a number by the edges below it."""

    coding: Coding
    edges: np.ndarray
    """Rising. Empty for a categorical column."""
    has_missing: bool
    """Whether a number was ever missing. If so, missing numbers have the last bin."""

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
        if self.coding.is_categorical:
            return values
        edges = np.full(_MOST_EDGES, np.inf)
        edges[: len(self.edges)] = self.edges
        bins = np.empty(len(values), np.int16)
        missing = self.n_bins - 1 if self.has_missing else UNSEEN
        _count_edges_below(np.require(values, float, ["C", "W"]), edges, missing, bins)
        return bins

    def to_state(self) -> State:
        coding = self.coding.model_dump(mode="json")
        return {"coding": coding, "edges": self.edges.tolist(), "has_missing": self.has_missing}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Coding(**state["coding"]), np.array(state["edges"], float), state["has_missing"])


@dataclass(frozen=True)
class BinnedTable:
    """Training rows in bins. Every array has an entry or a line for each column.

    A wide table has thousands of columns that no tree will test, so a column's :class:`Binned` is
    made only when it is asked for, by position.
    """

    names: np.ndarray
    codings: dict[str, Coding]
    """By name, for all but the plain numbers."""
    is_categorical: np.ndarray
    has_missing: np.ndarray
    n_bins: np.ndarray
    edges: np.ndarray
    """Padded with infinity."""
    bins: np.ndarray
    """``int16``, columns x rows."""

    @classmethod
    def learn(cls, frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> Self:
        """Bin the columns, and sort them by content, so that their order cannot change a model."""
        names, kind_of = np.array(list(kinds), object), np.array(list(kinds.values()), object)
        is_categorical, has_missing = kind_of == "categorical", np.zeros(len(names), bool)
        n_bins, edges = np.zeros(len(names), int), np.full((len(names), _MOST_EDGES), np.inf)
        bins, codings = np.empty((len(names), len(frame)), np.int16), {}
        for column in np.flatnonzero(kind_of != "numeric"):
            name = names[column]
            codings[name], values = Coding.learn_and_encode(frame[name], kinds[name])
            if is_categorical[column]:
                bins[column], n_bins[column] = values, len(codings[name].labels)

        numeric = np.flatnonzero(~is_categorical)
        for block in row_blocks(len(numeric), _BLOCK_CELLS // len(frame) + 1):
            columns = numeric[block]
            numbers = numbers_of(frame, {name: kinds[name] for name in names[columns]})
            _bin_numbers(numbers, np.sort(numbers), columns, has_missing, n_bins, edges, bins)

        order = np.lexsort((names, np.array([zlib.crc32(line.tobytes()) for line in bins])))
        arrays = is_categorical, has_missing, n_bins, edges, bins
        return cls(names[order], codings, *(array[order] for array in arrays))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, column: int) -> Binned:
        name, edges = self.names[column], self.edges[column]
        coding = self.codings.get(name) or Coding(name=name, kind="numeric")
        return Binned(coding, edges[edges < np.inf], bool(self.has_missing[column]))

    @cached_property
    def coarse(self) -> Rows:
        """The rows with each number in a few wide bins, for a first look at each column."""
        sizes = np.where(self.is_categorical, self.n_bins, np.minimum(self.n_bins, _COARSE_BINS))
        codes = self.bins.T * sizes.astype(np.int32) // self.n_bins.astype(np.int32)
        no_numbers = np.empty((len(codes), 0), np.float32)
        return Rows(no_numbers, codes.astype(np.int16, order="C"), np.r_[0, sizes.cumsum()])


@kernel
def _bin_numbers(
    numbers: np.ndarray,
    ordered: np.ndarray,
    columns: np.ndarray,
    has_missing: np.ndarray,
    n_bins: np.ndarray,
    edges: np.ndarray,
    bins: np.ndarray,
) -> None:
    """Fill the last four arrays at ``columns``. ``ordered`` is ``numbers`` with each line sorted.

    An edge lies halfway between two neighbouring values. Where there are too many values, half
    the edges are spread evenly over the rows and half over the distinct values, so that a column
    of mostly zeros keeps the detail of its other rows.
    """
    # Where each run of equal values ends in the sorted column.
    steps = np.empty(numbers.shape[1], np.int64)
    n_parts = _MOST_EDGES // 2 + 1
    for index in range(len(columns)):
        line, column = ordered[index], columns[index]
        n_known = n_steps = 0
        for row in range(len(line)):
            n_known += line[row] == line[row]
            if row and line[row] > line[row - 1]:
                steps[n_steps] = row - 1
                n_steps += 1
        # Edges go at equal shares of the rows, and at equal shares of the distinct values. These
        # are the numbers of the next share of each kind.
        n_edges, by_rows, by_values = 0, 1, 1
        for step in range(n_steps):
            is_edge, is_last = n_steps <= _MOST_EDGES, step == n_steps - 1
            while by_rows < n_parts and (is_last or steps[step] * n_parts >= by_rows * n_known):
                is_edge, by_rows = True, by_rows + 1
            while by_values < n_parts and by_values * n_steps // n_parts <= step:
                is_edge, by_values = True, by_values + 1
            if is_edge:
                edges[column, n_edges] = line[steps[step]] / 2 + line[steps[step] + 1] / 2
                n_edges += 1
        has_missing[column] = n_known < len(line)
        n_bins[column] = n_edges + 1 + has_missing[column]
        _count_edges_below(numbers[index], edges[column], n_edges + 1, bins[column])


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

"""The distance that a map is trained in: its columns, their scales, trees and weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd

from mixatlas._core.compute import n_threads, row_blocks, thread_map
from mixatlas._core.records import Record
from mixatlas.data.coding import Coding, plain_numbers
from mixatlas.data.tally import Rows
from mixatlas.hierarchy import Hierarchy
from mixatlas.som.forest import Forest
from mixatlas.som.lens import Lens
from mixatlas.som.scaling import Scale, Scales
from mixatlas.som.search import Codebook

_BLOCK_ROWS = 32_768  # Bounds the memory of placing a long table.


class Axis(Record):
    """One column of the map."""

    coding: Coding
    weight: float
    scale: Scale
    hierarchy: Hierarchy | None = None

    @property
    def name(self) -> str:
        return self.coding.name

    @property
    def is_onehot(self) -> bool:
        return self.hierarchy is not None and self.hierarchy.method == "onehot"

    @property
    def factor(self) -> float:
        """What a categorical column's tree distances are multiplied by."""
        return self.weight / self.scale.spread


@dataclass(frozen=True)
class Space:
    """Turns a table into rows, and units' shares of values into distances."""

    axes: list[Axis]
    """Numeric ones first."""
    lens: Lens | None = None
    """Its dimensions follow the numeric axes in a row's numbers."""

    @cached_property
    def columns(self) -> list[str]:
        """Every column that the axes or the lens read."""
        seen = self.lens.columns if self.lens else []
        return list(dict.fromkeys([*(axis.name for axis in self.axes), *seen]))

    @cached_property
    def numeric(self) -> list[Axis]:
        return [axis for axis in self.axes if not axis.hierarchy]

    @cached_property
    def categorical(self) -> list[Axis]:
        return [axis for axis in self.axes if axis.hierarchy]

    @cached_property
    def hierarchies(self) -> list[Hierarchy]:
        return [axis.hierarchy for axis in self.axes if axis.hierarchy]

    @property
    def n_numeric(self) -> int:
        """How many numbers a row has."""
        return len(self.numeric) + len(self._lens_variances)

    @cached_property
    def axis_places(self) -> np.ndarray:
        """Where each axis lies among a row's numbers and then its codes."""
        return np.r_[: len(self.numeric), self.n_numeric : len(self.importance)]

    @cached_property
    def sizes(self) -> list[int]:
        """How many values each categorical column has."""
        return [len(axis.coding.labels) for axis in self.categorical]

    @cached_property
    def value_spans(self) -> list[slice]:
        """Where each categorical column lies in the list of all values."""
        return [slice(*span) for span in pairwise([0, *accumulate(self.sizes)])]

    @cached_property
    def n_attributes(self) -> float:
        """What MSE is divided by. The paper counts each 1-of-k column, and a lens its variance."""
        own = sum(len(axis.coding.labels) if axis.is_onehot else 1 for axis in self.axes)
        return own + float(self._lens_variances.sum())

    @cached_property
    def importance(self) -> np.ndarray:
        squares = np.array([axis.weight**2 for axis in self.axes], np.float32)
        return np.insert(squares, len(self.numeric), self._lens_variances)

    def rows(self, columns: list[np.ndarray], projected: np.ndarray | None = None) -> Rows:
        """Scale and join coded columns, one for each axis, and what the lens made of those rows."""
        numbers = self._scales.apply(columns[: len(self.numeric)])
        rows = Rows.stack(len(columns[0]), numbers, columns[len(numbers) :], self.sizes)
        if projected is None:
            return rows
        return Rows(np.hstack([rows.numbers, projected]), rows.codes, rows.starts)

    def completed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Add any column that only the lens reads and the table lacks, as unknown in every row."""
        absent = [name for name in self.columns[len(self.axes) :] if name not in frame.columns]
        return frame.reindex(columns=[*frame.columns, *absent]) if absent else frame

    def encode(self, frame: pd.DataFrame) -> Rows:
        """Turn all of a table's rows into arrays at once."""
        codings = [axis.coding for axis in self.axes]
        plain = plain_numbers(frame, codings)
        columns = [plain[c.name] if c.name in plain else c.encode(frame[c.name]) for c in codings]
        return self.rows(columns, self.lens.project(frame) if self.lens else None)

    def blocks(self, frame: pd.DataFrame) -> Iterator[Rows]:
        """Encode a table a few blocks at a time, so that no copy of all of it exists."""
        blocks = row_blocks(len(frame), _BLOCK_ROWS)
        if len(blocks) < 2:
            yield self.encode(frame)
            return
        frame = frame[self.columns]
        for wave in row_blocks(len(blocks), n_threads()):
            yield from thread_map(self.encode, [frame.iloc[block] for block in blocks[wave]])

    def placeable(self, rows: Rows) -> Rows:
        """Replace each row that has no known cell, and so is as near one unit as any other.

        It becomes the middle row: each number's centre, and each category's commonest value.
        """
        first = np.isnan(rows.numbers[:, 0]) if self.n_numeric else rows.codes[:, 0] < 0
        some = rows[first]
        blank = np.flatnonzero(first)[np.isnan(some.numbers).all(1) & (some.codes < 0).all(1)]
        if not blank.size:
            return rows
        numbers, codes = rows.numbers.copy(), rows.codes.copy()
        numbers[blank], codes[blank] = 0, [np.argmax(tree.counts) for tree in self.hierarchies]
        return Rows(numbers, codes, rows.starts)

    def codebook(self, means: np.ndarray, shares: np.ndarray) -> Codebook:
        """Return the units that have these means, and lie at the mean of these values."""
        shares = shares.astype(np.float32, copy=False)
        table = self._forest.table(shares)
        return Codebook(means.astype(np.float32), shares, table, self.importance)

    def embed(self, means: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Return points whose Euclidean distances are the map's distances."""
        return np.hstack([means, self._forest.points(shares)])

    def embed_rows(self, rows: Rows) -> np.ndarray:
        """Return rows as such points, with each missing number at its column's centre."""
        shares = one_hot(rows)
        for column in np.flatnonzero((rows.codes < 0).any(axis=0)):
            counts = np.array(self.hierarchies[column].counts)
            shares[rows.codes[:, column] < 0, self.value_spans[column]] = counts / counts.sum()
        return self.embed(np.nan_to_num(rows.numbers), shares)

    @property
    def _lens_variances(self) -> np.ndarray:
        return self.lens.variances if self.lens else np.empty(0)

    @cached_property
    def _scales(self) -> Scales:
        return Scales.of([a.scale for a in self.numeric], [a.weight for a in self.numeric])

    @cached_property
    def _forest(self) -> Forest:
        return Forest.of(self.hierarchies, [axis.factor for axis in self.categorical])


def one_hot(rows: Rows) -> np.ndarray:
    """Return rows x values of 0 and 1."""
    indicators = np.zeros((len(rows), rows.starts[-1]), np.float32)
    np.put_along_axis(indicators, rows.starts[:-1] + rows.codes.clip(0), rows.codes >= 0, 1)
    return indicators

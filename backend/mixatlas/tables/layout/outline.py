"""What the ordinary rows of a grid look like, so that the others stand out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from mixatlas.errors import ReadError
from mixatlas.tables.columns import scan as traits
from mixatlas.tables.grid import ABSENT, FILLED, Grid

_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 60
_VALUE = traits.NUMBER | traits.DATE


@dataclass(frozen=True)
class Row:
    """One row, seen in the sampled columns."""

    texts: list[str]
    n_values: int
    """Numbers and dates in the columns that usually hold them."""
    n_words: int
    """Words in those columns."""


@dataclass(frozen=True)
class Outline:
    grid: Grid
    states: np.ndarray
    rows: np.ndarray
    """The rows that are not empty."""
    filled: np.ndarray
    """How many cells of each row hold something."""
    lengths: np.ndarray
    """How many cells each row has, empty or not."""
    length: int
    """The length of an ordinary row."""
    usual: float
    """How many cells an ordinary row fills."""
    live: np.ndarray
    """The columns that ordinary rows fill."""
    sampled: np.ndarray
    """The first and last of the live columns."""
    valued: np.ndarray
    """Whether each sampled column holds numbers or dates."""
    sample: np.ndarray
    """Some ordinary rows."""

    @classmethod
    def of(cls, grid: Grid, states: np.ndarray, skip: int) -> Self:
        # The narrowest type that holds the width is several times the fastest to sum in.
        count = np.min_scalar_type(states.shape[1])
        filled = (states == FILLED).view(np.uint8).sum(axis=1, dtype=count).astype(np.int32)
        lengths = np.broadcast_to(states.shape[1], filled.shape)
        if grid.cells.null_count:
            lengths = (states != ABSENT).sum(axis=1)
        rows = np.flatnonzero(filled[skip:] > 0) + skip
        if not len(rows):
            raise ReadError(
                "No rows are left after those skipped." if skip else "The file is empty."
            )
        # Titles and notes may outnumber the rows of a small table, but they hold fewer cells.
        spread = rows[np.unique(np.linspace(0, len(rows) - 1, 4 * _SAMPLE_ROWS).astype(int))]
        weights = np.minimum(filled[spread], np.sort(filled[spread])[-2:][0])
        length = int(np.bincount(lengths[spread], weights).argmax())
        ordinary = spread[lengths[spread] == length]
        ordinary = ordinary[filled[ordinary] >= np.median(filled[ordinary])]
        live = np.flatnonzero((states[ordinary] == FILLED).any(axis=0))
        sample = ordinary[1:][-_SAMPLE_ROWS:] if len(ordinary) > 1 else rows[-1:]
        half = _SAMPLE_COLUMNS // 2
        sampled = np.union1d(live[:half], live[-half:])
        found = traits.scan(grid.select(sample, sampled).flat()).traits.reshape(len(sampled), -1)
        n_values, n_words = (found & _VALUE > 0).sum(axis=1), (found == traits.WORD).sum(axis=1)
        valued = (n_values > 0) & (n_values >= n_words)
        usual = float(np.median(filled[spread][lengths[spread] == length]))
        return cls(
            grid, states, rows, filled, lengths, length, usual, live, sampled, valued, sample
        )

    def look(self, rows: np.ndarray) -> list[Row]:
        cells = self.grid.select(rows, self.sampled).flat()
        shape = len(self.sampled), len(rows)
        found = traits.scan(cells).traits.reshape(shape)[self.valued]
        texts = cells.to_numpy(zero_copy_only=False).reshape(shape).T.tolist()
        n_values, n_words = (found & _VALUE > 0).sum(axis=0), (found == traits.WORD).sum(axis=0)
        return list(map(Row, texts, n_values.tolist(), n_words.tolist()))

    def is_sparse(self, row: int) -> bool:
        """Tell whether a row holds too little to be a header, or an ordinary row."""
        return self.filled[row] <= self.usual / 2

    def follows_gap(self, row: int) -> bool:
        return row > 0 and not self.filled[row - 1]

    def is_made_of_data(self, row: int) -> bool:
        """Tell whether each cell of a row occurs again in rows that are not copies of it."""
        rows = self.rows[np.searchsorted(self.rows, row) :][:200]
        cells = self.grid.select(rows, self.sampled).flat().dictionary_encode()
        codes = cells.indices.to_numpy().reshape(-1, len(rows))
        same = codes == codes[:, :1]
        return bool(same[:, ~same.all(axis=0)].any(axis=1).all())

    def recurrences(self, row: int) -> list[bool]:
        """Tell, for each column of categories, whether a row's cell occurs again below it."""
        below = self.rows[np.searchsorted(self.rows, row) + 1 :][:5000]
        result = []
        for column in self.sampled[~self.valued & (self.states[row, self.sampled] == FILLED)]:
            cells = self.grid.select(below, [column]).flat()
            values = cells.filter(pc.not_equal(cells, "")).unique()
            text = self.grid.select([row], [column]).flat()[0]
            recurs = pc.index(values, text).as_py() >= 0
            # A column that only ever repeats its own name, as in a basket, proves nothing.
            is_ticked = len(values) == 1 and len(cells.unique()) == 2
            if not is_ticked and (recurs or 0 < len(values) <= len(below) / 5):
                result.append(recurs)
        return result

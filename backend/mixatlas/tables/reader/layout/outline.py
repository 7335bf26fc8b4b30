"""What the ordinary rows of a grid look like, so that the others stand out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from mixatlas.errors import ReadError
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.grid import ABSENT, FILLED, Grid

_SAMPLE_ROWS = 60
_SAMPLE_COLUMNS = 60


@dataclass(frozen=True)
class OutlineRow:
    """One row, seen in the sample columns."""

    texts: list[str]
    n_values: int
    """Numbers and dates in the columns that usually hold them."""
    n_words: int
    """Words in those columns."""


@dataclass(frozen=True)
class Outline:
    """The shape of each row of a grid, and of an ordinary one."""

    grid: Grid
    states: np.ndarray
    """ABSENT, EMPTY or FILLED, as rows x columns."""
    rows: np.ndarray
    """The rows that are not empty."""
    n_filled: np.ndarray
    """How many cells of each row hold something."""
    lengths: np.ndarray
    """How many cells each row has, empty or not."""
    usual_filled: float
    usual_length: int
    used_columns: np.ndarray
    """The columns that ordinary rows fill."""
    sample_columns: np.ndarray
    """The first and last of those."""
    sample_rows: np.ndarray
    """Some ordinary rows."""
    holds_values: np.ndarray
    """Whether each sample column holds numbers or dates."""

    @classmethod
    def of(cls, grid: Grid, skip: int) -> Self:
        """Outline a grid below its first ``skip`` rows."""
        states = grid.occupancy() if min(grid.shape) else np.zeros((0, 0))
        # The narrowest type that holds the width is several times the fastest to sum in.
        narrow = np.min_scalar_type(states.shape[1])
        n_filled = (states == FILLED).view(np.uint8).sum(axis=1, dtype=narrow).astype(np.int32)
        lengths = np.broadcast_to(states.shape[1], n_filled.shape)
        if grid.cells.null_count:
            lengths = (states != ABSENT).sum(axis=1)
        rows = np.flatnonzero(n_filled[skip:] > 0) + skip
        if not len(rows):
            raise ReadError(
                "No rows are left after those skipped." if skip else "The file is empty."
            )
        # Titles and notes may outnumber the rows of a small table, but they hold fewer cells.
        spread = rows[np.unique(np.linspace(0, len(rows) - 1, 4 * _SAMPLE_ROWS).astype(int))]
        weights = np.minimum(n_filled[spread], np.sort(n_filled[spread])[-2:][0])
        usual_length = int(np.bincount(lengths[spread], weights).argmax())
        ordinary = spread[lengths[spread] == usual_length]
        usual_filled = float(np.median(n_filled[ordinary]))
        ordinary = ordinary[n_filled[ordinary] >= usual_filled]
        used = np.flatnonzero((states[ordinary] == FILLED).any(axis=0))
        sample_rows = ordinary[1:][-_SAMPLE_ROWS:] if len(ordinary) > 1 else rows[-1:]
        sample_columns = np.union1d(used[: _SAMPLE_COLUMNS // 2], used[-_SAMPLE_COLUMNS // 2 :])
        sample = grid.select(sample_rows, sample_columns).flat()
        n_values, n_words = _tally(traits.scan(sample).traits.reshape(-1, len(sample_rows)), 1)
        return cls(
            grid=grid,
            states=states,
            rows=rows,
            n_filled=n_filled,
            lengths=lengths,
            usual_filled=usual_filled,
            usual_length=usual_length,
            used_columns=used,
            sample_columns=sample_columns,
            sample_rows=sample_rows,
            holds_values=(n_values > 0) & (n_values >= n_words),
        )

    def describe(self, rows: np.ndarray) -> list[OutlineRow]:
        cells = self.grid.select(rows, self.sample_columns).flat()
        shape = len(self.sample_columns), len(rows)
        found = traits.scan(cells).traits.reshape(shape)[self.holds_values]
        texts = cells.to_numpy(zero_copy_only=False).reshape(shape).T.tolist()
        n_values, n_words = _tally(found, 0)
        return list(map(OutlineRow, texts, n_values.tolist(), n_words.tolist()))

    def is_sparse(self, row: int) -> bool:
        """Tell whether a row holds too little to be a header, or an ordinary row."""
        return self.n_filled[row] <= self.usual_filled / 2

    def follows_gap(self, row: int) -> bool:
        return row > 0 and not self.n_filled[row - 1]

    def is_made_of_data(self, row: int) -> bool:
        """Tell whether each cell of a row occurs again in rows that are not copies of it."""
        rows = self.rows[np.searchsorted(self.rows, row) :][:200]
        cells = self.grid.select(rows, self.sample_columns).flat().dictionary_encode()
        codes = cells.indices.to_numpy().reshape(-1, len(rows))
        same = codes == codes[:, :1]
        return bool(same[:, ~same.all(axis=0)].any(axis=1).all())

    def recurrences(self, row: int) -> list[bool]:
        """Tell, for each column of categories, whether a row's cell occurs again below it."""
        below = self.rows[np.searchsorted(self.rows, row) + 1 :][:5000]
        result = []
        for column in self.sample_columns[
            ~self.holds_values & (self.states[row, self.sample_columns] == FILLED)
        ]:
            cells = self.grid.select(below, [column]).flat()
            values = cells.filter(pc.not_equal(cells, "")).unique()
            text = self.grid.select([row], [column]).flat()[0]
            recurs = pc.index(values, text).as_py() >= 0
            # A column whose cells are empty or repeat its name, as in a shopping basket, is no
            # evidence either way.
            is_ticked = len(values) == 1 and len(cells.unique()) == 2
            if not is_ticked and (recurs or 0 < len(values) <= len(below) / 5):
                result.append(recurs)
        return result


def _tally(found: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Count the numbers and dates, and the words, along one axis of some cells' traits."""
    return (found & (traits.NUMBER | traits.DATE) > 0).sum(axis), (found == traits.WORD).sum(axis)

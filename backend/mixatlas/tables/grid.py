"""A rectangle of text cells, which every format is read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.options.reading import Limits
from mixatlas.tables.limits import MARGIN, check_shape

TEXT = pa.large_string()
ABSENT, EMPTY, FILLED = -1, 0, 1
BLOCK_CELLS = 2**20


@dataclass(frozen=True)
class Grid:
    """Trimmed cells in one array: cell (r, c) lies at ``rows[r] + columns[c]``.

    Selecting and transposing therefore copy nothing, and 50,000 columns cost no more objects
    than five. A cell past the end of a short row is null.
    """

    cells: pa.Array
    rows: np.ndarray
    columns: np.ndarray
    lines: np.ndarray
    """Where each row stands in the file, from 1."""

    @classmethod
    def from_columns(cls, columns: Sequence[pa.Array | pa.ChunkedArray]) -> Self:
        height = len(columns[0]) if columns else 0
        chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
        cells = _trimmed(chunks)
        rows = np.arange(height)
        return cls(cells, rows, np.arange(len(columns)) * height, rows + 1)

    @classmethod
    def from_rows(cls, numbered: Iterable[tuple[int, Sequence[str]]], limits: Limits) -> Self:
        """Gather rows of any lengths, each given with its line."""
        lines, lengths, chunks, width = [], [], [], 0
        pending: list[str] = []
        for line, row in numbered:
            lines.append(line)
            lengths.append(len(row))
            pending += row
            width = max(width, len(row))
            if len(pending) >= BLOCK_CELLS // 16:
                check_shape(len(lines), width, limits, MARGIN)
                chunks.append(pa.array(pending, TEXT))
                pending = []
        check_shape(len(lines), width, limits, MARGIN)
        cells = _trimmed([*chunks, pa.array(pending, TEXT)])
        if len(cells) < width * len(lines):
            present = (np.arange(width) < np.array(lengths)[:, None]).ravel()
            cells = cells.take(pa.array(present.cumsum() - 1, mask=~present))
        return cls(cells, np.arange(len(lines)) * width, np.arange(width), np.array(lines))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def select(self, rows: Any = slice(None), columns: Any = slice(None)) -> Self:
        return replace(
            self, rows=self.rows[rows], columns=self.columns[columns], lines=self.lines[rows]
        )

    def transposed(self) -> Self:
        lines = np.arange(len(self.columns)) + 1
        return replace(self, rows=self.columns, columns=self.rows, lines=lines)

    def flat(self) -> pa.Array:
        """Return the cells, one column after another, with "" for those that are absent."""
        if len(self.columns) == 1 and len(self.rows) and np.ptp(self.rows) == len(self.rows) - 1:
            cells = self.cells.slice(self.rows[0] + self.columns[0], len(self.rows))
        else:
            cells = self.cells.take(np.add.outer(self.columns, self.rows).ravel())
        return cells.fill_null("") if cells.null_count else cells

    def row(self, position: int) -> list[str]:
        return self.select([position]).flat().to_pylist()

    def occupancy(self) -> np.ndarray:
        """Return ABSENT, EMPTY or FILLED for each cell of a grid that is still whole."""
        filled = pc.greater(pc.binary_length(self.cells), 0).cast(pa.int8())
        states = filled.fill_null(ABSENT).to_numpy()
        by_row = self.columns[-1] == len(self.columns) - 1
        return states.reshape(self.shape, order="C" if by_row else "F")


def _trimmed(chunks: list[pa.Array]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.chunked_array(chunks, TEXT).combine_chunks())


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Tell which texts match a regular expression from end to end."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)

"""A rectangle of text cells, which every format is read into."""

import json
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
_PADDING = "\0" + "".join(filter(str.isspace, map(chr, range(0x3001))))
"""Every kind of space, and the NUL with which fixed-width exports fill their cells."""


@dataclass(frozen=True)
class Grid:
    """Trimmed cells in one array: cell (r, c) lies at ``rows[r] + columns[c]``.

    Selecting and transposing therefore copy nothing, and 60,000 columns cost no more objects
    than five. A cell past the end of a short row is null.
    """

    cells: pa.ChunkedArray
    """In one piece, unless the columns are tall and lie one after another."""
    rows: np.ndarray
    columns: np.ndarray
    lines: np.ndarray
    """Where each row stands in the file, from 1."""

    @classmethod
    def from_columns(cls, columns: Sequence[pa.Array | pa.ChunkedArray]) -> Self:
        height = len(columns[0]) if columns else 0
        chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
        is_tall = height > BLOCK_CELLS // 64
        cells = pa.chunked_array(map(trimmed, chunks), TEXT) if is_tall else _joined(chunks)
        rows = np.arange(height)
        return cls(cells, rows, np.arange(len(columns)) * height, rows + 1)

    @classmethod
    def from_rows(
        cls, numbered: Iterable[tuple[int, list[str] | pa.Array]], limits: Limits, width: int = 0
    ) -> Self:
        """Gather rows of any lengths, each given with its line. All are lists, or all arrays."""
        lines, lengths, chunks = [], [], []
        pending: list[str] = []
        for line, row in numbered:
            lines.append(line)
            lengths.append(len(row))
            width = max(width, len(row))
            is_list = isinstance(row, list)
            pending += row if is_list else ()
            if not is_list or len(pending) >= BLOCK_CELLS // 16:
                check_shape(len(lines), width, limits, MARGIN)
                chunks.append(pa.array(pending, TEXT) if is_list else row)
                pending = []
        check_shape(len(lines), width, limits, MARGIN)
        cells = _joined([*chunks, pa.array(pending, TEXT)])
        if len(cells) < width * len(lines):
            present = (np.arange(width) < np.array(lengths)[:, None]).ravel()
            cells = cells.take(pa.array(present.cumsum() - 1, mask=~present))
        return cls(cells, np.arange(len(lines)) * width, np.arange(width), np.array(lines))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def select(self, rows: Any = slice(None), columns: Any = slice(None)) -> Self:
        """Pick columns, and rows by a slice, a mask or rising positions."""
        is_positions = isinstance(rows, np.ndarray) and rows.dtype != bool and len(rows)
        if is_positions and rows[-1] - rows[0] == len(rows) - 1:
            rows = slice(rows[0], rows[-1] + 1)  # A view rather than a copy.
        return replace(
            self, rows=self.rows[rows], columns=self.columns[columns], lines=self.lines[rows]
        )

    def transposed(self) -> Self:
        lines = np.arange(len(self.columns)) + 1
        return type(self)(
            pa.chunked_array([self.cells.combine_chunks()]), self.columns, self.rows, lines
        )

    def flat(self) -> pa.Array:
        """Return the cells, one column after another, with "" for those that are absent."""
        if self.cells.num_chunks == 1 or not min(self.shape):
            cells = self.cells.chunk(0).take(np.add.outer(self.columns, self.rows).ravel())
        else:
            first, span = self.rows[0], self.rows[-1] - self.rows[0] + 1
            parts = [self.cells.slice(first + column, span) for column in self.columns]
            if span != len(self.rows):
                parts = [part.take(self.rows - first) for part in parts]
            cells = pa.concat_arrays([chunk for part in parts for chunk in part.chunks])
        return cells.fill_null("") if cells.null_count else cells

    def row(self, position: int) -> list[str]:
        return self.select([position]).flat().to_pylist()

    def occupancy(self) -> np.ndarray:
        """Return ABSENT, EMPTY or FILLED for each cell of a grid that lacks only last rows."""
        states = np.concatenate([_states(chunk) for chunk in self.cells.chunks])
        height, width = self.shape
        if self.columns[-1] == width - 1:
            return states.reshape(-1, width)[:height]
        return states.reshape(width, -1).T[:height]


def _joined(chunks: list[pa.Array]) -> pa.ChunkedArray:
    return pa.chunked_array([trimmed(pa.chunked_array(chunks, TEXT).combine_chunks())])


def trimmed(cells: pa.Array) -> pa.Array:
    # Skip trimming if no byte can be a space. As int8, the bytes of any script's spaces lie below
    # "!".
    lowest = np.frombuffer(cells.buffers()[2] or b"", np.int8).min(initial=ord("!"))
    return cells if lowest == ord("!") else pc.utf8_trim(cells, _PADDING)


def _states(cells: pa.Array) -> np.ndarray:
    offsets = np.frombuffer(cells.buffers()[1], np.int64)[cells.offset :][: len(cells) + 1]
    states = (offsets[1:] > offsets[:-1]).view(np.int8)
    return np.where(cells.is_null(), np.int8(ABSENT), states) if cells.null_count else states


def cell_text(value: object) -> str:
    """Write a typed value as a cell that reads back as the same value."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Tell which texts match a regular expression from end to end."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def gather(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return ``values[codes]``, without first widening the codes as NumPy would."""
    return pc.take(values, codes, boundscheck=False).to_numpy()

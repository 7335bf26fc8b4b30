"""Read MySQL's rows a column at a time.

PyMySQL takes each row apart in Python, which is nine tenths of the time of a fetch. It has no
public way to get whole rows or a column's flags, so this one class reaches inside it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pymysql.cursors import SSCursor

_BYTES_A_BATCH = 16 * 2**20
_NULL = 251
_LENGTH_BYTES = {252: 2, 253: 3, 254: 8}


class ColumnCursor(SSCursor):
    @property
    def fields(self) -> list[Any]:
        return self._result.fields

    def batches(self, most_rows: int | None = None) -> Iterator[list[pa.Array]]:
        """Yield the rows as one array of bytes for each column. Only the first may be empty."""
        read, width = self.connection._read_packet, len(self.fields)
        data = bytearray()
        starts: list[int] = []
        while len(starts) != most_rows and not (row := read()).is_eof_packet():
            if len(data) > _BYTES_A_BATCH and not most_rows:
                yield split_rows(data, starts, width)
                data, starts = bytearray(), []
            starts.append(len(data))
            data += row.get_all_data()
        yield split_rows(data, starts, width)

    def abandon(self) -> None:
        """Let the cursor be closed without reading on. Its connection is then of no more use."""
        if self._result:
            self._result.unbuffered_active = False


def split_rows(data: bytearray, starts: list[int], width: int) -> list[pa.Array]:
    """Cut rows of MySQL's text protocol, which begin at ``starts``, into columns.

    A cell begins with a byte that is its length if under 251, stands for NULL if 251, and
    otherwise says how many bytes of length follow.
    """
    if not starts:
        return [pa.array([], pa.large_binary())] * width
    octets, buffer = np.frombuffer(data, np.uint8), pa.py_buffer(data)
    at, columns = np.array(starts, np.int64), []
    for _ in range(width):
        first = octets[at]
        at = at + 1
        lengths = np.where(first < _NULL, first, 0).astype(np.int64)
        for marker, size in _LENGTH_BYTES.items():
            long = np.flatnonzero(first == marker)
            lengths[long] = octets[at[long, None] + np.arange(size)] @ 256 ** np.arange(size)
            at[long] += size
        # Between these edges lie, in turn, a cell of this column and all up to the next one.
        edges = np.column_stack([at, at + lengths]).ravel()
        spans = pa.Array.from_buffers(
            pa.large_binary(), len(edges) - 1, [None, pa.py_buffer(edges), buffer]
        )
        columns.append(spans.take(pa.array(np.arange(0, len(edges), 2), mask=first == _NULL)))
        at = at + lengths
    return columns

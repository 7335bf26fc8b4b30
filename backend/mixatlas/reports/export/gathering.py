"""Fetch some rows of a table in any order, in one pass and in bounded memory."""

import pickle
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile

import numpy as np
import pandas as pd

from mixatlas._core.progress import Progress, span

Fetch = Callable[[np.ndarray | slice], pd.DataFrame]
"""Returns the rows at some positions. One call may read the table from the first to the last."""


def gather(
    fetch: Fetch, rows: np.ndarray | range, size: int, progress: Progress
) -> Iterator[pd.DataFrame]:
    """Yield the rows at the positions ``rows`` in frames of ``size``, or one empty frame."""
    is_scattered = not isinstance(rows, range) and len(rows) > size and (rows[1:] < rows[:-1]).any()
    if is_scattered:
        yield from _through_a_file(fetch, np.asarray(rows), size, progress)
        return
    for start in range(0, max(len(rows), 1), size):
        some = rows[start : start + size]
        yield fetch(slice(some.start, some.stop) if isinstance(some, range) else some)
        progress((start + len(some)) / max(len(rows), 1))


def _through_a_file(
    fetch: Fetch, rows: np.ndarray, size: int, progress: Progress
) -> Iterator[pd.DataFrame]:
    """Fetch the rows in the table's order, and set each aside for the frame that it belongs in."""
    places = np.argsort(rows)  # For each row, in the table's order: its position in the output.
    # For each output frame: where its pieces start in the temporary file.
    pieces: list[list[int]] = [[] for _ in range(0, len(rows), size)]
    with TemporaryFile() as file:
        for start in range(0, len(rows), size):
            own = places[start : start + size]
            for number, piece in fetch(rows[own]).set_axis(own).groupby(own // size):
                pieces[number].append(file.tell())
                pickle.dump(piece, file)
            span(progress, 0, 0.5)((start + len(own)) / len(rows))
        for number, offsets in enumerate(pieces, 1):
            frames = []
            for offset in offsets:
                file.seek(offset)
                frames.append(pickle.load(file))
            yield pd.concat(frames).sort_index()
            span(progress, 0.5, 1)(number / len(pieces))

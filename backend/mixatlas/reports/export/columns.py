"""Frames, batch by batch, with their columns as the few Arrow types that the writers know."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.archive import File
from mixatlas._core.compute import n_threads
from mixatlas.data.coding import factorize

_BATCH_CELLS = 500_000
_MIN_BATCH_ROWS = 256
_MOST_THREADS = 4


Types = Mapping[str, pa.DataType]


@dataclass(frozen=True)
class Frames:
    """A table to write, which need not fit in memory."""

    n_rows: int
    parts: Callable[[], Iterable[pd.DataFrame]]
    """Yields the rows in order, in at least one frame. It may be called again."""
    types: Types
    """From :func:`written_types`, so that a column is written alike in every part."""

    @classmethod
    def of(cls, rows: "pd.DataFrame | Frames") -> "Frames":
        return rows if isinstance(rows, Frames) else cls(len(rows), lambda: [rows], {})


def written_types(frames: Iterable[pd.DataFrame]) -> Types:
    """Return the type in which each column of floats or dates is written, from all its values."""
    needs: dict[str, set[pa.DataType]] = {}
    for frame in frames:
        for name, series in frame.items():
            if series.dtype == np.float64 or series.dtype.kind == "M":
                needs.setdefault(name, set()).add(_needed_type(series))
    return {name: max(types, key=_generality) for name, types in needs.items()}


def _needed_type(series: pd.Series) -> pa.DataType:
    """Return the simplest type that holds the values exactly; null if any type would do."""
    if series.dtype.kind == "M":
        moments = pa.array(series.dt.tz_localize(None))
        for unit, coarser in (("day", pa.date32()), ("second", pa.timestamp("s"))):
            if pc.floor_temporal(moments, unit=unit).equals(moments):
                return coarser
        return moments.type
    # Whole numbers with gaps are floats, of which Arrow would write long ones as 1.2e+11.
    numbers = series.to_numpy()
    largest = np.fmax.reduce(np.abs(numbers), initial=0)
    if largest > 2**53 or (np.floor(numbers) < numbers).any():
        return pa.float64()
    return pa.int64() if largest >= 1e10 else pa.null()


def _generality(kind: pa.DataType) -> int:
    rising = [pa.null(), pa.int64(), pa.date32(), pa.timestamp("s")]
    return rising.index(kind) if kind in rising else len(rising)


def writing(file: File) -> AbstractContextManager[IO[bytes]]:
    """Open a path for writing, or pass on a file that is open and leave it so."""
    return Path(file).open("wb") if isinstance(file, str | PathLike) else nullcontext(file)


def with_header(frames: Frames) -> tuple[pd.DataFrame, Iterator[pd.DataFrame]]:
    """Return a frame that has the columns but no rows, and all of the parts."""
    parts = iter(frames.parts())
    first = next(parts)
    return first.iloc[:0].copy(), chain(iter([first]), parts)


def map_batches(
    convert: Callable[[pa.RecordBatch, int], Any], frames: Iterable[pd.DataFrame], types: Types
) -> Iterator[Any]:
    """Yield ``convert(batch, its first row)`` in order, working ahead while the caller writes.

    Numbers, dates and times keep their type. A column that mixes them with text is a struct of
    ``value`` and ``text``, and anything else is text.
    """
    n_workers = min(n_threads(), _MOST_THREADS)
    most_ahead = (
        n_workers if n_workers > 1 else 0
    )  # Given one thread, it and the caller take turns.
    ahead: deque[Future[Any]] = deque()
    first_row = 0
    with ThreadPoolExecutor(n_workers) as pool:
        for batch in _batches(frames, types):
            ahead.append(pool.submit(convert, batch, first_row))
            first_row += len(batch)
            if len(ahead) > most_ahead:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def _batches(frames: Iterable[pd.DataFrame], types: Types) -> Iterator[pa.RecordBatch]:
    for frame in frames:
        columns = [_plain(series, types.get(name)) for name, series in frame.items()]
        table = pa.table(columns, names=list(frame.columns))
        yield from table.to_batches(max(_MIN_BATCH_ROWS, _BATCH_CELLS // table.num_columns))


def is_text(column: pa.Array) -> bool:
    return pa.types.is_large_string(column.type) or pa.types.is_dictionary(column.type)


def map_text(change: Callable[[pa.Array], pa.Array], column: pa.Array) -> pa.Array:
    """Apply ``change`` to a column of text, once for each category if it has few."""
    if not pa.types.is_dictionary(column.type):
        return change(column)
    if len(column.dictionary) > len(column):
        return change(column.dictionary_decode())
    return change(column.dictionary).take(column.indices)


def _plain(series: pd.Series, settled: pa.DataType | None) -> pa.Array:
    if series.dtype == np.float64:
        is_whole = (_needed_type(series) if settled is None else settled) == pa.int64()
        return pa.array(series.to_numpy(), pa.int64() if is_whole else None, from_pandas=True)
    if series.dtype.kind in "iuf":
        return pa.array(series)
    if series.dtype == object:
        cells = series.to_numpy()
        is_word = np.frompyfunc(type, 1, 1)(cells) == np.array(str, object)
        with suppress(pa.ArrowException, OverflowError):  # The other cells are of several types.
            values = pa.array(cells, mask=is_word, from_pandas=True)
            if values.type in (pa.int64(), pa.float64()) or pa.types.is_timestamp(values.type):
                is_int = values.type == pa.int64()
                plain = values if is_int else _plain(values.to_pandas(), settled)
                texts = pa.array(cells, pa.large_string(), mask=~is_word)
                return pa.StructArray.from_arrays([plain, texts], ["value", "text"])
    if series.dtype.kind == "M":
        return pa.array(series.dt.tz_localize(None)).cast(
            _needed_type(series) if settled is None else settled
        )
    if isinstance(series.dtype, pd.StringDtype):
        return pa.array(series, pa.large_string())
    codes, labels = factorize(series)
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0), pa.array(labels, pa.large_string())
    )

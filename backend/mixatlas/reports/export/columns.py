"""A frame's columns as the few Arrow types that the writers know."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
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


def writing(file: File) -> AbstractContextManager[IO[bytes]]:
    """Open a path for writing, or pass on a file that is open and leave it so."""
    return Path(file).open("wb") if isinstance(file, str | PathLike) else nullcontext(file)


def map_batches(
    convert: Callable[[pa.RecordBatch, int], Any], frame: pd.DataFrame
) -> Iterator[Any]:
    """Yield ``convert(batch, its first row)`` in order, working ahead while the caller writes.

    Numbers, dates and times keep their type. A column that mixes them with text is a struct of
    ``value`` and ``text``, and anything else is text.
    """
    table = pa.table([_plain(series) for _, series in frame.items()], names=list(frame.columns))
    n_workers = min(n_threads(), _MOST_THREADS)
    ahead: deque[Future[Any]] = deque()
    first_row = 0
    with ThreadPoolExecutor(n_workers) as pool:
        for batch in table.to_batches(max(_MIN_BATCH_ROWS, _BATCH_CELLS // table.num_columns)):
            ahead.append(pool.submit(convert, batch, first_row))
            first_row += len(batch)
            if len(ahead) > n_workers:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)


def is_text(column: pa.Array) -> bool:
    return pa.types.is_large_string(column.type) or pa.types.is_dictionary(column.type)


def map_text(change: Callable[[pa.Array], pa.Array], column: pa.Array) -> pa.Array:
    """Apply ``change`` to a column of text, once for each category if it has few."""
    if not pa.types.is_dictionary(column.type):
        return change(column)
    if len(column.dictionary) > len(column):
        return change(column.dictionary_decode())
    return change(column.dictionary).take(column.indices)


def _plain(series: pd.Series) -> pa.Array:
    if series.dtype == np.float64:
        numbers = series.to_numpy()
        # Whole numbers with gaps are floats, of which Arrow would write long ones as 1.2e+11.
        is_long = 1e10 <= np.fmax.reduce(np.abs(numbers), initial=0) <= 2**53
        is_whole = is_long and not (numbers % 1 > 0).any()
        return pa.array(numbers, pa.int64() if is_whole else None, from_pandas=True)
    if series.dtype.kind in "iuf":
        return pa.array(series)
    if series.dtype == object:
        cells = series.to_numpy()
        is_word = np.frompyfunc(type, 1, 1)(cells) == np.array(str, object)
        with suppress(pa.ArrowException, OverflowError):  # The other cells are of several types.
            values = pa.array(cells, mask=is_word, from_pandas=True)
            if values.type in (pa.int64(), pa.float64()) or pa.types.is_timestamp(values.type):
                plain = values if values.type == pa.int64() else _plain(values.to_pandas())
                texts = pa.array(cells, pa.large_string(), mask=~is_word)
                return pa.StructArray.from_arrays([plain, texts], ["value", "text"])
    if series.dtype.kind == "M":
        moments = pa.array(series.dt.tz_localize(None))
        for unit, coarser in (("day", pa.date32()), ("second", pa.timestamp("s"))):
            if pc.floor_temporal(moments, unit=unit).equals(moments):
                return moments.cast(coarser)
        return moments
    if isinstance(series.dtype, pd.StringDtype):
        return pa.array(series, pa.large_string())
    codes, labels = factorize(series)
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=codes < 0), pa.array(labels, pa.large_string())
    )

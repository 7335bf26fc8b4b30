"""A frame's columns as the few Arrow types that the writers know."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.archive import File
from mixatlas.coding import factorize

_BATCH_CELLS = 1_000_000
_MIN_BATCH_ROWS = 256


def writing(file: File) -> AbstractContextManager[IO[bytes]]:
    """Open a path for writing, or pass on a file that is open and leave it so."""
    return Path(file).open("wb") if isinstance(file, str | PathLike) else nullcontext(file)


def plain_table(frame: pd.DataFrame) -> pa.Table:
    """Return numbers, dates and times as they are, and everything else as text."""
    return pa.table([_plain(series) for _, series in frame.items()], names=list(frame.columns))


def batches(table: pa.Table) -> Iterator[list[pa.Array]]:
    """Yield enough rows at a time to be quick, and few enough to need little memory."""
    size = max(_MIN_BATCH_ROWS, _BATCH_CELLS // table.num_columns)
    return (batch.columns for batch in table.to_batches(size))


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
    if series.dtype.kind in "iuf":
        return pa.array(series)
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

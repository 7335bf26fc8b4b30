"""Keep many like columns of a wide table in one Parquet column of lists."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mixatlas._core import memo
from mixatlas._core.records import Record

_PACK = 1000
"""Parquet is slow by the column, so a wide table's like columns are kept in lists of this many."""


class Pack(Record):
    """What one Parquet column holds: one of the table's columns, or lists of several."""

    columns: list[int]
    """The positions of the table's columns."""
    categories: tuple[str, ...] | None = None
    """If it holds lists of codes, what they stand for."""
    ordered: bool = False


def is_packed(n_columns: int) -> bool:
    """Tell whether a table is so wide that all its batches must have the same categories."""
    return n_columns > _PACK


def pack_size(n_columns: int) -> int:
    """Return the most columns that share a pack, in a table of this many."""
    return _PACK if is_packed(n_columns) else 1


def has_categories(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype == "str"


@memo.by_categories(lambda dtype: len(dtype.categories))
def category_type(values: tuple[str, ...], ordered: bool) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(values, dtype="str"), ordered)


def runs(items: list[Any], size: int) -> Iterator[list[Any]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def packs_of(frame: pd.DataFrame) -> list[Pack]:
    if not is_packed(frame.shape[1]):
        return [Pack(columns=[position]) for position in range(frame.shape[1])]
    alike: dict[Any, list[int]] = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes):
        if has_categories(dtype):
            alike[None, tuple(dtype.categories.tolist()), dtype.ordered].append(position)
        else:
            is_number = isinstance(dtype, np.dtype) and dtype.kind in "if"
            alike[dtype if is_number else position, None, False].append(position)
    return [
        Pack(columns=run, categories=categories, ordered=ordered)
        for (_, categories, ordered), columns in alike.items()
        for run in runs(columns, _PACK)
    ]


def packed(frame: pd.DataFrame, pack: Pack) -> pa.Array:
    if len(pack.columns) == 1:
        series = frame.iloc[:, pack.columns[0]]
        if not has_categories(series.dtype):
            return pa.array(series)
        # Later batches may have more categories than these codes could number.
        return pa.array(series).cast(
            pa.dictionary(pa.int32(), pa.large_string(), series.dtype.ordered)
        )
    block = frame.iloc[:, pack.columns]
    if pack.categories is None:
        values = block.to_numpy()
    else:
        values = np.column_stack([column.array.codes for _, column in block.items()])
    return pa.FixedSizeListArray.from_arrays(values.ravel(), len(pack.columns))


def unpacked(lists: pa.ChunkedArray, names: list[str], pack: Pack) -> pd.DataFrame:
    values = lists.combine_chunks().flatten().to_numpy().reshape(-1, len(names))
    if pack.categories is None:
        return pd.DataFrame(values, columns=names)
    dtype = category_type(pack.categories, pack.ordered)
    columns = (pd.Categorical.from_codes(codes, dtype=dtype, validate=False) for codes in values.T)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)


def interleaved(columns: list[Any]) -> Any:
    """Turn several columns of text into one, with a list for each row."""
    if len(columns) == 1:
        return columns[0]
    cells = pa.concat_arrays(
        [chunk for each in columns for chunk in getattr(each, "chunks", [each])]
    )
    return pa.FixedSizeListArray.from_arrays(_transposed(cells, len(columns)), len(columns))


def separated(lists: pa.ChunkedArray, n_columns: int) -> list[Any]:
    """Undo :func:`interleaved`."""
    if n_columns == 1:
        return [lists]
    height = len(lists)
    cells = _transposed(lists.combine_chunks().flatten(), height)
    return [cells.slice(at * height, height) for at in range(n_columns)]


def _transposed(cells: pa.Array, n_runs: int) -> pa.Array:
    return cells.take(np.arange(len(cells)).reshape(n_runs or 1, -1).T.ravel())

"""A typed table as one Parquet file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.archive import File
from mixatlas.kinds import Kind
from mixatlas.records import Record
from mixatlas.tables.findings import Finding
from mixatlas.tables.reading import Reading

_KEY = b"mixatlas"
_ORIGINAL = "original "
_PACK = 1000
"""Parquet is slow by the column, so a wide table's like columns are kept in lists of this many."""


class Part(Record):
    """What one Parquet column holds."""

    columns: list[int]
    """The positions of the table's columns."""
    categories: tuple[str, ...] | None = None
    """If it holds lists of codes, what they stand for."""
    ordered: bool = False


class About(Record):
    """What a table holds besides its rows."""

    kinds: dict[str, Kind]
    findings: list[Finding]
    reading: Reading | None
    target: str | None
    parts: Sequence[Part] = ()


def write(file: File, frame: pd.DataFrame, originals: dict[str, Any], about: About) -> None:
    parts = _parts(frame)
    arrays = {str(position): _to_arrow(frame, part) for position, part in enumerate(parts)}
    arrays |= {_ORIGINAL + name: pa.array(cells) for name, cells in originals.items()}
    described = about.model_copy(update={"parts": parts}).model_dump_json(exclude_defaults=True)
    pq.write_table(
        pa.table(arrays, metadata={_KEY: described}),
        file,
        compression="zstd",
        use_dictionary=[key for key, array in arrays.items() if pa.types.is_dictionary(array.type)],
        write_statistics=False,
    )


def read(file: File, columns: Iterable[str] | None) -> tuple[pd.DataFrame, dict[str, Any], About]:
    """Return some columns or all, their original cells, and the rest of what was written."""
    parquet = pq.ParquetFile(file)
    about = About.model_validate_json(parquet.metadata.metadata[_KEY])
    names = list(about.kinds)
    wanted = names if columns is None else list(columns)
    held = {str(key): [names[at] for at in part.columns] for key, part in enumerate(about.parts)}
    needed = set(wanted)
    keys = [key for key in held if not needed.isdisjoint(held[key])]
    table = parquet.read(keys).replace_schema_metadata()
    single = [key for key in keys if len(held[key]) == 1]
    frames = [table.select(single).rename_columns([held[key][0] for key in single]).to_pandas()]
    frames += [_unpacked(table[k], held[k], about.parts[int(k)]) for k in keys if len(held[k]) > 1]
    stored = set(parquet.schema_arrow.names)
    kept = parquet.read([_ORIGINAL + name for name in wanted if _ORIGINAL + name in stored])
    originals = {
        key.removeprefix(_ORIGINAL): pd.array(kept[key], "str") for key in kept.column_names
    }
    return pd.concat(frames, axis="columns")[wanted].copy(deep=len(frames) > 1), originals, about


def _parts(frame: pd.DataFrame) -> list[Part]:
    if frame.shape[1] <= _PACK:
        return [Part(columns=[position]) for position in range(frame.shape[1])]
    alike: dict[Any, list[int]] = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype == "str":
            alike[None, tuple(dtype.categories.tolist()), dtype.ordered].append(position)
        else:
            is_number = isinstance(dtype, np.dtype) and dtype.kind in "if"
            alike[dtype if is_number else position, None, False].append(position)
    return [
        Part(columns=run[at : at + _PACK], categories=categories, ordered=ordered)
        for (_, categories, ordered), run in alike.items()
        for at in range(0, len(run), _PACK)
    ]


def _to_arrow(frame: pd.DataFrame, part: Part) -> pa.Array:
    if len(part.columns) == 1:
        return pa.array(frame.iloc[:, part.columns[0]])
    block = frame.iloc[:, part.columns]
    if part.categories is None:
        values = block.to_numpy()
    else:
        values = np.column_stack([column.array.codes for _, column in block.items()])
    return pa.FixedSizeListArray.from_arrays(values.ravel(), len(part.columns))


def _unpacked(lists: pa.ChunkedArray, names: list[str], part: Part) -> pd.DataFrame:
    values = lists.combine_chunks().flatten().to_numpy().reshape(-1, len(names))
    if part.categories is None:
        return pd.DataFrame(values, columns=names)
    dtype = pd.CategoricalDtype(pd.Index(part.categories, dtype="str"), part.ordered)
    columns = (pd.Categorical.from_codes(codes, dtype=dtype, validate=False) for codes in values.T)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)

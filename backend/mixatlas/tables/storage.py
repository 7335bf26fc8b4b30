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
_PACK = 1000
"""Parquet is slow by the column, so a wide table's numbers are stored as lists of this many."""


class About(Record):
    """What a table holds besides its rows."""

    kinds: dict[str, Kind]
    findings: list[Finding]
    reading: Reading | None
    target: str | None
    parts: Sequence[list[int]] = ()
    """The positions of the table's columns that each Parquet column holds."""


def write(file: File, frame: pd.DataFrame, about: About) -> None:
    parts = _parts(frame)
    arrays = [_to_arrow(frame, part) for part in parts]
    metadata = {
        _KEY: about.model_copy(update={"parts": parts}).model_dump_json(exclude_defaults=True)
    }
    names = [str(position) for position in range(len(parts))]
    coded = [
        name
        for name, array in zip(names, arrays, strict=True)
        if pa.types.is_dictionary(array.type)
    ]
    pq.write_table(
        pa.table(arrays, names, metadata=metadata),
        file,
        compression="zstd",
        use_dictionary=coded,
        write_statistics=False,
    )


def read(file: File, columns: Iterable[str] | None) -> tuple[pd.DataFrame, About]:
    parquet = pq.ParquetFile(file)
    about = About.model_validate_json(parquet.metadata.metadata[_KEY])
    names = list(about.kinds)
    wanted = names if columns is None else list(columns)
    needed = set(wanted)
    parts = {
        str(position): [names[at] for at in part]
        for position, part in enumerate(about.parts)
        if any(names[at] in needed for at in part)
    }
    table = parquet.read(list(parts)).replace_schema_metadata()
    single = [key for key, part in parts.items() if len(part) == 1]
    frames = [table.select(single).rename_columns([parts[key][0] for key in single]).to_pandas()]
    for key in parts.keys() - single:
        numbers = table[key].combine_chunks().flatten().to_numpy()
        frames.append(pd.DataFrame(numbers.reshape(-1, len(parts[key])), columns=parts[key]))
    return pd.concat(frames, axis="columns")[wanted].copy(deep=len(frames) > 1), about


def _parts(frame: pd.DataFrame) -> list[list[int]]:
    alike: dict[Any, list[int]] = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes):
        is_packed = frame.shape[1] > _PACK and isinstance(dtype, np.dtype) and dtype.kind in "if"
        alike[dtype if is_packed else position].append(position)
    return [run[at : at + _PACK] for run in alike.values() for at in range(0, len(run), _PACK)]


def _to_arrow(frame: pd.DataFrame, part: list[int]) -> pa.Array:
    if len(part) == 1:
        return pa.array(frame.iloc[:, part[0]])
    return pa.FixedSizeListArray.from_arrays(frame.iloc[:, part].to_numpy().ravel(), len(part))

"""A typed table as one Parquet file.

Columns keep their names, in row groups with statistics, so that any Parquet reader can select and
filter them. The footer holds :class:`About`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas._core.archive import File
from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.tables.findings import Finding
from mixatlas.tables.reader.columns.column import as_originals
from mixatlas.tables.reading import Reading

_KEY = b"mixatlas"
_FORMAT = 2
_GROUP_ROWS = 2**18
_PACK = 1000
"""Parquet is slow by the column, so a wide table's like columns are kept in lists of this many."""


class Pack(Record):
    """What one Parquet column holds: one of the table's columns, or lists of several."""

    columns: list[int]
    """The positions of the table's columns."""
    categories: tuple[str, ...] | None = None
    """If it holds lists of codes, what they stand for."""
    ordered: bool = False


class About(Record):
    """What a table holds besides its rows."""

    format: int = 1
    """In 1, the Parquet columns were numbered, and ``parts`` described each."""
    kinds: dict[str, Kind]
    findings: list[Finding]
    reading: Reading | None
    target: str | None
    packs: dict[str, Pack] = {}  # noqa: RUF012
    """By Parquet column, those that are not simply the table's column of that name."""
    originals: dict[str, Pack] = {}  # noqa: RUF012
    """By Parquet column, whose cells as written it holds."""
    parts: Sequence[Pack] = ()


def write(file: File, frame: pd.DataFrame, originals: dict[str, Any], about: About) -> None:
    names = list(frame.columns)
    positions = {name: position for position, name in enumerate(names)}
    spare_names = (name for n in count() if (name := f"mixatlas {n}") not in positions)
    arrays, written = {}, {}
    packs: dict[str, Pack] = {}
    for pack in _packs(frame):
        is_single = len(pack.columns) == 1
        key = names[pack.columns[0]] if is_single else next(spare_names)
        arrays[key] = _to_arrow(frame, pack)
        packs |= {} if is_single else {key: pack}
    for run in _runs(list(originals), 1 if len(names) <= _PACK else _PACK):
        key = next(spare_names)
        arrays[key] = _interleaved([pa.array(originals[name]) for name in run])
        written[key] = Pack(columns=[positions[name] for name in run])
    about = about.model_copy(update={"format": _FORMAT, "packs": packs, "originals": written})
    table = pa.table(arrays)
    coded = [key for key, array in arrays.items() if pa.types.is_dictionary(array.type)]
    with pq.ParquetWriter(file, table.schema, compression="zstd", use_dictionary=coded) as writer:
        writer.write_table(table, _GROUP_ROWS)
        # As the schema's metadata, it would be written twice.
        writer.add_key_value_metadata({_KEY: about.model_dump_json(exclude_defaults=True)})


def read(file: File, columns: Iterable[str] | None) -> tuple[pd.DataFrame, dict[str, Any], About]:
    """Return some columns or all, their original cells, and the rest of what was written."""
    parquet = pq.ParquetFile(file)
    about = _about(parquet)
    names = list(about.kinds)
    wanted = names if columns is None else list(columns)
    if not wanted:
        return pd.DataFrame(), {}, about
    needed = set(wanted)

    def holding(packs: dict[str, Pack]) -> dict[str, list[str]]:
        held = {key: [names[at] for at in pack.columns] for key, pack in packs.items()}
        return {key: run for key, run in held.items() if not needed.isdisjoint(run)}

    held, written = holding(about.packs), holding(about.originals)
    packed = {name for run in held.values() for name in run}
    held |= {name: [name] for name in wanted if name not in packed}
    table = parquet.read([*held, *written]).replace_schema_metadata()
    single = [key for key, run in held.items() if len(run) == 1]
    frames = [table.select(single).rename_columns([held[key][0] for key in single]).to_pandas()]
    frames += [_unpacked(table[k], run, about.packs[k]) for k, run in held.items() if len(run) > 1]
    originals = {
        name: as_originals(cells)
        for key, run in written.items()
        for name, cells in zip(run, _separated(table[key], len(run)), strict=True)
        if name in needed
    }
    return pd.concat(frames, axis="columns")[wanted].copy(deep=len(frames) > 1), originals, about


def _about(parquet: pq.ParquetFile) -> About:
    about = About.model_validate_json(parquet.metadata.metadata[_KEY])
    if about.format > 1:
        return about
    stored = set(parquet.schema_arrow.names)
    keys = (f"original {name}" for name in about.kinds)
    originals = {key: Pack(columns=[at]) for at, key in enumerate(keys) if key in stored}
    packs = {str(key): pack for key, pack in enumerate(about.parts)}
    return about.model_copy(update={"packs": packs, "originals": originals})


def _runs(items: list[Any], size: int) -> Iterator[list[Any]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def _packs(frame: pd.DataFrame) -> list[Pack]:
    if frame.shape[1] <= _PACK:
        return [Pack(columns=[position]) for position in range(frame.shape[1])]
    alike: dict[Any, list[int]] = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype == "str":
            alike[None, tuple(dtype.categories.tolist()), dtype.ordered].append(position)
        else:
            is_number = isinstance(dtype, np.dtype) and dtype.kind in "if"
            alike[dtype if is_number else position, None, False].append(position)
    return [
        Pack(columns=run, categories=categories, ordered=ordered)
        for (_, categories, ordered), columns in alike.items()
        for run in _runs(columns, _PACK)
    ]


def _to_arrow(frame: pd.DataFrame, pack: Pack) -> pa.Array:
    if len(pack.columns) == 1:
        return pa.array(frame.iloc[:, pack.columns[0]])
    block = frame.iloc[:, pack.columns]
    if pack.categories is None:
        values = block.to_numpy()
    else:
        values = np.column_stack([column.array.codes for _, column in block.items()])
    return pa.FixedSizeListArray.from_arrays(values.ravel(), len(pack.columns))


def _unpacked(lists: pa.ChunkedArray, names: list[str], pack: Pack) -> pd.DataFrame:
    values = lists.combine_chunks().flatten().to_numpy().reshape(-1, len(names))
    if pack.categories is None:
        return pd.DataFrame(values, columns=names)
    dtype = pd.CategoricalDtype(pd.Index(pack.categories, dtype="str"), pack.ordered)
    columns = (pd.Categorical.from_codes(codes, dtype=dtype, validate=False) for codes in values.T)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)


def _interleaved(columns: list[Any]) -> Any:
    """Turn several columns of text into one, with a list for each row."""
    if len(columns) == 1:
        return columns[0]
    cells = pa.concat_arrays(
        [chunk for each in columns for chunk in getattr(each, "chunks", [each])]
    )
    return pa.FixedSizeListArray.from_arrays(_transposed(cells, len(columns)), len(columns))


def _separated(lists: pa.ChunkedArray, n_columns: int) -> list[Any]:
    """Undo :func:`_interleaved`."""
    if n_columns == 1:
        return [lists]
    height = len(lists)
    cells = _transposed(lists.combine_chunks().flatten(), height)
    return [cells.slice(at * height, height) for at in range(n_columns)]


def _transposed(cells: pa.Array, n_runs: int) -> pa.Array:
    return cells.take(np.arange(len(cells)).reshape(n_runs or 1, -1).T.ravel())

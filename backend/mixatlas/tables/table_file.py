"""Read chosen rows and columns of a stored table, without decoding the rest."""

import json
from collections.abc import Callable
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mixatlas._core.archive import File
from mixatlas.tables.packs import (
    Pack,
    category_type,
    runs,
    separated,
    unpacked,
)
from mixatlas.tables.reader.columns.column import as_originals
from mixatlas.tables.storage import ABOUT_KEY, COUNTS_KEY, About, batch_rows, rule_values

_COPY_BYTES = 2**22


class TableFile:
    """A written table, of which only the footer has been read. Threads may share it."""

    def __init__(self, reopen: Callable[[], Any]) -> None:
        self._reopen = reopen
        parquet = pq.ParquetFile(reopen())
        self._footer, self._schema = parquet.metadata, parquet.schema_arrow
        self.about = _about(parquet)
        sizes = (self._footer.row_group(at).num_rows for at in range(parquet.num_row_groups))
        self._starts = np.cumsum([0, *sizes])
        self.n_rows = int(self._starts[-1])

    @classmethod
    def of(cls, file: File) -> Self:
        if isinstance(file, str | PathLike):
            return cls(partial(str, Path(file).absolute()))
        # PythonFile lets only one thread at a time seek and read.
        shared = pa.PythonFile(file, "r")
        return cls(lambda: shared)

    def __sizeof__(self) -> int:
        # An estimate of Arrow's memory for the footer, which Python cannot see.
        return 5 * self._footer.serialized_size

    @cached_property
    def value_counts(self) -> dict[str, Any]:
        """By column, its :class:`ValueCounts` as JSON, if they were stored."""
        return json.loads(self._footer.metadata.get(COUNTS_KEY, "{}"))

    def copy_to(self, path: Path) -> None:
        source = pa.input_stream(self._reopen(), compression=None)
        with path.open("wb") as copy:
            for start in range(0, source.size(), _COPY_BYTES):
                copy.write(source.read_at(_COPY_BYTES, start))

    def read(
        self, rows: np.ndarray | slice, wanted: list[str]
    ) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Return a range of rows, or those at rising positions, and their original cells."""
        if not wanted:
            n_rows = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
            return pd.DataFrame(index=pd.RangeIndex(n_rows), columns=pd.Index([], "str")), {}
        about, names, needed = self.about, list(self.about.kinds), set(wanted)

        def holding(packs: dict[str, Pack]) -> dict[str, list[str]]:
            held = {key: [names[at] for at in pack.columns] for key, pack in packs.items()}
            return {key: run for key, run in held.items() if not needed.isdisjoint(run)}

        held, written = holding(about.packs), holding(about.originals)
        in_packs = {name for run in held.values() for name in run}
        held |= {name: [name] for name in wanted if name not in in_packs}
        table = self._rows(rows, [*held, *written]).replace_schema_metadata()
        single = {run[0]: table[key] for key, run in held.items() if len(run) == 1}
        coded = {
            name: _categorical(cells, about.categories.get(name) or rule_values(about, name))
            for name, cells in single.items()
            if pa.types.is_dictionary(cells.type)
        }
        frames = [pa.table({n: cells for n, cells in single.items() if n not in coded}).to_pandas()]
        frames += [pd.DataFrame(coded, copy=False)]
        lists = [unpacked(table[k], run, about.packs[k]) for k, run in held.items() if len(run) > 1]
        originals = {
            name: as_originals(cells)
            for key, run in written.items()
            for name, cells in zip(run, separated(table[key], len(run)), strict=True)
            if name in needed
        }
        frame = pd.concat([each for each in frames + lists if each.shape[1]], axis="columns")
        return frame[wanted].copy(deep=bool(lists)), originals

    def _rows(self, rows: np.ndarray | slice, keys: list[str]) -> pa.Table:
        """Read only the row groups that hold ``rows``, and no more than a batch at a time."""
        starts, sizes = self._starts, np.diff(self._starts)
        is_range = isinstance(rows, slice)
        cuts = starts.clip(rows.start, rows.stop) if is_range else np.searchsorted(rows, starts)  # type: ignore[union-attr, arg-type]
        groups = np.flatnonzero(np.diff(cuts))
        if not len(groups):
            return self._schema.empty_table().select(keys)
        parquet = pq.ParquetFile(self._reopen(), metadata=self._footer, pre_buffer=True)
        pieces = []
        for run in runs(groups.tolist(), max(batch_rows(len(keys)) // sizes.max(), 1)):
            table, offset = parquet.read_row_groups(run, keys), 0
            for group in run:
                low, high, shift = cuts[group], cuts[group + 1], offset - starts[group]
                if isinstance(rows, slice):
                    pieces.append(table.slice(low + shift, high - low))
                else:
                    pieces.append(
                        table.slice(offset, sizes[group]).take(rows[low:high] - starts[group])
                    )
                offset += sizes[group]
        return pa.concat_tables(pieces)


def _categorical(cells: pa.ChunkedArray, values: tuple[str, ...]) -> pd.Categorical:
    """Recode each row group's own categories as ``values``. Any others follow those."""
    whole, dtype = cells.combine_chunks(), category_type(values, cells.type.ordered)
    found = pd.Index(whole.dictionary.to_pandas())
    if ((places := dtype.categories.get_indexer(found)) < 0).any():
        categories = dtype.categories.append(found[places < 0]) if values else found
        dtype = pd.CategoricalDtype(categories, dtype.ordered)
        places = categories.get_indexer(found)
    small = places.astype(np.min_scalar_type(-len(dtype.categories) - 2))
    codes = (
        pc.take(small, whole.indices).fill_null(-1).to_numpy(zero_copy_only=False, writable=True)
    )
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _about(parquet: pq.ParquetFile) -> About:
    about = About.model_validate_json(parquet.metadata.metadata[ABOUT_KEY])
    if about.format > 1:
        return about
    stored = set(parquet.schema_arrow.names)
    keys = (f"original {name}" for name in about.kinds)
    originals = {key: Pack(columns=[at]) for at, key in enumerate(keys) if key in stored}
    packs = {str(key): pack for key, pack in enumerate(about.parts)}
    return about.model_copy(update={"packs": packs, "originals": originals})

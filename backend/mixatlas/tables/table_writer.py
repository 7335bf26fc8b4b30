"""Write a typed table as Parquet, in the layout of :mod:`mixatlas.tables.storage`."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas._core.archive import File
from mixatlas.tables import storage
from mixatlas.tables.packs import (
    Pack,
    has_categories,
    interleaved,
    is_packed,
    pack_size,
    packed,
    packs_of,
    runs,
)
from mixatlas.tables.storage import ABOUT_KEY, COUNTS_KEY, FORMAT, About, batch_rows, rule_values
from mixatlas.tables.value_counts import ValueCounts

_FEW_CATEGORIES = 1000


class Writer(ExitStack):
    """Writes a table batch by batch. Each is compressed while the caller makes the next."""

    def __init__(self, file: File, counts_values: bool) -> None:
        super().__init__()
        self._file, self._counts_values = file, counts_values
        self._writer: pq.ParquetWriter | None = None
        self._counts: dict[str, ValueCounts] = {}
        self._writing: Future[None] | None = None

    def add(self, frame: pd.DataFrame, originals: dict[str, Any], about: About) -> None:
        if self._writer is None:
            self._lay_out(frame, list(originals))
        table = self._as_arrow(frame, originals)
        if self._writer is None:
            coded = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
            self._writer = self.enter_context(
                pq.ParquetWriter(self._file, table.schema, compression="zstd", use_dictionary=coded)
            )
            self._thread = self.enter_context(ThreadPoolExecutor(1))
            self.push(self._finish)
        if self._writing:
            self._writing.result()
        self._writing = self._thread.submit(self._write, table, frame)
        self._last = frame.dtypes, about

    def _lay_out(self, frame: pd.DataFrame, with_originals: list[str]) -> None:
        self._names = names = list(frame.columns)
        positions = {name: position for position, name in enumerate(names)}
        spare_names = (name for n in count() if (name := f"mixatlas {n}") not in positions)
        self._packs = {
            names[pack.columns[0]] if len(pack.columns) == 1 else next(spare_names): pack
            for pack in packs_of(frame)
        }
        self._originals = {
            next(spare_names): Pack(columns=[positions[name] for name in run])
            for run in runs(with_originals, pack_size(len(names)))
        }

    def _as_arrow(self, frame: pd.DataFrame, originals: dict[str, Any]) -> pa.Table:
        arrays = {key: packed(frame, pack) for key, pack in self._packs.items()}
        unplaced, nothing = dict(originals), pa.nulls(len(frame), pa.large_string())
        for key, pack in self._originals.items():
            cells = (unplaced.pop(self._names[at], nothing) for at in pack.columns)
            arrays[key] = interleaved([pa.array(each) for each in cells])
        if unplaced:
            raise ValueError(f"The first batch had no originals for {list(unplaced)}.")
        return pa.table(arrays)

    def _count(self, frame: pd.DataFrame) -> None:
        for name, series in frame.items():
            earlier = [self._counts[name]] if name in self._counts else []
            total = ValueCounts.sum([*earlier, ValueCounts.in_short(series)])
            is_coded = isinstance(series.dtype, pd.CategoricalDtype)
            self._counts[name] = total if is_coded else total.shortened()

    def _write(self, table: pa.Table, frame: pd.DataFrame) -> None:
        assert self._writer
        if self._counts_values and len(frame) and not is_packed(frame.shape[1]):
            self._count(frame)
        size = min(storage.GROUP_ROWS, batch_rows(len(self._names)))
        for start in range(0, len(table), size):
            columns = [_with_few_categories(each) for each in table.slice(start, size).columns]
            self._writer.write_table(pa.table(columns, schema=self._writer.schema))

    def _finish(self, error: type[BaseException] | None, *_: Any) -> None:
        if error:
            return
        assert self._writer
        assert self._writing
        self._writing.result()
        dtypes, about = self._last
        categories = {
            name: values
            for name in self._packs.keys() & set(self._names)
            if has_categories(dtypes[name])
            and (values := tuple(dtypes[name].categories.tolist())) != rule_values(about, name)
        }
        packs = {key: pack for key, pack in self._packs.items() if len(pack.columns) > 1}
        layout = {"packs": packs, "originals": self._originals, "categories": categories}
        about = about.model_copy(update={"format": FORMAT, **layout})
        # These go in the footer directly. As the schema's metadata, they would be written twice.
        footer = {ABOUT_KEY: about.model_dump_json(exclude_defaults=True)}
        if self._counts:
            footer[COUNTS_KEY] = json.dumps({n: c.to_json() for n, c in self._counts.items()})
        self._writer.add_key_value_metadata(footer)


def _with_few_categories(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop unused categories if there are many, since each row group lists its own."""
    if not pa.types.is_dictionary(cells.type) or len(cells.chunk(0).dictionary) <= _FEW_CATEGORIES:
        return cells
    coded = cells.cast(cells.type.value_type).combine_chunks().dictionary_encode()
    return pa.chunked_array([coded.cast(cells.type)])

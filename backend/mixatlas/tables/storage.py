"""A typed table as one Parquet file.

Columns keep their names, in row groups with statistics, so that any Parquet reader can select and
filter them. The footer holds :class:`About`.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mixatlas._core import memo
from mixatlas._core.archive import File
from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.tables.findings import Finding
from mixatlas.tables.reader.columns.column import as_originals
from mixatlas.tables.reading import Reading
from mixatlas.tables.value_counts import ValueCounts

BATCH_ROWS = 2**18
"""How many rows of a long table are worked on at a time."""
GROUP_ROWS = 2**15
"""The rows of a Parquet row group, all of which are decoded to get at one."""

_KEY = b"mixatlas"
_COUNTS_KEY = b"mixatlas value counts"
_FORMAT = 2
_BATCH_CELLS = 2**23
_LEAST_BATCH_ROWS = 1024
_COPY_BYTES = 2**22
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
    categories: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """By column, the categories in order, unless they are the values of its rule."""
    parts: Sequence[Pack] = ()


def batch_rows(n_columns: int) -> int:
    """Return the rows of a batch, which are fewer in a wide table."""
    fitting = 2 ** (_BATCH_CELLS // max(n_columns, 1) or 1).bit_length() // 2
    return min(BATCH_ROWS, max(fitting, _LEAST_BATCH_ROWS))


def is_packed(n_columns: int) -> bool:
    """Tell whether a table is so wide that all its batches must have the same categories."""
    return n_columns > _PACK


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
            for pack in _packs(frame)
        }
        self._originals = {
            next(spare_names): Pack(columns=[positions[name] for name in run])
            for run in _runs(with_originals, _PACK if is_packed(len(names)) else 1)
        }

    def _as_arrow(self, frame: pd.DataFrame, originals: dict[str, Any]) -> pa.Table:
        arrays = {key: _to_arrow(frame, pack) for key, pack in self._packs.items()}
        unplaced, nothing = dict(originals), pa.nulls(len(frame), pa.large_string())
        for key, pack in self._originals.items():
            cells = (unplaced.pop(self._names[at], nothing) for at in pack.columns)
            arrays[key] = _interleaved([pa.array(each) for each in cells])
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
        size = min(GROUP_ROWS, batch_rows(len(self._names)))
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
            if _has_categories(dtypes[name])
            and (values := tuple(dtypes[name].categories.tolist())) != _rule_values(about, name)
        }
        packs = {key: pack for key, pack in self._packs.items() if len(pack.columns) > 1}
        layout = {"packs": packs, "originals": self._originals, "categories": categories}
        about = about.model_copy(update={"format": _FORMAT, **layout})
        # These go in the footer directly. As the schema's metadata, they would be written twice.
        footer = {_KEY: about.model_dump_json(exclude_defaults=True)}
        if self._counts:
            footer[_COUNTS_KEY] = json.dumps({n: c.to_json() for n, c in self._counts.items()})
        self._writer.add_key_value_metadata(footer)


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
        return json.loads(self._footer.metadata.get(_COUNTS_KEY, "{}"))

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
        packed = {name for run in held.values() for name in run}
        held |= {name: [name] for name in wanted if name not in packed}
        table = self._rows(rows, [*held, *written]).replace_schema_metadata()
        single = {run[0]: table[key] for key, run in held.items() if len(run) == 1}
        coded = {
            name: _categorical(cells, about.categories.get(name) or _rule_values(about, name))
            for name, cells in single.items()
            if pa.types.is_dictionary(cells.type)
        }
        frames = [pa.table({n: cells for n, cells in single.items() if n not in coded}).to_pandas()]
        frames += [pd.DataFrame(coded, copy=False)]
        lists = [
            _unpacked(table[k], run, about.packs[k]) for k, run in held.items() if len(run) > 1
        ]
        originals = {
            name: as_originals(cells)
            for key, run in written.items()
            for name, cells in zip(run, _separated(table[key], len(run)), strict=True)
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
        for run in _runs(groups.tolist(), max(batch_rows(len(keys)) // sizes.max(), 1)):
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


def _rule_values(about: About, name: str) -> tuple[str, ...]:
    rule = about.reading.columns.get(name) if about.reading else None
    return rule.values if rule else ()


def _has_categories(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype == "str"


def _with_few_categories(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop unused categories if there are many, since each row group lists its own."""
    if not pa.types.is_dictionary(cells.type) or len(cells.chunk(0).dictionary) <= _PACK:
        return cells
    coded = cells.cast(cells.type.value_type).combine_chunks().dictionary_encode()
    return pa.chunked_array([coded.cast(cells.type)])


def _categorical(cells: pa.ChunkedArray, values: tuple[str, ...]) -> pd.Categorical:
    """Recode each row group's own categories as ``values``. Any others follow those."""
    whole, dtype = cells.combine_chunks(), _category_type(values, cells.type.ordered)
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


@memo.by_categories(lambda dtype: len(dtype.categories))
def _category_type(values: tuple[str, ...], ordered: bool) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(values, dtype="str"), ordered)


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
    if not is_packed(frame.shape[1]):
        return [Pack(columns=[position]) for position in range(frame.shape[1])]
    alike: dict[Any, list[int]] = defaultdict(list)
    for position, dtype in enumerate(frame.dtypes):
        if _has_categories(dtype):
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
        series = frame.iloc[:, pack.columns[0]]
        if not _has_categories(series.dtype):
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


def _unpacked(lists: pa.ChunkedArray, names: list[str], pack: Pack) -> pd.DataFrame:
    values = lists.combine_chunks().flatten().to_numpy().reshape(-1, len(names))
    if pack.categories is None:
        return pd.DataFrame(values, columns=names)
    dtype = _category_type(pack.categories, pack.ordered)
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

"""Tell which rows of a growing table have not been fetched yet.

The mark is the highest value that a column has among the rows held. It is read from those rows
each time, so it is right after a failure, a retry, a restore or the removal of a part. Rows *at*
the mark are fetched again, because more may have arrived with the same value.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mixatlas._core.wording import some_names
from mixatlas.errors import ColumnError
from mixatlas_server.remote.shapes import family_of


@dataclass(frozen=True)
class Held:
    """The mark, and the rows that are held with that very value."""

    column: str
    mark: pa.Scalar
    ties: pa.Table


def can_be_watermark(type_: pa.DataType) -> bool:
    """Text cannot, since each database sorts it in its own way."""
    return family_of(type_) in ("numbers", "dates", "zoned times", None)


def held_in(files: Iterable[BinaryIO], column: str) -> Held:
    """Find the mark in Parquet files. Their statistics say which row groups need reading."""
    mark = None
    groups: list[tuple[pq.ParquetFile, int]] = []
    for file in map(pq.ParquetFile, files):
        _check_type(file.schema_arrow, column)
        position = [each.path for each in file.schema].index(column)
        for at in range(file.num_row_groups):
            known = file.metadata.row_group(at).column(position).statistics
            if not known or not known.has_min_max or known.null_count:
                raise _incomplete(column)
            if mark is None or known.max > mark:
                mark, groups = known.max, []
            if known.max == mark:
                groups.append((file, at))
    tables = (file.read_row_group(at) for file, at in groups)
    ties = [rows.filter(pc.equal(rows[column], pc.max(rows[column]))) for rows in tables]
    return Held(column, ties[0][column][0], pa.concat_tables(ties, promote_options="permissive"))


def checked(batches: Iterable[pa.RecordBatch], column: str) -> Iterator[pa.RecordBatch]:
    """Pass rows on, but refuse a watermark column of an unsuitable type or with NULLs."""
    for batch in batches:
        _check_type(batch.schema, column)
        if batch[column].null_count:
            raise _incomplete(column)
        yield batch


def not_yet_held(batches: Iterable[pa.RecordBatch], held: Held) -> Iterator[pa.RecordBatch]:
    """Pass on the rows past the mark, and then those at the mark that are new."""
    ties = []
    for batch in batches:
        if batch.num_rows:
            ties.append(batch.filter(pc.equal(batch[held.column], held.mark)))
            yield batch.filter(pc.greater(batch[held.column], held.mark))
    if ties:
        yield from _surplus(pa.Table.from_batches(ties), held.ties).combine_chunks().to_batches()


def _surplus(found: pa.Table, held: pa.Table) -> pa.Table:
    """Return ``found`` less one row for each of ``held``.

    A row that is held may have been edited at the source, or have a column such as its age. So
    rows are compared by as many columns as still let every held row be found, the most varied
    first. If the source has lost some, no column does, and all are compared.
    """
    both = {name: _cells(held, name) + _cells(found, name) for name in held.column_names}
    n_held = held.num_rows
    has_lost = n_held > found.num_rows
    keys = [0] * (n_held + found.num_rows)
    for cells in sorted(both.values(), key=lambda cells: -len(set(cells[n_held:]))):
        numbers: dict[object, int] = {}
        finer = [numbers.setdefault(pair, len(numbers)) for pair in zip(keys, cells, strict=True)]
        if has_lost or Counter(finer[:n_held]) <= Counter(finer[n_held:]):
            keys = finer
    left, is_new = Counter(keys[:n_held]), []
    for key in keys[n_held:]:
        left[key] -= 1
        is_new.append(left[key] < 0)
    return found.filter(pa.array(is_new, pa.bool_()))


def _cells(table: pa.Table, name: str) -> list[object]:
    """Return a column as values that can be counted: NaN equals nothing, and lists have no hash."""
    cells = table[name].to_pylist()
    return [repr(cell) if isinstance(cell, float | list | dict) else cell for cell in cells]


def _check_type(schema: pa.Schema, column: str) -> None:
    if column not in schema.names:
        raise ColumnError(f"The watermark {column!r} is not among {some_names(schema.names)}.")
    if not can_be_watermark(schema.field(column).type):
        raise ColumnError(f"The watermark {column!r} must hold numbers, dates or times.")


def _incomplete(column: str) -> ColumnError:
    return ColumnError(
        f"The watermark {column!r} is NULL in some rows, so it cannot tell whether they are new. "
        "Leave those out in the query, or choose another column."
    )

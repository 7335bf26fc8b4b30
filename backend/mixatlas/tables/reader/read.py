"""Read a file into a typed table: unpack it, find the table in it, and type its columns."""

from collections.abc import Container
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from mixatlas._core.archive import File
from mixatlas._core.progress import Progress, silent, span
from mixatlas.errors import ColumnError
from mixatlas.options.reading import BY_COLUMN, Limits, ReadOptions
from mixatlas.tables.findings import listed
from mixatlas.tables.reader.batches import type_in_batches
from mixatlas.tables.reader.decide import type_sheet
from mixatlas.tables.reader.find import find_sheet
from mixatlas.tables.reader.formats import excel
from mixatlas.tables.reader.input_file import open_source
from mixatlas.tables.reader.sheet import Request
from mixatlas.tables.reading import Reading
from mixatlas.tables.table import Table, write_batches

_DEFAULT_LIMITS = Limits()


def read_table(
    source: File | pd.DataFrame | pa.Table,
    options: ReadOptions | None = None,
    *,
    filename: str | None = None,
    like: Reading | None = None,
    into: str | PathLike[str] | None = None,
    limits: Limits = _DEFAULT_LIMITS,
    progress: Progress = silent,
    **fields: Any,
) -> Table:
    """Read a table as people save it, working out whatever the options leave open.

    Parameters
    ----------
    source
        A path or a binary file, compressed or not: delimited text, a workbook, Parquet or SPSS,
        among others. Or typed rows: a pandas frame, or whatever offers an Arrow stream, such as a
        Polars frame or a query's result.
    options, **fields
        A :class:`ReadOptions`, or its fields by name.
    filename
        The name of a binary file, whose suffix helps to tell some formats apart.
    like
        The ``reading`` of an earlier version. Its columns are read as they were then.
    into
        A Parquet file to write the table to, where it then stays. Delimited text and Parquet are
        read batch by batch, and so may be larger than memory.

    Raises
    ------
    ReadError
        The file is no table, or can be read in several ways; the message says how to settle it.
    LimitError
        The file is past one of the ``limits``.

    Examples
    --------
    >>> import io
    >>> table = read_table(io.BytesIO(b"zip;price\\n02100;1.234,50\\n02100;n/a\\n"))
    >>> table.kinds
    {'zip': 'categorical', 'price': 'numeric'}
    """
    options = (options or ReadOptions()).changed(fields)
    sheet, request = find_sheet(source, options, filename, like or Reading(), limits, bool(into))
    if into:
        # Write a draft first: ``into`` may be the source file, which must survive a failed reading.
        with TemporaryDirectory(dir=Path(into).parent) as folder:
            draft = Path(folder, "table.parquet")
            write = partial(write_batches, draft, counts_values=True)
            type_in_batches(sheet, request, write, span(progress, 0, 0.9))
            table = Table.open(draft.replace(into))
    else:
        progress(0.4)
        table = type_sheet(sheet, request, span(progress, 0.4, 0.9))
    check_named_columns(options, table.kinds)
    progress(1)
    return table


def check_named_columns(options: ReadOptions, names: Container[str]) -> None:
    for option in BY_COLUMN:
        if unknown := [name for name in getattr(options, option) or () if name not in names]:
            raise ColumnError(f"The option {option} names {listed(unknown)}, not in the table.")


def sheets_of(file: IO[bytes], filename: str, limits: Limits) -> tuple[str, ...]:
    """Name a workbook's sheets or an archive's files, even if no table can be found in them."""
    if not excel.is_container(file.read(4)):
        return ()
    source = open_source(file, filename, None, limits, streams=True)
    request = Request(source, ReadOptions(), limits.when_loaded(), Reading(), ReadOptions())
    return excel.sheet_names(request) if excel.recognises(request) else source.members

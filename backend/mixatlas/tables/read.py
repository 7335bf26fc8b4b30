"""Read a file into a typed table: unpack it, find the table in it, and type its columns."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mixatlas.archive import File
from mixatlas.errors import ColumnError, ReadError
from mixatlas.options.reading import BY_COLUMN, Limits, ReadOptions
from mixatlas.progress import Progress, silent, span
from mixatlas.tables.columns.date_spellings import DATE_PATTERN
from mixatlas.tables.columns.hints import review_last_row, review_numbers
from mixatlas.tables.columns.interpret import interpret
from mixatlas.tables.columns.labels import fold
from mixatlas.tables.findings import Remark, listed, to_findings
from mixatlas.tables.formats import read_sheet
from mixatlas.tables.grid import TEXT, Grid, matches
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.sheet import Request, Sheet, unique_names, unnamed
from mixatlas.tables.source import open_source
from mixatlas.tables.table import Table

_INHERITED = {"ragged", "transpose", "missing", "stand_ins", "unify_case"}
"""The options that the next version takes over as they are."""
_DEFAULT_LIMITS = Limits()


def read_table(
    source: File,
    options: ReadOptions | None = None,
    *,
    filename: str | None = None,
    like: Reading | None = None,
    limits: Limits = _DEFAULT_LIMITS,
    progress: Progress = silent,
    **fields: Any,
) -> Table:
    """Read a table as people save it, working out whatever the options leave open.

    Parameters
    ----------
    source
        A path or a binary file, compressed or not: delimited text, a workbook, Parquet or JSON,
        among others.
    options, **fields
        A :class:`ReadOptions`, or its fields by name.
    filename
        The name of a binary file, whose suffix helps to tell some formats apart.
    like
        The ``reading`` of an earlier version. Its columns are read as they were then.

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
    like = like or Reading()
    given = (options or ReadOptions()).changed(fields)
    options = ReadOptions(**like.given.model_dump(include=_INHERITED)).changed(given.stated())
    unpacked = open_source(source, filename, options.sheet or like.options.sheet, limits)
    request = Request(unpacked, options, limits, like)
    sheet = _named(_checked(read_sheet(request), request), request)
    progress(0.4)

    remarks, settled = request.remarks, request.settled
    typed = interpret(sheet, options, like, span(progress, 0.4, 0.9))
    remarks += [remark for column in typed.values() for remark in column.remarks]
    guessed = [
        name
        for name, column in typed.items()
        if column.rule.kind == "numeric" and name not in like.columns
    ]
    remarks += review_numbers(typed, guessed, options)
    if "skip_footer" in settled and options.skip_footer is None and not options.transpose:
        remarks += review_last_row(typed, settled["skip_footer"])

    rules = {name: column.rule for name, column in typed.items()}
    in_rules = dict.fromkeys(BY_COLUMN)
    reading = Reading(
        given=like.given.changed(given.stated() | in_rules),
        options=options.changed(_agreed(rules) | settled | in_rules),
        sheets=sheet.sheets or unpacked.members,
        columns=rules,
    )
    frame = _frame({name: column.values for name, column in typed.items()})
    originals = {name: col.originals for name, col in typed.items() if col.originals is not None}
    progress(1)
    return Table(frame, reading.kinds, to_findings(remarks), reading, sheet.target, originals)


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    """Join columns. A wide frame is slow to build and to use, unless like ones share an array."""
    if len(columns) <= 100:
        return pd.DataFrame(columns, copy=False)
    alike, others = defaultdict(list), {}
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            alike[values.dtype].append(name)
        else:
            others[name] = values
    parts = [
        pd.DataFrame(np.array([columns[name] for name in names]).T, columns=names, copy=False)
        for names in alike.values()
    ]
    return pd.concat([*parts, pd.DataFrame(others, copy=False)], axis="columns")[list(columns)]


def _checked(sheet: Sheet, request: Request) -> Sheet:
    """Hold a sheet to the options and limits that are the same for every format."""
    options, source = request.options, request.source
    if options.sheet and options.sheet not in (choices := (*sheet.sheets, *source.members)):
        there = f"It has {listed(choices, 20)}." if choices else "It has no sheets."
        raise ReadError(f"The file has no sheet {options.sheet!r}. {there}")
    if source.members and not sheet.sheets:
        request.settled["sheet"] = source.name
    if len(source.members) > 1:
        others = [member for member in source.members if member != source.name]
        text = f"Read {source.name!r} from the archive, which also holds {listed(others)}"
        request.remarks.append(
            Remark(text, offers={f"Read {m!r}": {"sheet": m} for m in others[:5]})
        )
    if options.transpose:
        sheet = _transposed(sheet, request)
    if not min(sheet.grid.shape):
        raise ReadError("The file has no rows of data.")
    check_shape(*sheet.grid.shape, request.limits)
    return sheet


def _transposed(sheet: Sheet, request: Request) -> Sheet:
    """Name the columns by the first column, and make the old names the first column."""
    height, width = sheet.grid.shape
    check_shape(width - 1, height + 1, request.limits)
    names = sheet.grid.select(columns=[0]).flat().to_pylist()
    old_names = [name or unnamed(at) for at, name in enumerate(sheet.names)][1:]
    body = sheet.grid.select(columns=slice(1, None)).transposed().flat()
    cells = pa.chunked_array([pa.concat_arrays([pa.array(old_names, TEXT), body])])
    rows = np.arange(width - 1)
    grid = Grid(cells, rows, np.arange(height + 1) * len(rows), rows + 2)
    declared = {"Name": ColumnRule(kind="identifier")}
    return replace(sheet, names=["Name", *names], grid=grid, declared=declared, target=None)


def _named(sheet: Sheet, request: Request) -> Sheet:
    """Give each column its final name: its own, or an earlier version's spelling of it."""
    names = unique_names(sheet.names, request.remarks)
    if absent := request.like.columns.keys() - names:
        earlier = {fold(name): name for name in absent}
        names = [n if n in request.like.columns else earlier.pop(fold(n), n) for n in names]
    known = set(names)
    for option in BY_COLUMN:
        if unknown := [
            name for name in getattr(request.options, option) or () if name not in known
        ]:
            raise ColumnError(f"The option {option} names {listed(unknown)}, not in the table.")
    final = dict(zip(reversed(sheet.names), reversed(names), strict=True))
    declared = {final[name]: rule for name, rule in sheet.declared.items() if name in final}
    if not sheet.names[0] and any(sheet.names) and _starts_with_row_names(sheet.grid):
        declared[names[0]] = ColumnRule(kind="identifier")
    target = final.get(sheet.target) if sheet.target else None
    return replace(sheet, names=names, declared=declared, target=target)


def _starts_with_row_names(grid: Grid) -> bool:
    """Tell what R and pandas write under no name from measurements whose name was lost."""
    cells = grid.select(columns=[0]).flat()
    is_measured = matches(cells, r"-?\d+[.,]\d+").any() or matches(cells, DATE_PATTERN).all()
    return len(cells.unique()) == len(cells) and not is_measured


def _agreed(rules: dict[str, ColumnRule]) -> dict[str, Any]:
    """Return the decimal mark and the day order, where the columns that have one agree."""
    found: dict[str, set[Any]] = {
        "decimal": {rule.decimal for rule in rules.values() if rule.kind == "numeric"} - {None},
        "day_first": {rule.day_first for rule in rules.values()} - {None},
    }
    return {option: values.pop() for option, values in found.items() if len(values) == 1}

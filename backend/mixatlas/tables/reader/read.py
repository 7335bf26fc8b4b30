"""Read a file into a typed table: unpack it, find the table in it, and type its columns."""

import re
from collections.abc import Container
from dataclasses import replace
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from mixatlas._core.archive import File
from mixatlas._core.progress import Progress, silent, span
from mixatlas.errors import ColumnError, ReadError
from mixatlas.options.reading import BY_COLUMN, Limits, ReadOptions
from mixatlas.tables.findings import Remark, listed, to_findings
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.columns.date_spellings import date_pattern
from mixatlas.tables.reader.columns.hints import review_last_row, review_numbers
from mixatlas.tables.reader.columns.interpret import interpret
from mixatlas.tables.reader.columns.labels import fold
from mixatlas.tables.reader.formats import excel, read_sheet
from mixatlas.tables.reader.formats.arrow import frame_sheet, table_sheet, within_limits
from mixatlas.tables.reader.frames import join_columns
from mixatlas.tables.reader.grid import Grid, matches
from mixatlas.tables.reader.layout.surveys import housekeeping
from mixatlas.tables.reader.layout.transposing import (
    offer_transposing,
    transposed,
    without_annotations,
)
from mixatlas.tables.reader.sheet import Request, Sheet, unique_names
from mixatlas.tables.reader.source import Source, open_source
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.table import Table

_INHERITED = {"ragged", "transpose", "missing", "stand_ins", "unify_case"}
"""The options that the next version takes over as they are."""
_DEFAULT_LIMITS = Limits()


def read_table(
    source: File | pd.DataFrame | pa.Table,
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
        A path or a binary file, compressed or not: delimited text, a workbook, Parquet or SPSS,
        among others. Or typed rows: a pandas frame, or whatever offers an Arrow stream, such as a
        Polars frame or a query's result.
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
    options = (options or ReadOptions()).changed(fields)
    sheet, request = find_sheet(source, options, filename, like or Reading(), limits)
    progress(0.4)
    table = type_sheet(sheet, request, span(progress, 0.4, 0.9))
    check_named_columns(options, table.kinds)
    progress(1)
    return table


def find_sheet(
    source: Any, given: ReadOptions, filename: str | None, like: Reading, limits: Limits
) -> tuple[Sheet, Request]:
    """Open a source, and find its rows and the names of its columns."""
    options = ReadOptions(**like.given.model_dump(include=_INHERITED)).changed(given.stated())
    if isinstance(source, pd.DataFrame):
        request, sheet = Request(Source(b"", ""), options, limits, like, given), frame_sheet(source)
    elif hasattr(source, "__arrow_c_stream__"):
        request = Request(Source(b"", ""), options, limits, like, given)
        sheet = table_sheet(within_limits(source, limits), limits)
    else:
        unpacked = open_source(source, filename, options.sheet or like.options.sheet, limits)
        request = Request(unpacked, options, limits, like, given)
        sheet = read_sheet(request)
    return _named(_checked(sheet, request), request), request


def check_named_columns(options: ReadOptions, names: Container[str]) -> None:
    for option in BY_COLUMN:
        if unknown := [name for name in getattr(options, option) or () if name not in names]:
            raise ColumnError(f"The option {option} names {listed(unknown)}, not in the table.")


def sheets_of(file: IO[bytes], filename: str, limits: Limits) -> tuple[str, ...]:
    """Name a workbook's sheets or an archive's files, even if no table can be found in them."""
    if not excel.is_container(file.read(4)):
        return ()
    source = open_source(file, filename, None, limits)
    request = Request(source, ReadOptions(), limits, Reading(), ReadOptions())
    return excel.sheet_names(request) if excel.recognises(request) else source.members


def type_sheet(
    sheet: Sheet, request: Request, progress: Progress = silent, reviews_stored: bool = False
) -> Table:
    """Turn a sheet's cells into values, and keep what was decided.

    Stand-ins for missing are looked for in new columns, and if ``reviews_stored`` in known ones
    too. Options for columns that the sheet lacks are ignored.
    """
    options, like = request.options, request.like
    remarks, settled = request.remarks, request.settled
    typed = interpret(sheet, options, like, progress)
    remarks += [remark for column in typed.values() for remark in column.remarks]
    guessed = [
        name
        for name, column in typed.items()
        if column.rule.kind == "numeric" and (reviews_stored or name not in like.columns)
    ]
    # A source with types has its own way to say that a value is missing.
    has_types = not isinstance(sheet.cells, Grid) or bool(sheet.markers)
    blanks = not has_types if options.stand_ins is None else options.stand_ins
    remarks += review_numbers(typed, guessed, options, blanks, like.columns)
    if "skip_footer" in settled and options.skip_footer is None and not options.transpose:
        remarks += review_last_row(typed, settled["skip_footer"])

    rules = {name: column.rule for name, column in typed.items()}
    in_rules = dict.fromkeys(BY_COLUMN)
    reading = Reading(
        given=like.given.changed(request.given.stated() | in_rules),
        options=options.changed(_agreed(rules) | settled | in_rules),
        sheets=sheet.sheets or request.source.members,
        columns=rules,
    )
    frame = join_columns({name: column.values for name, column in typed.items()})
    originals = {name: col.originals for name, col in typed.items() if col.originals is not None}
    return Table(frame, reading.kinds, to_findings(remarks), reading, sheet.target, originals)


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
    if not min(sheet.shape):
        raise ReadError("The file has no rows of data.")
    if options.transpose and "transpose" not in request.settled:
        sheet = transposed(without_annotations(sheet, request.remarks), request.limits)
    elif options.transpose is None and not request.like.columns:
        offer_transposing(sheet, request.remarks)
    if not sheet.shape[0]:
        raise ReadError("The file has one column, so it has no rows once transposed.")
    check_shape(*sheet.shape, request.limits)
    return sheet


def _named(sheet: Sheet, request: Request) -> Sheet:
    """Give each column its final name: its own, or an earlier version's name for it."""
    like, names = request.like, unique_names(sheet.names, request.remarks)
    if absent := like.columns.keys() - names:
        earlier = {fold(label): name for name, label in like.labels.items() if name in absent}
        earlier |= {fold(name): name for name in absent}
        names = unique_names(
            [n if n in like.columns else earlier.pop(fold(n), n) for n in names], []
        )
    final = dict(zip(reversed(sheet.names), reversed(names), strict=True))
    declared = {final[name]: rule for name, rule in sheet.declared.items() if name in final}
    labels = {final[n]: text for n, text in sheet.labels.items() if n in final and text != final[n]}
    if not sheet.names[0] and any(sheet.names) and _starts_with_row_names(sheet.texts(slice(1))):
        declared[names[0]] = ColumnRule(kind="identifier")
    if own := [name for name in housekeeping(names, sheet.is_survey) if name not in like.columns]:
        ids = {name for name in own if re.fullmatch(r"(?i)(?:respon\w+ ?)?id", name)}
        declared |= {name: ColumnRule(kind="identifier" if name in ids else "text") for name in own}
    target = final.get(sheet.target) if sheet.target else None
    return replace(sheet, names=names, declared=declared, labels=labels, target=target)


def _starts_with_row_names(grid: Grid) -> bool:
    """Tell what R and pandas write under no name from measurements whose name was lost."""
    cells = grid.flat()
    is_measured = matches(cells, r"-?\d+[.,]\d+").any() or matches(cells, date_pattern()).all()
    return len(cells.unique()) == len(cells) and not is_measured


def _agreed(rules: dict[str, ColumnRule]) -> dict[str, Any]:
    """Return the decimal mark and the day order, where the columns that have one agree."""
    found: dict[str, set[Any]] = {
        "decimal": {rule.decimal for rule in rules.values() if rule.kind == "numeric"} - {None},
        "day_first": {rule.day_first for rule in rules.values()} - {None},
    }
    return {option: values.pop() for option, values in found.items() if len(values) == 1}

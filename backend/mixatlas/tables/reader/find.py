"""Open a source, and find its rows and the names of its columns."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from mixatlas.errors import LimitError, ReadError
from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.columns.date_spellings import date_pattern
from mixatlas.tables.reader.columns.labels import fold
from mixatlas.tables.reader.formats import read_sheet
from mixatlas.tables.reader.formats.arrow import frame_sheet, table_sheet, within_limits
from mixatlas.tables.reader.grid import Grid, matches
from mixatlas.tables.reader.input_file import InputFile, open_source
from mixatlas.tables.reader.layout.surveys import housekeeping
from mixatlas.tables.reader.layout.transposing import (
    offer_transposing,
    transposed,
    without_annotations,
)
from mixatlas.tables.reader.sheet import Request, Sheet, StartOver, unique_names
from mixatlas.tables.reading import ColumnRule, Reading

_INHERITED = {"ragged", "transpose", "missing", "stand_ins", "unify_case"}
"""The options that the next version takes over as they are."""


def find_sheet(
    source: Any,
    given: ReadOptions,
    filename: str | None,
    like: Reading,
    limits: Limits,
    streams: bool = False,
) -> tuple[Sheet, Request]:
    """Return a source's cells, and the request in which the decisions about it are gathered.

    If it ``streams``, a long file of delimited text or Parquet gives a sheet with ``batches``.
    """
    options = ReadOptions(**like.given.model_dump(include=_INHERITED)).changed(given.stated())
    loaded = limits.when_loaded()
    request = Request(InputFile(b"", ""), options, loaded, like, given)
    if isinstance(source, pd.DataFrame):
        return _completed(frame_sheet(source), request), request
    if hasattr(source, "__arrow_c_stream__"):
        return _completed(table_sheet(within_limits(source, loaded), loaded), request), request
    member = options.sheet or like.options.sheet
    opened = open_source(source, filename, member, limits if streams else loaded, streams)
    return _found(replace(request, source=opened, long_limits=limits if streams else None))


def start_over(request: Request, reason: StartOver) -> tuple[Sheet, Request]:
    """Find a file's sheet anew, given what one of its batches has shown."""
    request = replace(request, settled={}, remarks=[], filled=reason.filled)
    if not reason.needs_whole:
        return _found(request)
    try:
        return _found(replace(request, long_limits=None))
    except LimitError as error:
        raise LimitError(
            f"{error} That is the limit for a file with {reason.needs_whole}, which must be "
            "loaded whole. A plain table may be longer."
        ) from error


def _found(request: Request) -> tuple[Sheet, Request]:
    try:
        return _completed(read_sheet(request), request), request
    except StartOver as reason:
        return start_over(request, reason)


def _completed(found: Sheet, request: Request) -> Sheet:
    """Check a sheet and name its columns. Its further batches get the same names."""
    sheet = _named(_checked(found, request), request)

    def batches() -> Iterator[Sheet]:
        assert found.batches
        for batch in found.batches():
            pairs = zip(sheet.names, map(batch.declared.get, batch.names), strict=True)
            grown = {n: rule for n, rule in pairs if rule and rule.kind == sheet.declared[n].kind}
            declared = sheet.declared | grown
            yield replace(
                sheet, cells=batch.cells, spaced=batch.spaced, declared=declared, batches=None
            )

    return replace(sheet, batches=batches) if found.batches else sheet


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

"""Workbooks: xlsx, and the older xls, xlsb and ods."""

import io
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mixatlas.errors import ReadError
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.reader.extent import check_extent
from mixatlas.tables.reader.grid import Grid, cell_text
from mixatlas.tables.reader.layout.body import find_table
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.reading import SECONDS, ColumnRule


def recognises(request: Request) -> bool:
    return is_container(request.source.start[:4])


def is_container(start: bytes) -> bool:
    """Tell a zip or OLE file, as every workbook is, by its first four bytes."""
    return start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(request: Request) -> Sheet:
    check_extent(request.source, request.limits)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(request.source.data))
        sheets = _worksheets(workbook)
        names = tuple(about.name for about in sheets)
        visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
        wanted = request.options.sheet or request.like.options.sheet
        sheet = _choose(workbook, [wanted] if wanted in names else visible or list(names))
        check_shape(sheet.height, sheet.width, request.limits, MARGIN)
        rows = _rows(sheet)
    except PasswordError as error:
        raise ReadError("The workbook has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise ReadError(f"The file is not a workbook, or it is damaged: {error}.") from error
    request.settled["sheet"] = sheet.name
    if others := [name for name in names if name != sheet.name and wanted not in names]:
        text = f"Read the sheet {sheet.name!r}. The workbook also has {listed(others)}"
        offers = {f"Read {name!r}": {"sheet": name} for name in others[:5]}
        request.remarks.append(Remark(text, offers=offers))
    texts = ([c.value if type(c) is CellError else cell_text(c) for c in row] for row in rows)
    grid = Grid.from_rows(enumerate(texts, 1), request.limits)
    # If the sheet stores no number with a fraction, any point in it was typed as text, and may
    # separate thousands.
    has_fractions = any(type(cell) is float and cell % 1 for row in rows for cell in row)
    table = find_table(grid, request)
    timed = {at for row in rows[-1000:] for at, cell in enumerate(row) if type(cell) is timedelta}
    places = zip(table.names, table.texts().columns, strict=True)
    durations = {name: ColumnRule(unit=SECONDS) for name, at in places if at in timed}
    return replace(
        table, declared=durations | table.declared, sheets=names, stores_numbers=has_fractions
    )


def sheet_names(request: Request) -> tuple[str, ...]:
    """Name the sheets, or none if the workbook cannot be opened."""
    check_extent(request.source, request.limits)
    with suppress(CalamineError):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(request.source.data))
        return tuple(about.name for about in _worksheets(workbook))
    return ()


def _worksheets(workbook: CalamineWorkbook) -> list[SheetMetadata]:
    return [about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]


def _choose(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Take the first sheet whose table is at least a fifth the size of the largest."""
    sheets = [_load(workbook, name) for name in names]
    if not sheets:
        raise ReadError("The workbook has no sheet of cells.")
    sizes = list(map(_table_cells, sheets))
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 5)


def _table_cells(sheet: CalamineSheet) -> float:
    """Estimate a sheet's cells in rows of data. Titles and sentences count for little."""
    rows = [[cell for cell in row if cell != ""] for row in sheet.to_python(nrows=200)]
    n_sentences = [sum(type(c) is str and c.count(" ") > 3 for c in row) for row in rows]
    sizes = [
        len(row) - n if len(row) - n > 1 + bool(n) else 0.01
        for row, n in zip(rows, n_sentences, strict=True)
        if row
    ]
    return sum(sizes) * min(sheet.height, 1000) / max(len(rows), 1)


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # The reader has no merged cells for ods files.
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: CalamineSheet) -> list[list[Any]]:
    """Return the cells. One that is merged down a column, such as a group's name, fills it.

    A row with no cell of its own stays empty: it is a gap, or the lower half of a tall row.
    """
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1] if left == right else ():
                if any(cell != "" for cell in row):
                    row[left : left + 1] = rows[top][left : left + 1]
    return rows

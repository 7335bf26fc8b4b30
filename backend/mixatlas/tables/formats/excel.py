"""Workbooks: xlsx, and the older xls, xlsb and ods."""

import io
import re
import zipfile
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mixatlas.errors import ReadError
from mixatlas.options.reading import Limits
from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.grid import Grid
from mixatlas.tables.layout.body import find_table
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.sheet import Request, Sheet, cell_text
from mixatlas.tables.source import Source

_ADDRESS = re.compile(rb' r="([A-Z]{1,3})\d'), re.compile(rb'row r="(\d{1,9})"')


def recognises(request: Request) -> bool:
    return request.source.starts_with(b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(request: Request) -> Sheet:
    _check_extent(request.source, request.limits)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(request.source.data))
        sheets = [
            about for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet
        ]
        names = tuple(about.name for about in sheets)
        visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
        wanted = request.options.sheet or request.like.options.sheet
        sheet = _choose(workbook, [wanted] if wanted in names else visible or list(names))
        check_shape(sheet.height, sheet.width, request.limits, MARGIN)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except PasswordError as error:
        raise ReadError("The workbook has a password. Save a copy without one.") from error
    except CalamineError as error:
        raise ReadError(f"The file is not a workbook, or it is damaged: {error}.") from error
    request.settled["sheet"] = sheet.name
    if others := [name for name in names if name != sheet.name and wanted not in names]:
        text = f"Read the sheet {sheet.name!r}. The workbook also has {listed(others)}"
        offers = {f"Read {name!r}": {"sheet": name} for name in others[:5]}
        request.remarks.append(Remark(text, offers=offers))
    texts = ([*map(_text, row)] for row in rows)
    grid = Grid.from_rows(enumerate(texts, 1), request.limits)
    # Otherwise every point in the sheet was typed into a text, and may separate thousands.
    has_fractions = any(type(cell) is float and cell % 1 for row in rows for cell in row)
    return replace(find_table(grid, request), sheets=names, stores_numbers=has_fractions)


def _choose(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """Take the first sheet that is more than a cover or a page of notes."""
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    if not sheets:
        raise ReadError("The workbook has no sheet of cells.")
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(
        sheet
        for sheet in sheets
        if sheet.height * sheet.width >= (largest / 10 if sheet.width > 2 else largest)
        or (sheet.height > 50 and sheet.width > 1)
    )


def _text(cell: Any) -> str:
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _check_extent(source: Source, limits: Limits) -> None:
    """Refuse a sheet by its cells' addresses, since calamine allocates the whole rectangle."""
    if not source.starts_with(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            height = width = 0
            with archive.open(name) as part:
                chunk = b""
                while fresh := part.read(2**22):
                    chunk = chunk[-32:] + fresh
                    letters, rows = (set(pattern.findall(chunk)) for pattern in _ADDRESS)
                    width = max([width, *map(_column_number, letters)])
                    height = max([height, *map(int, rows)])
                    check_shape(height, width, limits, MARGIN)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))

"""Read a file to score, so that each of its rows comes back as it was sent."""

from dataclasses import replace

import pandas as pd

from mixatlas._core.archive import File
from mixatlas._core.progress import Progress, silent
from mixatlas._core.wording import count
from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.tables.findings import Finding
from mixatlas.tables.reader.grid import Grid
from mixatlas.tables.reader.read import check_named_columns, find_sheet, type_sheet
from mixatlas.tables.reading import Reading
from mixatlas.tables.table import Table


def read_every_row(
    file: File,
    options: ReadOptions,
    filename: str | None,
    like: Reading | None,
    limits: Limits,
    progress: Progress = silent,
) -> tuple[Table, pd.DataFrame]:
    """Return the rows below a file's header as a table, and as the file's own cells.

    No row is left out for having empty cells or looking like a note or a total, unless ``options``
    say so.
    """
    like = like or Reading()
    # A first look under the usual rules asks the usual questions, as about uneven lines.
    sheet, request = find_sheet(file, options, filename, like, limits)
    n_usual = sheet.shape[0]
    keep = {"skip_footer": 0, "ragged": "pad"}
    offers = [offer for remark in request.remarks for offer in remark.offers.values()]
    if {"skip_footer": 0} in offers or request.options.ragged == "skip":
        keeping = ReadOptions(**keep | options.stated())
        sheet, request = find_sheet(file, keeping, filename, like, limits)
    n_more = sheet.shape[0] - n_usual
    if sheet.spaced and not request.options.transpose:  # They are rows of which nothing is known.
        sheet = replace(sheet, cells=sheet.spaced)
        request.remarks[:] = [each for each in request.remarks if "empty row" not in each.text]
    table = type_sheet(sheet, request, progress)
    check_named_columns(options, table.kinds)
    if n_more:
        text = f"Scored {count(n_more, 'row')} that may be notes, totals or uneven lines."
        table = replace(table, findings=[Finding(level="hint", text=text), *table.findings])
    if not isinstance(sheet.cells, Grid):
        return table, table.as_written()[sheet.names]
    columns = (sheet.texts(slice(at, at + 1)).flat() for at in range(len(sheet.names)))
    cells = {name: pd.array(each, "str") for name, each in zip(sheet.names, columns, strict=True)}
    return table, pd.DataFrame(cells, copy=False).replace("", None)

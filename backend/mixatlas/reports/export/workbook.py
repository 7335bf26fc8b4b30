"""An xlsx workbook in which text is typed as text, so that it never runs and keeps its zeros.

XlsxWriter makes the workbook and its header. It takes a Python call for each cell, which is minutes
for a million rows, so the rows are turned into XML by Arrow, a column at a time, and spliced in.
"""

import io
import re
import shutil
import zipfile
from collections.abc import Callable
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range
from xlsxwriter.worksheet import Worksheet

from mixatlas._core.archive import File
from mixatlas._core.wording import shorten
from mixatlas.errors import LimitError
from mixatlas.reports.export.columns import (
    Frames,
    is_text,
    map_batches,
    map_text,
    with_header,
    writing,
)

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767

_END_OF_ROWS = b"</sheetData>"
_AFTER_ESCAPE_MARK = re.compile(r"(?<=_)(?=x[0-9A-Fa-f]{4})")
_DATE_FORMS = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
_KEPT_IN_MEMORY = 2**24
_EPOCH = 25_569  # The workbook's number for 1 January 1970.
_FIRST_DATE = 61  # 1 March 1900. Spreadsheets disagree on earlier dates, or have none.
_MAX_EXACT = 10**15  # A spreadsheet rounds longer whole numbers.
_CONTROLS = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]


AddSheets = Callable[[xlsxwriter.Workbook], None]


class _Styles(NamedTuple):
    """The numbers of the cell formats for dates."""

    day: int
    time: int


class _NeedsZip64(Exception):
    """The sheet has outgrown a plain zip file."""


def write_xlsx(
    frame: pd.DataFrame | Frames,
    file: File,
    name: str = "Rows",
    add_sheets: AddSheets | None = None,
) -> None:
    """Write a workbook with the frame as its last sheet, or refuse one that does not fit.

    ``add_sheets`` puts other sheets in front of it. After a refusal, ``file`` is untouched.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> write_xlsx(pd.DataFrame({"fee": [9.5, 19.5]}), file := io.BytesIO())  # Or give a path.
    >>> read_table(io.BytesIO(file.getvalue())).frame["fee"].tolist()
    [9.5, 19.5]
    """
    with SpooledTemporaryFile(_KEPT_IN_MEMORY) as draft:
        write = partial(_write, Frames.of(frame), draft, name, add_sheets)
        try:
            write(zip64=False)  # Some programs cannot open zip64, which must be chosen beforehand.
        except _NeedsZip64:
            draft.seek(0)
            draft.truncate()
            write(zip64=True)
        draft.seek(0)
        with writing(file) as sink:
            shutil.copyfileobj(draft, sink)


def _write(
    frames: Frames, file: IO[bytes], name: str, add_sheets: AddSheets | None, *, zip64: bool
) -> None:
    header, rows = with_header(frames)
    check_fits(frames.n_rows, header.shape[1])
    parts, sheet, styles = _without_rows(header, frames.n_rows, name, add_sheets)
    start, marker, end = parts.pop(sheet).partition(_END_OF_ROWS)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        for path, content in parts.items():
            with workbook.open(path, "w") as part:
                part.write(content)
        with workbook.open(sheet, "w", force_zip64=zip64) as part:
            size = part.write(start) + len(marker + end)
            for xml in map_batches(partial(_rows, styles), rows, frames.types):
                size += len(xml)
                if size > zipfile.ZIP64_LIMIT and not zip64:
                    raise _NeedsZip64
                part.write(xml)
            part.write(marker + end)


def check_fits(n_rows: int, n_columns: int) -> None:
    """Refuse a table that does not fit in a sheet."""
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS:
        raise LimitError(
            f"A sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, and this table has "
            f"{n_rows:,} and {n_columns:,}. Use CSV instead."
        )


def write_text(
    sheet: Worksheet, row: int, column: int, text: str, style: Format | None = None
) -> None:
    """Write a cell that is never read as a formula, a link or markup."""
    text = shorten(text, MAX_CHARACTERS)
    # XlsxWriter takes "<r>...</r>" for its own XML, and misses the second escape in
    # "_x0041_x0042_". In pieces, such text is written as it is.
    pieces = _AFTER_ESCAPE_MARK.split(text)
    if text.startswith("<r>") and text.endswith("</r>"):
        pieces[:1] = "<", "r", pieces[0][2:]
    if len(pieces) > 2:
        sheet.write_rich_string(row, column, *pieces, *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _without_rows(
    header: pd.DataFrame, n_rows: int, name: str, add_sheets: AddSheets | None
) -> tuple[dict[str, bytes], str, _Styles]:
    """Return the files of the workbook with only the rows' header, and the path of that sheet."""
    file, extent = io.BytesIO(), (0, 0, n_rows, header.shape[1] - 1)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        if add_sheets:
            add_sheets(workbook)
        sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
        for position, (column, dtype) in enumerate(header.dtypes.items()):
            write_text(sheet, 0, position, column, bold)
            wide = 19 if dtype.kind == "M" else 12
            sheet.set_column(position, position, min(max(len(column) + 4, wide), 40))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(*extent)
        # XlsxWriter stores only the formats that some cell uses. So write a row of formatted
        # blanks, which is cut out below.
        forms = [workbook.add_format({"num_format": form}) for form in _DATE_FORMS]
        for position, form in enumerate(forms):
            sheet.write_blank(1, position, None, form)
    with zipfile.ZipFile(file) as outline:
        parts = {path: outline.read(path) for path in outline.namelist()}
    path = f"xl/worksheets/sheet{len(workbook.worksheets())}.xml"
    xml = re.sub(r'<row r="2".*?</row>', "", parts[path].decode())
    # Some readers trust the declared size.
    parts[path] = re.sub(r'(?<=<dimension ref=")[^"]*', xl_range(*extent), xml, count=1).encode()
    return parts, path, _Styles(*(form.xf_index for form in forms))


def _rows(styles: _Styles, batch: pa.RecordBatch, first_row: int) -> pa.Buffer:
    cells = [
        _cells(column, name, styles)
        for name, column in zip(batch.column_names, batch.columns, strict=True)
    ]
    # A sheet counts rows from 1, and the header is the first.
    numbers = pa.arange(first_row + 2, first_row + 2 + len(batch))
    rows = _joined('<row r="', numbers, '">', *cells, "</row>")
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py() or 0]


def _cells(column: pa.Array, name: str, styles: _Styles) -> pa.Array:
    if pa.types.is_struct(column.type):
        texts = _text_cells(column.field("text"), name)
        return pc.coalesce(texts, _cells(column.field("value"), name, styles))
    if is_text(column):
        cells = map_text(partial(_text_cells, name=name), column)
    elif pa.types.is_temporal(column.type):
        moments = column.cast(pa.timestamp("ms"), safe=False).cast(pa.int64())
        days = pc.add(pc.divide(moments, 86_400_000.0), _EPOCH)
        style = styles.day if pa.types.is_date(column.type) else styles.time
        cells = _or_text(f'<c s="{style}">', days, pc.greater_equal(days, _FIRST_DATE), column)
    else:
        sizes = pc.abs(column.cast(pa.float64(), safe=False))
        limit = _MAX_EXACT if pa.types.is_integer(column.type) else float("inf")
        cells = _or_text("<c>", column, pc.less(sizes, float(limit)), column)
    return cells.fill_null("<c/>")


def _or_text(tag: str, numbers: pa.Array, fits: pa.Array, column: pa.Array) -> pa.Array:
    """Return cells of numbers, with the column's text where a number would not survive."""
    cells = _joined(f"{tag}<v>", numbers, "</v></c>")
    if not fits.false_count:
        return cells
    return pc.if_else(fits, cells, _text_cells(column.cast(pa.large_string())))


def _text_cells(texts: pa.Array, name: str = "") -> pa.Array:
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > MAX_CHARACTERS:
        raise LimitError(
            f"A cell holds {MAX_CHARACTERS:,} characters, and “{name}” has longer text. "
            "Use CSV instead."
        )
    # XML cannot hold control characters; the format spells them _x001B_, and so escapes "_x".
    texts = pc.replace_substring_regex(texts, "_(x[0-9A-Fa-f]{4})", r"_x005F_\1")
    escapes = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    if pc.match_substring_regex(texts, f"[{''.join(_CONTROLS)}]").true_count:
        escapes |= {control: f"_x{ord(control):04X}_" for control in _CONTROLS}
    for character, escape in escapes.items():
        texts = pc.replace_substring(texts, character, escape)
    # Compressing takes most of the time, so the attribute is written only where it matters.
    is_padded = pc.match_substring_regex(texts, r"^\s|\s$|\n").true_count
    tag = '<t xml:space="preserve">' if is_padded else "<t>"
    return _joined(f'<c t="inlineStr"><is>{tag}', texts, "</t></is></c>")


def _joined(*parts: str | pa.Array) -> pa.Array:
    text = pa.large_string()
    cast = [pa.scalar(p, text) if isinstance(p, str) else p.cast(text) for p in (*parts, "")]
    return pc.binary_join_element_wise(*cast)

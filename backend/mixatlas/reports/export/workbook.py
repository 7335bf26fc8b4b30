"""An xlsx workbook in which text is typed as text, so that it never runs and keeps its zeros.

XlsxWriter makes the workbook and its header. It takes a Python call for each cell, which is minutes
for a million rows, so the rows are turned into XML by Arrow, a column at a time, and spliced in.
"""

import io
import zipfile
from collections.abc import Callable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from mixatlas._core.archive import File
from mixatlas._core.wording import shorten
from mixatlas.errors import LimitError
from mixatlas.reports.export.columns import is_text, map_batches, map_text

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767

_END_OF_ROWS = b"</sheetData>"
_DAY_STYLE, _TIME_STYLE = 1, 2
_EPOCH = 25_569  # The workbook's number for 1 January 1970.
_FIRST_DATE = 61  # 1 March 1900. Spreadsheets disagree on earlier dates, or have none.
_MAX_EXACT = 10**15  # A spreadsheet rounds longer whole numbers.
_CONTROLS = [chr(code) for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)]


def write_xlsx(
    frame: pd.DataFrame,
    file: File,
    name: str = "Rows",
    add_sheets: Callable[[xlsxwriter.Workbook], None] | None = None,
) -> None:
    """Write a workbook with the frame as its last sheet, or refuse one that does not fit.

    ``add_sheets`` puts other sheets in front of it.
    """
    if reason := too_large(*frame.shape):
        raise LimitError(reason)
    outline, sheet = _without_rows(frame, name, add_sheets)
    with (
        zipfile.ZipFile(outline) as parts,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook,
    ):
        for path in parts.namelist():
            large = path == sheet and frame.size > 20_000_000
            with workbook.open(path, "w", force_zip64=large) as part:
                start, marker, end = parts.read(path).partition(_END_OF_ROWS)
                part.write(start)
                if path == sheet:
                    part.writelines(map_batches(_rows, frame))
                part.write(marker + end)


def too_large(n_rows: int, n_columns: int) -> str | None:
    """Say why a table of this shape does not fit in a sheet, if it does not."""
    if n_rows <= MAX_ROWS and n_columns <= MAX_COLUMNS:
        return None
    return (
        f"A sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, and this table has "
        f"{n_rows:,} and {n_columns:,}. Use CSV instead."
    )


def write_text(
    sheet: Worksheet, row: int, column: int, text: str, style: Format | None = None
) -> None:
    """Write a cell that is never read as a formula, a link or markup."""
    text = shorten(text, MAX_CHARACTERS)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own XML. In pieces it is escaped like any other text.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _without_rows(
    frame: pd.DataFrame, name: str, add_sheets: Callable[[xlsxwriter.Workbook], None] | None
) -> tuple[io.BytesIO, str]:
    """Return the workbook with only the frame's header, and the path of that sheet in it."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"):
            workbook.add_format({"num_format": form})._get_xf_index()  # Numbers the two styles.
        if add_sheets:
            add_sheets(workbook)
        sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
        for position, (column, dtype) in enumerate(frame.dtypes.items()):
            write_text(sheet, 0, position, column, bold)
            wide = 19 if dtype.kind == "M" else 12
            sheet.set_column(position, position, min(max(len(column) + 4, wide), 40))
        sheet.dim_rowmax = len(frame)  # Some readers trust the declared size.
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    return file, f"xl/worksheets/sheet{len(workbook.worksheets())}.xml"


def _rows(batch: pa.RecordBatch, first_row: int) -> pa.Buffer:
    numbers = pa.arange(first_row + 2, first_row + 2 + len(batch))  # From 1, below the header.
    rows = _joined('<row r="', numbers, '">', *map(_cells, batch.columns), "</row>")
    return rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py() or 0]


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_struct(column.type):
        return pc.coalesce(_text_cells(column.field("text")), _cells(column.field("value")))
    if is_text(column):
        cells = map_text(_text_cells, column)
    elif pa.types.is_temporal(column.type):
        moments = column.cast(pa.timestamp("ms"), safe=False).cast(pa.int64())
        days = pc.add(pc.divide(moments, 86_400_000.0), _EPOCH)
        style = _DAY_STYLE if pa.types.is_date(column.type) else _TIME_STYLE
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


def _text_cells(texts: pa.Array) -> pa.Array:
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > MAX_CHARACTERS:
        raise LimitError(f"A cell of a sheet holds {MAX_CHARACTERS:,} characters. Use CSV instead.")
    # XML cannot hold control characters; the format spells them _x001B_, and so escapes "_x".
    texts = pc.replace_substring_regex(texts, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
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

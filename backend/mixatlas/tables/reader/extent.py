"""Refuse a workbook by its furthest cells, since calamine allocates the whole rectangle.

An xls sheet needs no such check: its format ends at 65,536 rows and 256 columns.
"""

import io
import math
import re
import struct
import zipfile
from typing import IO

from mixatlas.errors import LimitError
from mixatlas.options.reading import Limits
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.reader.input_file import InputFile

_CHUNK = 2**22
_MOST_EMPTY_CELLS = 30_000_000
_COLUMN, _ROW = re.compile(rb' r="([A-Z]{1,3})\d'), re.compile(rb'row r="(\d{1,9})"')
_XLSB_DIMENSIONS = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)


def check_extent(source: InputFile, limits: Limits) -> None:
    if not source.starts_with(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        for info in archive.infolist():
            name = info.filename
            if name != "content.xml" and "worksheets/" not in name:
                continue
            measure = _ods if name == "content.xml" else _xlsb if name.endswith(".bin") else _xlsx
            with archive.open(info) as part:
                height, width = measure(part)
            check_shape(height, width, limits, MARGIN)
            # A cell that holds something takes more than a byte.
            if height * width - info.file_size > _MOST_EMPTY_CELLS:
                raise LimitError(
                    f"A sheet reaches row {height:,} and column {width:,}, and so passes the "
                    f"limit of {_MOST_EMPTY_CELLS:,} empty cells. Delete the outlying cells."
                )


def _xlsx(part: IO[bytes]) -> tuple[int, int]:
    rows, columns, chunk = {b"0"}, {b""}, b""
    while fresh := part.read(_CHUNK):
        chunk = chunk[-32:] + fresh
        rows = {max([*rows, *_ROW.findall(chunk)], key=int)}
        columns.update(_COLUMN.findall(chunk))
    return int(rows.pop()), max(map(_column_number, columns))


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _xlsb(part: IO[bytes]) -> tuple[int, int]:
    found = _XLSB_DIMENSIONS.search(part.read(2**12))
    _, last_row, _, last_column = struct.unpack("<4I", found[1] if found else bytes(16))
    return last_row + 1, last_column + 1


def _ods(part: IO[bytes]) -> tuple[int, int]:
    """Return the extent of the largest sheet. A run of like rows or cells is written once."""
    largest, rest = (0, 0), b""
    n_rows = width = 0
    while fresh := part.read(_CHUNK):
        *rows, rest = (rest[-4 * _CHUNK :] + fresh).split(b"</table:table-row>")
        for row in rows:
            if b"<table:table " in row:
                n_rows = width = 0
            row = row[row.rfind(b"<table:table-row") :]
            n_rows += 1 + _repeats(row, b"rows")
            if (last := row.rfind(b":value-type=")) >= 0:
                row = row[: row.find(b">", last)]
                width = max(width, row.count(b"<table:table-cell") + _repeats(row, b"columns"))
                largest = max(largest, (n_rows, width), key=math.prod)
    return largest


def _repeats(xml: bytes, what: bytes) -> int:
    return sum(int(n) - 1 for n in re.findall(rb'number-%b-repeated="(\d{1,18})"' % what, xml))

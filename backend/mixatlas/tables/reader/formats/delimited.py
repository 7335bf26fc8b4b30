"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixatlas.errors import ReadError
from mixatlas.tables.limits import MARGIN, check_shape
from mixatlas.tables.reader.grid import TEXT, Grid
from mixatlas.tables.reader.input_file import LONGEST_LINE, Buffer, count_bytes
from mixatlas.tables.reader.layout.body import Body, find_table
from mixatlas.tables.reader.sheet import Request, Sheet, in_batches
from mixatlas.tables.reader.text import Text

_SEPARATORS = "\t;|, "
"""In order of preference: a comma or a space is the likeliest to be part of a cell."""
_WIDE = 500
"""From this many columns, Arrow's CSV reader is slow, since it has a cost for each."""
_MOST_BATCH_BYTES = 20 * 2**20
_NUMBER = re.compile(r"[-+(]?[$€£]?\d[\d.,]*(?:[eE][-+]?\d+)?[%)]?")
_ONE_NUMBER = re.compile(
    r"[-+(]?[$€£]?(?:\d+(?:\.\d{3})*,\d+|\d{1,3}(?:[, ]\d{3})*(?:[.,]\d+)?)\W*"
)

csv.field_size_limit(2**30)


def recognises(request: Request) -> bool:
    if re.match(r"(?i)\s*<(?:!doctype|html|\?xml|table)\b", request.text.head[0]):
        raise ReadError("The file is a web page or XML, not a table. Export it as CSV or xlsx.")
    return True


def read(request: Request) -> Sheet:
    head = request.text.head
    declared = re.fullmatch(r'"?sep=(.)"?\W*', head[0].rstrip("\n"))
    separator = request.options.separator or (declared[1] if declared else None)
    separator = separator or _find_separator(head, request.like.options.separator)
    request.settled["separator"] = separator
    splitter = _Splitter(request, separator, skip=bool(declared))
    n_lines, size = request.text.n_lines, request.source.size
    check_shape(n_lines, splitter.usual_width, request.long_limits or request.limits, MARGIN)
    if n_rows := request.batch_rows(n_lines, splitter.usual_width, size):
        batch_bytes = min(n_rows * size // n_lines, _MOST_BATCH_BYTES)
        return in_batches(
            partial(_sheets, request, splitter, batch_bytes, len(request.remarks)), n_lines
        )
    return replace(find_table(splitter.unwrapped(splitter.whole()), request), separator=separator)


def read_grid(request: Request, separator: str) -> Grid:
    """Split the whole text into cells."""
    return _Splitter(request, separator, skip=False).whole()


def _sheets(
    request: Request, splitter: "_Splitter", batch_bytes: int, n_remarks: int
) -> Iterator[Sheet]:
    body = Body(request, n_remarks)
    for grid, is_last in splitter.batches(batch_bytes):
        if sheet := body.cut(splitter.unwrapped(grid), is_last):
            yield replace(sheet, separator=splitter.separator)


class _Splitter:
    """Splits a file into cells in the dialect of its head. ``skip`` leaves out the first line."""

    def __init__(self, request: Request, separator: str, skip: bool) -> None:
        if separator in '"\\\r\n\0':
            raise ReadError(f"{separator!r} cannot be used as the separator of cells.")
        self.separator, self._request, self._skip = separator, request, skip
        head = request.text.head
        self._dialect = _dialect(head, separator)
        lengths = sorted(len(row) for row in csv.reader(head, **self._dialect)) or [0]
        check_shape(0, lengths[-1], request.limits, MARGIN)
        self.usual_width, self._width = lengths[len(lengths) // 2], lengths[-1]
        self._has_formulas = any('="' in line for line in head)

    def whole(self) -> Grid:
        text = self._request.text
        check_shape(text.n_lines, self.usual_width, self._request.limits, MARGIN)
        return self._split(Text(text.utf8), self._skip)

    def batches(self, size: int) -> Iterator[tuple[Grid, bool]]:
        """Yield the cells of about ``size`` bytes at a time, and whether they are the last."""
        rest, n_above = b"", 0
        least_width = max(self._width, *(at + 1 for at in self._request.filled), 0)
        for piece, is_last in self._request.text.pieces(size):
            text = Text(rest + piece)
            # A quoted cell may continue in the next piece, so the last row is kept back until then.
            is_cut = not is_last and b'"' in text.utf8
            grid = self._split(text, self._skip and not n_above, least_width, n_above, is_cut)
            n_lines, rest = grid.lines[-1] - n_above, b""
            if is_cut:
                grid, rest, n_lines = grid.select(slice(-1)), text.from_line(n_lines), n_lines - 1
            if len(rest) > LONGEST_LINE:
                raise _open_quote(n_above + n_lines + 1)
            n_above, least_width = n_above + n_lines, max(least_width, grid.shape[1])
            if grid.shape[0]:
                yield grid, is_last

    def unwrapped(self, grid: Grid) -> Grid:
        """Read ="02100", which is how exports keep Excel from dropping the zero."""
        if not self._has_formulas:
            return grid
        return replace(grid, cells=pc.replace_substring_regex(grid.cells, '^="([^"]*)"$', r"\1"))

    def _split(
        self, text: Text, skip: bool, least_width: int = 0, n_above: int = 0, is_cut: bool = False
    ) -> Grid:
        separator, width = self.separator, max(self._width, least_width)
        is_plain = self._dialect.keys() == {"delimiter"} and separator.isascii()
        if is_plain and width < _WIDE:
            # Arrow refuses some files, such as one with an overlong row. The csv module then reads
            # them.
            with suppress(pa.ArrowInvalid):
                grid = _read_with_arrow(text.utf8, separator, width, skip)
                if grid.shape[0] + skip == text.n_lines:
                    return replace(grid, lines=grid.lines + skip + n_above)
        lines: Iterable[str] = text.lines()
        if separator == " ":  # The # of a comment, or of NumPy's header, is no cell of its own.
            lines = ("#\xa0" + line[2:].lstrip(" ") if line[:2] == "# " else line for line in lines)
        rows: Iterable[tuple[int, Any]] = _numbered_rows(lines, self._dialect, n_above + 1, is_cut)
        if is_plain and self.usual_width >= _WIDE and not count_bytes(text.utf8, b'"')[0]:
            cells = (pc.split_pattern(pa.array([line], TEXT), separator).values for line in lines)
            rows = enumerate(cells, n_above + 1)
        kept = (row for row in rows if row[0] > skip)
        return Grid.from_rows(kept, self._request.limits, least_width)


def _open_quote(line: int) -> ReadError:
    return ReadError(f"A quote on line {line:,} is not closed. Close it, or remove it.")


def _numbered_rows(
    lines: Iterable[str], dialect: dict[str, Any], number: int, is_cut: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line where it starts. A quote that is left open is an error."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.strip(" \n") + "\n" if dialect["delimiter"] == " " else line

    for row in csv.reader(watched(), **dialect):
        # Left open, a quote would quietly swallow the lines up to the next one.
        if len(taken) > 1 and not _is_well_quoted(taken, dialect, is_cut):
            raise _open_quote(number)
        yield number, row
        number += len(taken)
        taken.clear()


def _read_with_arrow(utf8: Buffer, separator: str, width: int, skip: bool) -> Grid:
    names = [str(position) for position in range(max(width, 1))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(utf8),
        pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, block_size=2**22),
        pyarrow.csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, pad_short_rows=True
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    )
    return Grid.from_columns(table.columns)


def _dialect(head: list[str], separator: str) -> dict[str, Any]:
    dialect: dict[str, Any] = {"delimiter": separator}
    sample = "".join(head)
    if separator == " " or ('"' in sample and re.search(f'{re.escape(separator)} +"', sample)):
        dialect["skipinitialspace"] = True
    if '"' in sample and not _is_well_quoted(head, dialect, is_cut=True):
        if '\\"' in sample:
            return dialect | {"escapechar": "\\"}
        if separator == "\t":  # Many programs write tabs with no quoting at all.
            return dialect | {"quoting": csv.QUOTE_NONE}
    return dialect


def _is_well_quoted(lines: list[str], dialect: dict[str, Any], is_cut: bool = False) -> bool:
    try:
        list(csv.reader(lines, strict=True, **dialect))
    except csv.Error as error:
        return is_cut and "end of data" in str(error)
    return True


def _find_separator(head: list[str], earlier: str | None) -> str:
    """Choose the character that splits the most lines into the same number of cells."""
    lines = [line for line in head if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "!"))] or lines
    if earlier not in (",", " ") and _is_one_column_of_numbers(lines):
        return "\t"
    scores = {
        separator: _regularity(lines, separator)
        for separator in (earlier or "") + _SEPARATORS
        if any(separator in line for line in lines)
    }
    best = max(scores, key=scores.__getitem__, default="\t")
    return best if scores.get(best) else "\t"


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Tell 12,5 under a single name from two columns under a title."""
    has_one_name = not set(lines[0] if lines else ",") & set(",;\t|")
    is_spaced = any(re.fullmatch(r"\d+ \d+\s*", line) for line in lines[1:]) and " " in lines[0]
    return (
        has_one_name
        and not is_spaced
        and all(_ONE_NUMBER.fullmatch(line) or not set(line) & set(",;\t| ") for line in lines[1:])
    )


def _regularity(lines: list[str], separator: str) -> float:
    if separator == " ":
        lines = [line.strip() for line in lines]
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if not counts:
        return 0
    width, count = counts.most_common(1)[0]
    share = count / len(rows)
    if separator != " ":
        return share if share >= 0.25 or len(rows[0]) > 1 else 0
    # Prose has spaces too, so a space is the separator only given numbers, quotes or even rows.
    cells = [cell for row in rows[1:] for cell in row[:50]]
    numbers = sum(map(bool, map(_NUMBER.fullmatch, cells))) / max(len(cells), 1)
    is_even = share == 1 and min(width, count) > 4 and "," not in lines[-1]
    is_headed = len(rows[0]) >= max(width - 1, 2) and (
        numbers >= 0.2 or '" "' in lines[0] or is_even
    )
    has_rival = any(mark in lines[-1] for mark in ";\t|") or ", " in lines[-1]
    return (
        share
        if count >= 0.8 * (len(rows) - 1) and (is_headed or numbers > 0.9) and not has_rival
        else 0
    )

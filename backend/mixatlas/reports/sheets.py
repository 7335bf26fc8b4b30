"""A worksheet that is filled from the top, with rows tall enough for their text."""

from collections.abc import Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.format import Format

from mixatlas.reports.export.workbook import write_text
from mixatlas.reports.look import PANEL, QUIET, RULE
from mixatlas.reports.text_fit import height_of

Style = dict[str, Any]
"""XlsxWriter's properties of a format."""
Entry = tuple[str | float | None, Style]

BLANK: Entry = None, {}
HEADING: Style = {"bold": True, "bg_color": PANEL}

_SIZE = 10
_POINTS_A_CHARACTER = 5.25  # Columns' widths are given in characters.
_TALLEST = 409
_WIDEST_FIGURE = 20  # A wider column is taken to hold text, and is aligned as text.
_TEXT: Style = {"align": "left", "indent": 1}
_FIGURE: Style = {"align": "center"}
_WIDEST_TEXT = 130  # In characters, so that a sentence can be read without scrolling.


class SheetWriter:
    def __init__(self, workbook: xlsxwriter.Workbook, name: str, widths: Sequence[int]) -> None:
        self._workbook, self._widths, self._row = workbook, widths, 0
        self._formats: dict[frozenset[Any], Format] = {}
        self._sheet = sheet = workbook.add_worksheet(name)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def add(self, entries: Sequence[Entry]) -> None:
        """Add a row of a table."""
        height = 0.0
        for column, (value, style) in enumerate(entries):
            cell = self._row, column
            placing = _TEXT if self._widths[column] > _WIDEST_FIGURE else _FIGURE
            form = self._format({"bottom": 1, "bottom_color": RULE} | placing | style)
            if isinstance(value, str):
                write_text(self._sheet, *cell, value, form)
                height = max(height, _height(value, self._widths[column] - 1, _SIZE))
            elif value is None:
                self._sheet.write_blank(*cell, None, form)
            else:
                self._sheet.write_number(*cell, value, form)
        self._end_row(height)

    def say(self, text: str, **style: Any) -> None:
        """Add a sentence across the first columns."""
        widths = list(self._widths)
        while sum(widths[:-1]) >= _WIDEST_TEXT:
            widths.pop()
        form = self._format(style)
        self._sheet.merge_range(self._row, 0, self._row, len(widths) - 1, "", form)
        write_text(self._sheet, self._row, 0, text, form)
        self._end_row(_height(text, sum(widths), style.get("font_size", _SIZE)))

    def note(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            self.say(text, font_color=QUIET)

    def skip(self) -> None:
        self._row += 1

    def freeze(self, columns: int) -> None:
        """Keep the rows so far, and the first columns, in view and on each printed page."""
        self._sheet.freeze_panes(self._row, columns)
        self._sheet.repeat_rows(self._row - 1)

    def _end_row(self, height: float) -> None:
        self._sheet.set_row(self._row, min(height + 5, _TALLEST))
        self._row += 1

    def _format(self, style: Style) -> Format:
        if (key := frozenset(style.items())) not in self._formats:
            look = {
                "font_name": "Arial",
                "font_size": _SIZE,
                "valign": "vcenter",
                "text_wrap": True,
            }
            self._formats[key] = self._workbook.add_format(look | style)
        return self._formats[key]


def _height(text: str, width: int, size: int) -> float:
    return sum(height_of([line], _POINTS_A_CHARACTER * width, size) for line in text.split("\n"))

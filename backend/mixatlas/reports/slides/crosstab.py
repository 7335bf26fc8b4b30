"""The segments side by side, over as few slides as can be read."""

import math
from itertools import groupby, product

from mixatlas._core.wording import percent
from mixatlas.reports.briefing import (
    ROLE_HEADINGS,
    SIGNS,
    TINT_NOTE,
    Briefing,
    ComparisonLine,
    narrowed,
)
from mixatlas.reports.look import PANEL, QUIET, TINTS, ink_on
from mixatlas.reports.slides.deck import BODY, Deck
from mixatlas.reports.slides.native_tables import Entry, add_grid
from mixatlas.segments.crosstab import Crosstab

_MOST_SEGMENTS = 8  # The columns of one slide.
_LINES = 15  # The rows of one slide, besides the headings.
_PAGES = 2
_VALUES = 5
# The body starts higher than usual, since these slides' titles take one line.
_BOX = BODY.below(-26)


def add_comparison(deck: Deck, briefing: Briefing) -> None:
    table = briefing.table(_PAGES * _LINES, _VALUES)
    n_parts = math.ceil(len(table.segments) / _MOST_SEGMENTS)
    per_part = math.ceil(len(table.segments) / n_parts)
    limit = len(table.columns)
    while len(lines := briefing.lines(table)) > _PAGES * _LINES:
        limit -= 1
        table = narrowed(table, limit)
    pages = _paginate(lines)
    notes = TINT_NOTE, table.note, briefing.omissions(table)
    parts = [slice(at * per_part, (at + 1) * per_part) for at in range(n_parts)]
    for number, (page, part) in enumerate(product(pages, parts), 1):
        n_slides = len(pages) * n_parts
        title = "How the segments differ" + (f" ({number} of {n_slides})" if n_slides > 1 else "")
        slide = deck.add("Side by side", title, *notes)
        rows = _rows(table, page, part)
        height = min(26, (_BOX.height - 48) / (len(rows) - 1))
        widths = [260, 74, *[min(130, 546 / per_part)] * (len(rows[0]) - 2)]
        add_grid(slide, _BOX, widths, [48] + [height] * (len(rows) - 1), rows, 11)


def _paginate(lines: list[ComparisonLine]) -> list[list[ComparisonLine]]:
    """Split lines evenly over slides, between two columns if that leaves no slide too full."""
    if len(lines) <= _LINES:
        return [lines]
    starts = [
        at
        for at in range(len(lines) - _LINES - 1, _LINES + 2)
        if 0 < at < len(lines) and lines[at].compared is not lines[at - 1].compared
    ]
    middle = len(lines) // 2
    split = min(starts, key=lambda at: abs(at - middle), default=middle)
    return [lines[:split], lines[split:]]


def _rows(table: Crosstab, lines: list[ComparisonLine], part: slice) -> list[list[Entry]]:
    segments = table.segments[part]
    rows = [
        [Entry(""), Entry("Total", "ctr", PANEL, bold=True)]
        + [Entry(f"{s.id} · {s.name}", "ctr", s.colour, ink_on(s.colour)) for s in segments],
        [Entry("Rows (share)"), Entry(f"{table.rows:,}", "ctr", PANEL)]
        + [Entry(f"{s.rows:,} ({percent(s.share)})", "ctr") for s in segments],
    ]
    for role, own in groupby(lines, lambda line: line.compared.role):
        rows.append([Entry(ROLE_HEADINGS[role], "l", PANEL, QUIET, True, len(segments) + 2)])
        rows += [
            [Entry(line.label), Entry(line.figures.overall.text, "ctr", PANEL)]
            + [
                Entry(f"{cell.text} {SIGNS[cell.mark]}", "ctr", TINTS[line.tint(cell)])
                for cell in line.figures.cells[part]
            ]
            for line in own
        ]
    return rows

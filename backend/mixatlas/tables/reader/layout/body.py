"""Find the table in a grid: its header, its rows, and the titles, notes and totals around it."""

from itertools import compress

import numpy as np
import pyarrow.compute as pc

from mixatlas._core.wording import count
from mixatlas.errors import ReadError
from mixatlas.tables.findings import AmbiguityError, Remark, listed
from mixatlas.tables.reader.grid import FILLED, Grid, matches
from mixatlas.tables.reader.layout.footer import count_footer_rows
from mixatlas.tables.reader.layout.header import find_header
from mixatlas.tables.reader.layout.names import column_names
from mixatlas.tables.reader.layout.outline import Outline
from mixatlas.tables.reader.layout.subtotals import find_headings, find_subtotals
from mixatlas.tables.reader.layout.surveys import find_survey_header
from mixatlas.tables.reader.sheet import Request, Sheet, unnamed

_NO_ROWS = "The file has column names but no rows of data."
_MOST_GAPS = 20
"""With more, empty rows are the table's own spacing."""


def find_table(grid: Grid, request: Request) -> Sheet:
    """Cut the table out of a whole grid, and say what was left out."""
    options, remarks = request.options, request.remarks
    outline = Outline.of(grid, options.skip_rows or 0)
    survey = None if options.transpose else find_survey_header(outline, request.like)
    if survey and options.header_rows in (None, survey.height):
        start, n_header = survey.start, survey.height
    else:
        survey = None
        start, n_header = find_header(outline, options, request.like)
    header, rows = outline.rows[start : start + n_header], outline.rows[start + n_header :]
    n_footer = options.skip_footer
    if n_footer is None:
        n_footer = count_footer_rows(outline, rows)
    rows, footer = np.split(rows, [max(len(rows) - n_footer, 0)])
    if not len(rows):
        raise ReadError(_NO_ROWS)

    first = int(outline.rows[start])
    request.settled.update(skip_rows=first, header_rows=n_header, skip_footer=n_footer)
    _report(grid, outline.rows[:start], "above the table", remarks)
    _report(grid, footer, "of notes or totals below the table", remarks, {"skip_footer": 0})
    if n_empty := rows[-1] - rows[0] + 1 - len(rows):
        remarks.append(Remark(f"Left out {count(n_empty, 'empty row')}"))
    if survey:
        names = survey.names
        remarks.append(Remark(f"Read as an export of {survey.tool}, with questions as labels"))
    else:
        names = column_names([grid.row(row) for row in header], remarks) or [""] * grid.shape[1]

    rows = _without_interruptions(outline, rows, header, remarks)
    keeps_all = options.skip_footer == 0 or bool(survey)
    if options.skip_footer is None and not survey and not options.transpose:
        _refuse_second_table(outline, rows)
    if n_header and _omits_row_names(outline, header[-1], rows):
        names = ["", *names[:-1]]
    if not keeps_all and len(rows):
        subtotals = find_subtotals(outline, rows, remarks)
        _report(grid, subtotals, "of subtotals", remarks, {"skip_footer": 0})
        headings = find_headings(outline, rows, subtotals)
        _report(grid, headings, "of group headings", remarks, {"skip_footer": 0})
        rows = _without(rows, np.concatenate([subtotals, headings]))
    rows = _regular(outline, rows, names, header, request)
    is_kept = np.array(names, bool)
    is_kept[~is_kept] = (outline.states[:, ~is_kept][rows] == FILLED).any(axis=0)
    kept = np.flatnonzero(is_kept)
    if (n_empty := outline.lengths[rows[0]] - len(kept)) > 0:
        remarks.append(Remark(f"Left out {count(n_empty, 'empty column')}"))
    # Without a header a column is known by its place, which must not depend on empty ones.
    names = [names[at] if n_header else unnamed(at) for at in kept.tolist()]
    unfilled = _unfilled(outline, header[-1] + 1 if n_header else rows[0], rows[-1])
    spaced = grid.select(np.union1d(rows, unfilled), kept) if len(unfilled) else None
    labels = dict(zip(names, (survey.labels[at] for at in kept), strict=True)) if survey else {}
    cells = grid.select(rows, kept)
    return Sheet(names, cells, labels=labels, is_survey=bool(survey), spaced=spaced)


def _unfilled(outline: Outline, start: int, stop: int) -> np.ndarray:
    """Find the rows in a range that have all their cells, and nothing in any: ",,"."""
    empty = np.flatnonzero(outline.n_filled[start:stop] == 0) + start
    return empty[outline.lengths[empty] >= outline.usual_length]


def _report(
    grid: Grid, rows: np.ndarray, where: str, remarks: list[Remark], undo: dict | None = None
) -> None:
    if len(rows):
        first = " ".join(" ".join(grid.row(rows[0])).split())
        text = (
            f"Left out {count(len(rows), 'row')} {where}, "
            f"starting with {listed([first])} on line {grid.lines[rows[0]]:,}"
        )
        remarks.append(Remark(text, offers={"Keep as data": undo} if undo else {}))


def _without_interruptions(
    outline: Outline, rows: np.ndarray, header: np.ndarray, remarks: list[Remark]
) -> np.ndarray:
    """Leave out comment lines, and the headers that remain where files were joined."""
    grid, lead = outline.grid, outline.used_columns[:1]
    if len(outline.used_columns) == 1:
        return rows
    short = rows[outline.lengths[rows] < outline.usual_length]
    comments = short[matches(grid.select(short, lead).flat(), "(?s)(#|//)([ \xa0].*)?")]
    _report(grid, comments, "of comments", remarks)
    repeats = rows[:0]
    if len(header):
        repeats = rows
        for position, name in list(enumerate(grid.row(header[-1])))[:50]:
            same = pc.equal(grid.select(repeats, [position]).flat(), name)
            repeats = repeats[same.to_numpy(zero_copy_only=False)]
        _report(grid, repeats, "that repeat the header", remarks)
    return _without(rows, np.concatenate([comments, repeats]))


def _without(rows: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    return rows[~np.isin(rows, dropped)] if len(dropped) else rows


def _refuse_second_table(outline: Outline, rows: np.ndarray) -> None:
    """Ask what to read if, after an empty row, names stand in the columns of numbers."""
    after_gaps = np.flatnonzero(outline.n_filled[rows[1:] - 1] == 0) + 1
    if not 0 < len(after_gaps) <= _MOST_GAPS:
        return
    for start in after_gaps.tolist():
        # The second table may have a title.
        for at, seen in enumerate(outline.describe(rows[start : start + 2]), start):
            words = set(compress(seen.texts, outline.holds_values)) - {""}
            if seen.n_values or at == len(rows) - 1:
                break
            if len(words) == seen.n_words > 1:
                n_below = np.count_nonzero(outline.rows >= rows[start])
                raise AmbiguityError(
                    f"A second table seems to start on line {outline.grid.lines[rows[at]]:,}.",
                    {
                        "Read the first table": {"skip_footer": int(n_below)},
                        "Read the second table": {"skip_rows": int(rows[at])},
                        "Read all as one": {"skip_footer": 0},
                    },
                    f"Set skip_footer to {n_below} for the first, "
                    f"or skip_rows to {rows[at]} for it.",
                )


def _omits_row_names(outline: Outline, header: int, rows: np.ndarray) -> bool:
    """Tell whether the header is one cell short, as R writes it above row names."""
    length = outline.lengths[header]
    if length != outline.usual_length - 1 or outline.used_columns[-1] != length:
        return False
    return len(outline.grid.select(rows, [0]).flat().unique()) == len(rows)


def _regular(
    outline: Outline, rows: np.ndarray, names: list[str], header: np.ndarray, request: Request
) -> np.ndarray:
    """Return the rows to keep, given that some may have too few or too many cells."""
    if not len(rows):
        raise ReadError(_NO_ROWS)
    named = np.flatnonzero(np.array(names, bool))
    least = named[-1] + 1 if len(named) else outline.used_columns[-1] + 1
    most = max(least, outline.lengths[header[-1]] if len(named) else outline.usual_length)
    is_ragged = (outline.lengths[rows] < least) | (outline.states[rows, most:] == FILLED).any(
        axis=1
    )
    if not is_ragged.any():
        return rows
    first = rows[is_ragged.argmax()]
    line = outline.grid.lines[first]
    n_ragged = int(is_ragged.sum())
    if request.options.ragged is None:
        raise AmbiguityError(
            f"Line {line:,} has {count(outline.lengths[first], 'cell')} "
            f"where the table has {least:,}"
            + (f", and {n_ragged - 1:,} more lines differ" if n_ragged > 1 else "")
            + ".",
            {"Pad with missing cells": {"ragged": "pad"}, "Skip such lines": {"ragged": "skip"}},
            "Correct the file, or set ragged to 'pad' or 'skip'.",
        )
    if request.options.ragged == "skip":
        _report(outline.grid, rows[is_ragged], "with too few or too many cells", request.remarks)
        if is_ragged.all():
            raise ReadError("No line has as many cells as the header. Check the separator.")
        return rows[~is_ragged]
    text = f"Padded {count(n_ragged, 'row')} with too few or too many cells, first on line {line:,}"
    request.remarks.append(Remark(text))
    return rows

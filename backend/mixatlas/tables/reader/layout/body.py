"""Find the table in a grid: its header, its rows, and the titles, notes and totals around it."""

from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow.compute as pc

from mixatlas._core.wording import count
from mixatlas.errors import ReadError
from mixatlas.tables.findings import AmbiguityError, Remark, listed
from mixatlas.tables.reader.grid import FILLED, Grid, matches
from mixatlas.tables.reader.layout.column_names import column_names
from mixatlas.tables.reader.layout.footer import count_footer_rows
from mixatlas.tables.reader.layout.header import find_header
from mixatlas.tables.reader.layout.outline import Outline
from mixatlas.tables.reader.layout.subtotals import (
    find_headings,
    find_subtotals,
    may_be_grand_total,
)
from mixatlas.tables.reader.layout.surveys import find_survey_header
from mixatlas.tables.reader.sheet import Request, Sheet, StartOver, unnamed

_NO_ROWS = "The file has column names but no rows of data."
_MOST_GAPS = 20
"""Beyond this many gaps, empty rows are taken for spacing within the table."""


def find_table(grid: Grid, request: Request) -> Sheet:
    """Cut the table out of a whole grid, and say what was left out."""
    sheet = Body(request, len(request.remarks)).cut(grid, is_last=True)
    assert sheet
    return sheet


class Body:
    """Cuts the table out of a file's grids: the whole, or one batch of lines after another.

    The first grid gives the header, and the last the footer. Where a batch cannot be judged
    without all the others, as with subtotals, :class:`StartOver` is raised.
    """

    def __init__(self, request: Request, place: int) -> None:
        self._request, self._options = request, request.options
        self._place = place
        """Where among the request's remarks these belong."""
        self._remarks: dict[str, list[Remark]] = {}
        """By subject, in the order in which they are looked for."""
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, tuple[str, int, int]] = {}
        """By subject, the text, line and length of the first row that was found."""
        self._is_first = True
        self._n_blank_below = 0

    def cut(self, grid: Grid, is_last: bool) -> Sheet | None:
        """Return the table's rows in the next grid, if it has any."""
        self._is_whole, self._is_last = self._is_first and is_last, is_last
        if self._is_first:
            outline, rows = self._below_header(grid)
        else:
            outline = self._outline_like_first(grid)
            rows = outline.rows
        rows = self._without_footer(outline, rows)
        if self._is_first:
            self._name_columns(outline)
        rows = self._without_interruptions(outline, rows)
        if self._options.skip_footer is None and not self._survey and not self._options.transpose:
            self._refuse_second_table(outline, rows)
        if self._is_first:
            self._fit_names(outline, rows)
        if self._options.skip_footer != 0 and not self._survey and len(rows):
            rows = self._without_subtotals(outline, rows)
        rows = self._regular(outline, rows)
        self._keep_filled_columns(outline, rows)
        sheet = self._sheet(outline, rows) if len(rows) else None
        self._is_first = False
        if is_last:
            said = [remark for remarks in self._remarks.values() for remark in remarks]
            # A file that is read a second time has made these remarks already, so add only new
            # ones.
            told = self._request.remarks
            told[self._place : self._place] = [remark for remark in said if remark not in told]
        return sheet

    def _needs_whole(self, what: str) -> None:
        if not self._is_whole:
            raise StartOver(what)

    def _below_header(self, grid: Grid) -> tuple[Outline, np.ndarray]:
        options, like = self._options, self._request.like
        if options.skip_rows and options.skip_rows > grid.shape[0] / 2:
            self._needs_whole("many rows above the table")
        self._first = outline = Outline.of(grid, options.skip_rows or 0)
        survey = None if options.transpose else find_survey_header(outline, like)
        if survey and options.header_rows in (None, survey.height):
            start, n_header = survey.start, survey.height
        else:
            survey = None
            start, n_header = find_header(outline, options, like)
        self._survey, self._header = survey, outline.rows[start : start + n_header]
        self._last_names = grid.row(self._header[-1])[:50] if len(self._header) else []
        self._request.settled.update(skip_rows=int(outline.rows[start]), header_rows=n_header)
        self._report(outline, outline.rows[:start], "above the table")
        return outline, outline.rows[start + n_header :]

    def _outline_like_first(self, grid: Grid) -> Outline:
        try:
            return replace(Outline.of(grid, 0), usual_length=self._first.usual_length)
        except ReadError:
            raise StartOver("a long run of empty lines") from None

    def _without_footer(self, outline: Outline, rows: np.ndarray) -> np.ndarray:
        n_footer = self._options.skip_footer if self._is_last else 0
        if n_footer is None:
            n_footer = count_footer_rows(outline, rows)
        rows, footer = np.split(rows, [max(len(rows) - n_footer, 0)])
        if len(rows) < 2:
            self._needs_whole("many rows below the table")
        if not len(rows):
            raise ReadError(_NO_ROWS)
        if self._is_last:
            self._request.settled["skip_footer"] = n_footer
        self._report(outline, footer, "of notes or totals below the table", {"skip_footer": 0})
        start = rows[0] if self._is_first else 0
        stop = rows[-1] + 1 if self._is_last else outline.grid.shape[0]
        self._counts["empty"] += stop - start - len(rows)
        n_empty = self._counts["empty"]
        self._remarks["empty"] = [Remark(f"Left out {count(n_empty, 'empty row')}")] * bool(n_empty)
        return rows

    def _name_columns(self, outline: Outline) -> None:
        remarks = self._remarks["names"] = []
        if self._survey:
            self._names = self._survey.names
            text = f"Read as an export of {self._survey.tool}, with questions as labels"
            remarks.append(Remark(text))
        else:
            header = [outline.grid.row(row) for row in self._header]
            self._names = column_names(header, remarks) or [""] * outline.grid.shape[1]

    def _fit_names(self, outline: Outline, rows: np.ndarray) -> None:
        """Settle which cells the names stand above, and so how many a regular row has."""
        if len(self._header) and _omits_row_names(outline, self._header[-1], rows):
            self._names = ["", *self._names[:-1]]
        named = np.flatnonzero(np.array(self._names, bool))
        self._least = named[-1] + 1 if len(named) else outline.used_columns[-1] + 1
        most = outline.lengths[self._header[-1]] if len(named) else outline.usual_length
        self._most = max(self._least, most)

    def _tally(self, outline: Outline, rows: np.ndarray, subject: str) -> int:
        """Count some more rows under a subject, and return how many it has."""
        self._remarks.setdefault(subject, [])
        if len(rows) and subject not in self._firsts:
            text = " ".join(" ".join(outline.grid.row(rows[0])).split())
            self._firsts[subject] = text, outline.grid.lines[rows[0]], outline.lengths[rows[0]]
        self._counts[subject] += len(rows)
        return self._counts[subject]

    def _report(
        self, outline: Outline, rows: np.ndarray, where: str, undo: dict | None = None
    ) -> None:
        if n_rows := self._tally(outline, rows, where):
            first, line, _ = self._firsts[where]
            text = (
                f"Left out {count(n_rows, 'row')} {where}, "
                f"starting with {listed([first])} on line {line:,}"
            )
            self._remarks[where] = [Remark(text, offers={"Keep as data": undo} if undo else {})]

    def _without_interruptions(self, outline: Outline, rows: np.ndarray) -> np.ndarray:
        """Leave out comment lines, and the headers that remain where files were joined."""
        grid, used = outline.grid, self._first.used_columns
        if len(used) == 1:
            return rows
        short = rows[outline.lengths[rows] < outline.usual_length]
        comments = short[matches(grid.select(short, used[:1]).flat(), "(?s)(#|//)([ \xa0].*)?")]
        self._report(outline, comments, "of comments")
        repeats = rows if self._last_names else rows[:0]
        for position, name in enumerate(self._last_names):
            same = pc.equal(grid.select(repeats, [position]).flat(), name)
            repeats = repeats[same.to_numpy(zero_copy_only=False)]
        self._report(outline, repeats, "that repeat the header")
        return _without(rows, np.concatenate([comments, repeats]))

    def _refuse_second_table(self, outline: Outline, rows: np.ndarray) -> None:
        follows_gap = outline.n_filled[rows - 1] == 0
        if len(rows) and (self._is_first or not rows[0]):
            follows_gap[0] = self._n_blank_below > 0
        self._n_blank_below = outline.grid.shape[0] - 1 - outline.rows[-1]
        try:
            _refuse_second_table(outline, rows, np.flatnonzero(follows_gap))
        except AmbiguityError:
            self._needs_whole("what may be a second table")
            raise

    def _without_subtotals(self, outline: Outline, rows: np.ndarray) -> np.ndarray:
        subtotals, doubts = rows[:0], self._remarks.setdefault("totals", [])
        if self._is_first:
            subtotals = find_subtotals(outline, rows, doubts)
        headings = find_headings(outline, rows, subtotals)
        ends = [0] * self._is_first + [-1] * self._is_last
        if not self._is_whole and (
            len(subtotals) + len(headings)
            or any(may_be_grand_total(outline, rows, at) for at in ends)
        ):
            raise StartOver("subtotals or group headings")
        self._report(outline, subtotals, "of subtotals", {"skip_footer": 0})
        self._report(outline, headings, "of group headings", {"skip_footer": 0})
        return _without(rows, np.concatenate([subtotals, headings]))

    def _regular(self, outline: Outline, rows: np.ndarray) -> np.ndarray:
        """Return the rows to keep, given that some may have too few or too many cells."""
        if self._is_first and not len(rows):
            self._needs_whole("many rows above the table")
            raise ReadError(_NO_ROWS)
        is_long = (outline.states[rows, self._most :] == FILLED).any(axis=1)
        is_ragged = (outline.lengths[rows] < self._least) | is_long
        if self._options.ragged == "skip":
            self._report(outline, rows[is_ragged], "with too few or too many cells")
            if self._is_first and is_ragged.all():
                raise ReadError("No line has as many cells as the header. Check the separator.")
            return rows[~is_ragged]
        if not (n_ragged := self._tally(outline, rows[is_ragged], "ragged")):
            return rows
        _, line, length = self._firsts["ragged"]
        if self._options.ragged == "pad":
            text = f"Padded {count(n_ragged, 'row')} with too few or too many cells"
            self._remarks["ragged"] = [Remark(f"{text}, first on line {line:,}")]
            return rows
        # Ask about uneven lines only at the last batch, when all have been counted.
        if not self._is_last:
            return rows[:0]
        raise AmbiguityError(
            f"Line {line:,} has {count(length, 'cell')} where the table has {self._least:,}"
            + (f", and {n_ragged - 1:,} more lines differ" if n_ragged > 1 else "")
            + ".",
            {"Pad with missing cells": {"ragged": "pad"}, "Skip such lines": {"ragged": "skip"}},
            "Correct the file, or set ragged to 'pad' or 'skip'.",
        )

    def _keep_filled_columns(self, outline: Outline, rows: np.ndarray) -> None:
        """Keep the columns that have a name, and of the others those that hold something."""
        self._names += [""] * (outline.grid.shape[1] - len(self._names))
        is_kept = np.array(self._names, bool)
        is_kept[~is_kept] = (outline.states[:, ~is_kept][rows] == FILLED).any(axis=0)
        kept = {*np.flatnonzero(is_kept).tolist(), *self._request.filled}
        if self._is_first:
            self._kept = sorted(kept)
            n_empty = outline.lengths[rows[0]] - len(kept) if len(rows) else 0
            text = f"Left out {count(n_empty, 'empty column')}"
            self._remarks["columns"] = [Remark(text)] if n_empty > 0 else []
        elif kept.difference(self._kept):
            raise StartOver(filled=frozenset(kept.union(self._kept)))

    def _sheet(self, outline: Outline, rows: np.ndarray) -> Sheet:
        grid, kept, survey, has_header = outline.grid, self._kept, self._survey, len(self._header)
        # Without a header a column is known by its place, which must not depend on empty ones.
        names = [self._names[at] if has_header else unnamed(at) for at in kept]
        start = (self._header[-1] + 1 if has_header else rows[0]) if self._is_first else 0
        unfilled = _unfilled(outline, start, rows[-1] if self._is_last else grid.shape[0])
        spaced = grid.select(np.union1d(rows, unfilled), kept) if len(unfilled) else None
        labels = dict(zip(names, (survey.labels[at] for at in kept), strict=True)) if survey else {}
        cells = grid.select(rows, kept)
        return Sheet(names, cells, labels=labels, is_survey=bool(survey), spaced=spaced)


def _unfilled(outline: Outline, start: int, stop: int) -> np.ndarray:
    """Find the rows in a range that have all their cells, and nothing in any: ",,"."""
    empty = np.flatnonzero(outline.n_filled[start:stop] == 0) + start
    return empty[outline.lengths[empty] >= outline.usual_length]


def _without(rows: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    return rows[~np.isin(rows, dropped)] if len(dropped) else rows


def _refuse_second_table(outline: Outline, rows: np.ndarray, after_gaps: np.ndarray) -> None:
    """Ask what to read if, after an empty row, names stand in the columns of numbers."""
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

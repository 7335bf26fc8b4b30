"""Which rows hold the columns' names."""

import re

import numpy as np
import pyarrow as pa

from mixatlas.options.reading import ReadOptions
from mixatlas.tables.reader.columns import traits
from mixatlas.tables.reader.columns.labels import fold
from mixatlas.tables.reader.grid import FILLED, TEXT
from mixatlas.tables.reader.layout.column_names import are_units, n_index_names
from mixatlas.tables.reader.layout.outline import Outline, OutlineRow
from mixatlas.tables.reading import Reading

_HEAD_ROWS = 300
_MOST_HEADER_ROWS = 4
_COMMENT = re.compile(r"(#|//|%|!)\s|##|![A-Za-z]|```")


def find_header(outline: Outline, options: ReadOptions, like: Reading) -> tuple[int, int]:
    """Return where the table starts among the rows that are not empty, and its header's height."""
    rows = outline.rows[:_HEAD_ROWS]
    head = outline.describe(rows)
    known = _known_row(outline, like) if options.header_rows in (None, 1) else None
    start = 0
    if options.skip_rows is None:
        start = _first_row(outline, rows, head) if known is None else known
    if options.header_rows is not None:
        return start, options.header_rows
    if known is None and (like.options.header_rows == 0 or like.given.header_rows):
        return start, like.options.header_rows or 0
    if known is None and not like.columns and not _is_header(outline, rows[start], head[start]):
        return _pandas_header(outline, head, start, start + 1, options) or (start, 0)
    stop = start + 1
    most = like.given.header_rows or _MOST_HEADER_ROWS
    # In a table to be transposed, a row of words below the header is data: the samples' classes.
    while stop < min(len(rows) - 1, start + most) and not options.transpose:
        was_set = like.given.header_rows and not head[stop].n_values and outline.holds_values.any()
        if not (was_set or _continues_header(outline, rows[stop], head[stop], rows[stop - 1])):
            break
        stop += 1
    if found := _pandas_header(outline, head, start, stop, options):
        return found
    # Group names above the header matter only if the names below them are not enough.
    is_adjoined = start > 0 and options.skip_rows is None and not outline.follows_gap(rows[start])
    if is_adjoined and outline.n_filled[rows[start - 1]] > 1 and not head[start - 1].n_values:
        names = head[start].texts
        start -= len(set(names)) < len(names) and not _COMMENT.match(head[start - 1].texts[0])
    return start, stop - start


def _pandas_header(
    outline: Outline, head: list[OutlineRow], start: int, stop: int, options: ReadOptions
) -> tuple[int, int] | None:
    """Find levels of names above a row that names only the index, as pandas writes them."""
    if options.transpose:
        return None
    if start and options.skip_rows is None and not head[start - 1].texts[0]:
        start -= not outline.follows_gap(outline.rows[start])
    top = head[start].texts
    # The upper row of a two-row header repeats its group names, and this row does not.
    if len(set(top[1:])) == len(top) - 1:
        return None
    for at in range(start + 2, min(start + _MOST_HEADER_ROWS + 1, len(head) - 1)):
        # Under a single row of names, or one of units, such a row is data with gaps.
        is_levels = at == stop and head[at - 1].texts[0] and not are_units(head[at - 1].texts)
        is_levels = is_levels or (not top[0] and at <= stop + 1)
        is_index = n_index_names(head[at].texts) and not head[at].n_values
        if is_levels and is_index and not any(outline.recurrences(outline.rows[at])):
            return start, at + 1 - start
    return None


def _known_row(outline: Outline, like: Reading) -> int | None:
    """Find the row that holds most of an earlier version's names."""
    if not like.columns or like.options.transpose:
        return None
    known, n_known = {*map(fold, like.columns), *map(fold, like.labels.values())}, len(like.written)
    for position, row in enumerate(outline.rows[:_HEAD_ROWS]):
        if outline.n_filled[row] > min(n_known, outline.usual_filled) / 2:
            found = known.intersection(map(fold, outline.grid.row(row)))
            if len(found) > min(n_known, outline.n_filled[row]) / 2:
                return position
            if outline.n_filled[row] > 1000:
                break
    return None


def _first_row(outline: Outline, rows: np.ndarray, head: list[OutlineRow]) -> int:
    """Pass over titles, comments and export details."""
    at = _first_full_names(outline, rows, head)
    if at is None:
        at = _first_after_titles(outline, rows, head)
    return 0 if at is None else _after_gap(outline, rows, head, at)


def _first_full_names(outline: Outline, rows: np.ndarray, head: list[OutlineRow]) -> int | None:
    """Find the first row that has a name for every column, unless data comes before it."""
    width = len(outline.used_columns)
    for at, (row, seen) in enumerate(zip(rows, head, strict=True)):
        is_full = (outline.states[row, outline.used_columns[1:]] == FILLED).all()
        is_names = seen.n_words and not seen.n_values and at < len(outline.rows) - 1
        # NumPy writes its header as a comment, just above the data.
        is_above_data = outline.n_filled[row] <= outline.usual_length and any(
            r.n_values and not _COMMENT.match(r.texts[0]) for r in head[at + 1 : at + 2]
        )
        is_comment = _COMMENT.match(seen.texts[0]) and not is_above_data
        if is_full and is_names and not is_comment and not any(outline.recurrences(row)):
            return at
        is_wide = outline.n_filled[row] > max(2, width / 2) or (width <= 2 and at >= 8)
        if seen.n_values and is_wide and not _COMMENT.match(seen.texts[0]):
            break
    return None


def _first_after_titles(outline: Outline, rows: np.ndarray, head: list[OutlineRow]) -> int | None:
    """Find the first row that is neither a comment nor as thin as a title."""
    width = len(outline.used_columns)
    for at, (row, seen) in enumerate(zip(rows, head, strict=True)):
        lacks_corner = outline.n_filled[row] == width - 1 and not seen.texts[0]
        is_short = outline.lengths[row] < outline.used_columns[-1] and not seen.n_values
        is_title = (outline.is_sparse(row) and not lacks_corner) or is_short
        is_data = (
            seen.n_values and not seen.n_words and outline.lengths[row] == outline.usual_length
        )
        if not _COMMENT.match(seen.texts[0]) and (
            not is_title or (is_data and width > 2 and not at)
        ):
            return at
    return None


def _after_gap(outline: Outline, rows: np.ndarray, head: list[OutlineRow], at: int) -> int:
    """Prefer a row of names after an empty row, if only a few narrow rows lie before it."""
    for later in range(at + 1, min(at + 10, len(rows) - 2)):
        row = rows[later]
        if outline.n_filled[rows[later - 1]] > 2:
            break
        if outline.follows_gap(row) and outline.n_filled[row] >= len(outline.used_columns):
            is_names = head[later].n_words and not head[later].n_values
            if is_names and not any(outline.recurrences(row)):
                return later
    return at


def _is_header(outline: Outline, row: int, seen: OutlineRow) -> bool:
    recurrences = outline.recurrences(row)
    if seen.n_words > seen.n_values or len(outline.rows) == 1:
        return not outline.is_made_of_data(row)
    if sum(recurrences) > len(recurrences) / 2:
        return False
    if not seen.n_values or recurrences:
        return bool(recurrences) or not outline.holds_values.any() or len(set(seen.texts)) > 1
    # A row of 1, 2, 3, 4 may be answers on a scale by chance. A row that starts at 0 is pandas'
    # default names.
    is_chance = seen.texts[0] != "0" and outline.is_made_of_data(row)
    return not is_chance and _are_numbered_names(outline, seen)


def _are_numbered_names(outline: Outline, seen: OutlineRow) -> bool:
    """Tell names such as 2019, 2020, 2021 from a first row of numbers."""
    if len(set(seen.texts)) < len(seen.texts):
        return False
    if seen.n_words or not seen.texts[0]:
        return True
    columns = outline.sample_columns[outline.holds_values]
    names = traits.scan(pa.array(seen.texts, TEXT).filter(outline.holds_values))
    below = traits.scan(outline.grid.select(outline.sample_rows, columns).flat())
    numbers = below.point.reshape(len(columns), -1)
    if (names.traits & traits.DATE).all():
        return not (below.traits & traits.DATE).any()
    is_above_fractions = (below.traits & traits.FRACTION > 0).mean() > 0.9
    if len(columns) >= 4 and (names.traits == traits.WHOLE).all() and is_above_fractions:
        return True
    steps = np.diff(names.point[:30])
    are_years = len(steps) > 0 and ((names.point >= 1900) & (names.point <= 2100)).all()
    if are_years:
        return bool(((numbers < 1900) | (numbers > 2100)).mean() > 0.5)
    is_series = len(steps) > 0 and np.ptp(steps) < 1e-9 and (len(steps) > 2 or names.point[0] == 0)
    return bool(is_series and (np.ptp(np.diff(numbers[:30], axis=0), axis=0) > 0).mean() > 0.5)


def _continues_header(outline: Outline, row: int, seen: OutlineRow, above: int) -> bool:
    if seen.n_values or outline.follows_gap(row):
        return False
    if are_units(seen.texts):
        is_dashes = not "".join(seen.texts).strip("-")
        return is_dashes or (bool(seen.n_words) and not any(outline.recurrences(row)))
    # One word in the columns of numbers, such as "absent", is likelier a stray in a row of data.
    words = {text for text, valued in zip(seen.texts, outline.holds_values, strict=True) if valued}
    is_varied = seen.n_words > 1 and (len(words - {""}) > 1 or not seen.texts[0])
    is_names = is_varied or (seen.n_words and outline.n_filled[row] > outline.n_filled[above])
    return bool(is_names) and not any(outline.recurrences(row))

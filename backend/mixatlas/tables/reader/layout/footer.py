"""Which rows at the end are notes or totals."""

import re

import numpy as np
import pyarrow.compute as pc

from mixatlas.tables.reader.layout.outline import Outline, OutlineRow

_TAIL_ROWS = 100
_MOST_GAPS = 3
"""Beyond this many gaps, empty rows are taken for spacing within the table."""
_NOTE = re.compile(
    r"(?i)(?:sources?|notes?|generated|exported|printed|quelle|stand)(?: ?:| (?:on|by|at)\b)"
    r"|copyright |©|[#*]+ |```|\x1a|\(?\d+ (?:rows?|records?)\b|end of (?:report|file|data)"
    r"|!\w+_end$"
)
TOTAL_WORDS = (
    r"(?:grand |sub-?|sous-)?totals?|sum|average|mean|(?:zwischen)?summe|(?:gesamt)?ergebnis|gesamt"
    r"|(?:sub|eind)?totaal|totale|итого?|合計|小計|合计|小计|总计|합계"
)
_TOTAL = re.compile(rf"(?i)(?:{TOTAL_WORDS})(?: \(.*\)| général| general)?:?")


def count_footer_rows(outline: Outline, rows: np.ndarray) -> int:
    """Count the last of ``rows`` that are labelled totals or notes.

    A note starts as one does, such as "Source:", or is a thin row without numbers that lies below
    an empty row or does not start as data does.
    """
    tail = rows[1:][-_TAIL_ROWS:]
    if not len(tail):
        return 0
    gaps = tail[outline.n_filled[tail - 1] == 0]
    n_footer = 0
    for n_rows, (row, seen) in enumerate(
        zip(tail[::-1], outline.describe(tail)[::-1], strict=True), 1
    ):
        lead = next(filter(None, seen.texts), "")
        is_apart = 0 < len(gaps) <= _MOST_GAPS and row >= gaps[0]
        is_thin = outline.is_sparse(row) or outline.lengths[row] <= outline.used_columns[-1]
        has_room = is_apart or outline.n_filled[row] < len(outline.used_columns)
        is_note = (has_room and _NOTE.match(lead)) or (is_thin and is_apart and lead.endswith(":"))
        if is_note or _is_total(outline, rows, seen, lead):
            n_footer = n_rows
        elif not is_thin or seen.n_values:
            break
        # A mostly empty row just above the notes is a note too, unless the table has other such
        # rows.
        elif (
            is_apart
            or not _starts_as_data(outline, row, seen)
            or (n_footer and outline.n_filled[rows[:-n_rows]].min() > outline.n_filled[row])
        ):
            n_footer = n_rows
    return n_footer


def _starts_as_data(outline: Outline, row: int, seen: OutlineRow) -> bool:
    """Tell whether a row's first cell is a label of no more words than those above it.

    A row that lacks its first cell is data unless it has words in the columns of numbers.
    """
    if not seen.texts[0] or outline.holds_values[0]:
        return not seen.n_words
    labels = outline.grid.select(outline.sample_rows, outline.used_columns[:1]).flat()
    most_spaces = pc.max(pc.count_substring(labels, " ")).as_py()
    return seen.texts[0].count(" ") <= most_spaces + (outline.lengths[row] == outline.usual_length)


def _is_total(outline: Outline, rows: np.ndarray, seen: OutlineRow, lead: str) -> bool:
    """Tell a row of totals from a last row whose category or name happens to be "Total"."""
    if not _TOTAL.fullmatch(lead) or not outline.holds_values.any():
        return False
    labels = [
        text for text, valued in zip(seen.texts, outline.holds_values, strict=True) if not valued
    ]
    if set(labels) - {lead, "", "-"}:
        return False
    column = outline.grid.select(rows, [outline.sample_columns[seen.texts.index(lead)]]).flat()
    return pc.sum(pc.equal(column, lead)).as_py() == 1

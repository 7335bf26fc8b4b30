"""Which rows at the end are notes or totals."""

import re

import numpy as np
import pyarrow.compute as pc

from mixatlas.tables.layout.outline import Outline, Row

_TAIL_ROWS = 100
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
    """Count the last of ``rows`` that are not data."""
    tail = rows[1:][-_TAIL_ROWS:]
    width = len(outline.used_columns)
    if not len(tail):
        return 0
    seen = outline.describe(tail)
    gaps = [at for at, row in enumerate(tail) if outline.follows_gap(row)]
    # Below the only empty row, even "Rows, 120" is a note.
    apart = gaps[0] if 0 < len(gaps) <= 3 else len(tail)
    start = sure = len(tail)
    for at in reversed(range(len(tail))):
        row, lead = tail[at], next(filter(None, seen[at].texts), "")
        is_thin = outline.is_sparse(row) or outline.lengths[row] < outline.used_columns[-1] + 1
        is_note = _NOTE.match(lead) and (outline.n_filled[row] < width or at >= apart)
        is_aside = is_thin and at >= apart and (not seen[at].n_values or lead.endswith(":"))
        if is_note or is_aside or _is_total(outline, rows, seen[at], lead):
            sure = at
        elif not is_thin or seen[at].n_values:
            break
        elif (seen[at].n_words and not _is_listed(outline, row)) or _is_sentence(
            outline, row, lead
        ):
            sure = at
        start = at
    # A thin row just above notes is one of them, unless the table has such rows too.
    body = rows[: len(rows) - len(tail) + start]
    if sure < len(tail) and outline.n_filled[body].min() > outline.n_filled[tail[start]]:
        sure = start
    return len(tail) - sure


def _is_listed(outline: Outline, row: int) -> bool:
    """Tell whether a row starts as data does, with a label in the first column."""
    return (
        outline.n_filled[row] > 1
        and not outline.holds_values[0]
        and outline.states[row, outline.used_columns[0]] > 0
    )


def _is_sentence(outline: Outline, row: int, text: str) -> bool:
    leads = outline.grid.select(outline.sample_rows, outline.used_columns[:1]).flat()
    most_spaces = pc.max(pc.count_substring(leads, " ")).as_py()
    return text.count(" ") > most_spaces + (outline.lengths[row] == outline.usual_length)


def _is_total(outline: Outline, rows: np.ndarray, seen: Row, lead: str) -> bool:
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

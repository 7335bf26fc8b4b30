"""Which rows between the others are their sums, or the headings of their groups."""

import numpy as np

from mixatlas.tables.findings import Remark
from mixatlas.tables.reader.columns.traits import WORD, scan
from mixatlas.tables.reader.grid import FILLED, matches
from mixatlas.tables.reader.layout.footer import TOTAL_WORDS
from mixatlas.tables.reader.layout.outline import Outline

_HEAD_ROWS = 2000
_MOST_COLUMNS = 8
_LEAST_DIGITS = 3
_LABEL = rf"(?i)all|(?:.* )?(?:{TOTAL_WORDS}):?|(?:{TOTAL_WORDS}):? .*"


def find_subtotals(outline: Outline, rows: np.ndarray, remarks: list[Remark]) -> np.ndarray:
    """Return those of ``rows`` that are totals of their neighbours.

    A label such as "North Total", or the lack of a label, only makes a row a candidate, since a
    firm may be called Total. The arithmetic decides. A long table is searched only if its first
    rows have subtotals, or its first or last row is labelled as one.
    """
    head = rows[:_HEAD_ROWS]
    is_labelled = _says_total(outline, head)
    if _says_total(outline, rows[[0, -1]]).any() or len(_sums(outline, head, is_labelled)):
        is_labelled = _says_total(outline, rows)
        if len(sums := _sums(outline, rows, is_labelled)):
            # A grand total stands next to a subtotal, so take each run of labelled rows that has a
            # proven sum.
            labelled = rows[is_labelled]
            runs = np.cumsum(np.diff(np.flatnonzero(is_labelled), prepend=-2) > 1)
            return labelled[np.isin(runs, runs[np.isin(labelled, sums)])]
    labelled = rows[: len(is_labelled)][is_labelled]
    if len(labelled) > 1 and _lacks_label(outline, labelled).all():
        line = outline.grid.lines[labelled[0]]
        text = f"Rows such as line {line:,} look like totals, but are not sums, and were kept"
        remarks.append(Remark(text, level="hint"))
    if len(_sums(outline, head, _lacks_label(outline, head))) > 1:
        return _sums(outline, rows, _lacks_label(outline, rows))
    return rows[:0]


def may_be_grand_total(outline: Outline, rows: np.ndarray, at: int) -> bool:
    """Tell whether the row at one end of ``rows`` is labelled as a total, and no other is."""
    return bool(_says_total(outline, rows[[at]])[0] and _says_total(outline, rows).sum() == 1)


def find_headings(outline: Outline, rows: np.ndarray, subtotals: np.ndarray) -> np.ndarray:
    """Return those of ``rows`` that only name the group below them, such as "Expenses".

    A row with one word may also be a subject of which nothing is known. So the word must stand
    where the other rows have none, or each such row must follow a subtotal or an empty row.
    """
    lone = rows[outline.n_filled[rows] == 1]
    if outline.usual_filled < 2 or not 0 < len(lone) <= len(rows) / 2:
        return rows[:0]
    columns = (outline.states[lone] == FILLED).argmax(axis=1)
    texts = outline.grid.cells.take(outline.grid.rows[lone] + outline.grid.columns[columns])
    is_lead = (columns <= outline.used_columns[0]) & (scan(texts.combine_chunks()).traits == WORD)
    lone, columns = lone[is_lead], columns[is_lead]
    others = np.setdiff1d(rows[:_HEAD_ROWS], np.concatenate([lone, subtotals]))
    if len(lone) and len(others):
        beside = outline.grid.select(others, np.unique(columns)).flat()
        if len(lone) > 1 and (scan(beside).traits == WORD).mean() <= 0.1:
            return lone
    is_apart = np.isin(lone - 1, subtotals) | (outline.n_filled[lone - 1] == 0)
    is_first = np.isin(lone - 1, lone) | (lone == rows[0])
    is_headed = len(lone) > 1 and is_apart.any() and (is_apart | is_first).all()
    return lone if is_headed else rows[:0]


def _label_columns(outline: Outline) -> np.ndarray:
    words = outline.sample_columns[~outline.holds_values][:_MOST_COLUMNS]
    return np.union1d(words, outline.used_columns[:1])


def _says_total(outline: Outline, rows: np.ndarray) -> np.ndarray:
    indented = np.arange(min(outline.used_columns[0], _MOST_COLUMNS))
    labels = outline.grid.select(rows, np.r_[indented, _label_columns(outline)]).flat()
    return np.logical_or.reduce(matches(labels, _LABEL).reshape(-1, len(rows)))


def _lacks_label(outline: Outline, rows: np.ndarray) -> np.ndarray:
    return (outline.states[np.ix_(rows, _label_columns(outline))] != FILLED).any(axis=1)


def _sums(outline: Outline, rows: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return the candidates that sum the rows since the last one, or up to the next, if most do."""
    at = np.flatnonzero(is_candidate)
    columns = outline.sample_columns[outline.holds_values][-_MOST_COLUMNS:]
    if not len(at) or not len(columns):
        return rows[:0]
    found = scan(outline.grid.select(rows, columns).flat())
    # The decimal mark is not settled yet, so this is marks x columns x rows.
    numbers = np.reshape([found.point, found.comma], (2, len(columns), len(rows)))
    addends = np.where(is_candidate | np.isnan(numbers), 0, numbers)
    groups = np.add.reduceat(addends, np.r_[0, at], axis=2)
    sizes = np.diff(np.r_[-1, at, len(rows)]) - 1
    totals = numbers[..., at]
    n_numbers = (~np.isnan(totals)).any(axis=0).sum(axis=0)
    n_digits = np.log10(1 + np.abs(totals)) + (totals % 1 > 0)
    # Compare with the sum of the rows above, and then with that of the rows below.
    for side in (slice(None, -1), slice(1, None)):
        is_equal = np.isclose(totals, groups[..., side], rtol=0.005, atol=0)
        # A year or a mean price may stand beside the sums.
        is_sum = is_equal.any(axis=0).sum(axis=0) >= np.maximum(n_numbers / 2, 1)
        is_sum &= sizes[side] > 0
        # Small numbers add up by chance, and a row that repeats its neighbour proves nothing.
        is_telling = is_equal & is_sum & (sizes[side] > 1)
        proof = np.where(is_telling, n_digits, 0).max(axis=0).sum()
        if is_sum.sum() > 0.8 * np.count_nonzero(sizes[side]) and proof >= _LEAST_DIGITS:
            return rows[at[is_sum]]
    return rows[:0]

"""The columns' names, from the rows of a header."""

import re
from itertools import accumulate

from mixatlas.tables.findings import Remark, listed
from mixatlas.tables.reader.columns.traits import UNITS

_UNIT = re.compile(
    rf"[(\[{{].*[)\]}}]|-+|[–$€£mshLWVK]|USD|EUR|GBP|{UNITS}|\w{{1,4}}/\w{{1,3}}"
    r"|(?i:deg(?:rees)? ?[CF]?|volts)|[hk]?Pa|mV|pp[mb]"
)


def column_names(header: list[list[str]], remarks: list[Remark]) -> list[str]:
    """Return a name for each column from the header's rows, or none if there are no rows."""
    if not header:
        text = "No row looks like a header, so the columns were numbered"
        remarks.append(Remark(text, offers={"The first row is the header": {"header_rows": 1}}))
        return []
    rows = [[" ".join(cell.split()) for cell in row] for row in header]
    rows[-1][0] = rows[-1][0].removeprefix("# ")
    if len(rows) == 1:
        if all(re.fullmatch(r"-?[\d.,]+", name) for name in rows[0]):
            text = f"The first row holds only numbers, {listed(rows[0])}, but was taken for names"
            remarks.append(Remark(text, level="hint", offers={"It is data": {"header_rows": 0}}))
        return rows[0]
    if len(rows) > 2 and (n_index := n_index_names(rows[-1])):
        names = rows[-1][:n_index] + _joined([row[n_index:] for row in rows[:-1]])
    else:
        names = _joined(rows)
    text = (
        f"The header has {len(header)} rows, which gave the names {listed([*filter(None, names)])}"
    )
    remarks.append(Remark(text, offers={"Only the first is the header": {"header_rows": 1}}))
    return names


def _joined(rows: list[list[str]]) -> list[str]:
    """Take the row with the most distinct names, or join the rows if its names repeat."""
    rows = [row for row in rows if not are_units(row)] or rows
    used = [at for at, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    names = max(reversed(rows), key=lambda row: len(set(row) - {""}))
    if used and len({names[at] for at in used} - {""}) < len(used) - (not names[used[0]]):
        # A merged cell holds its text in its first column only.
        spread = [list(accumulate(row, carried)) for row in rows[:-1]]
        names = [
            " ".join(dict.fromkeys(filter(None, parts if parts[-1] else own)))
            for parts, own in zip(
                zip(*spread, rows[-1], strict=True), zip(*rows, strict=True), strict=True
            )
        ]
    return names


def carried(left: str, cell: str) -> str:
    """Give an empty cell the text to its left, as a heading that spans columns has it."""
    return cell or left


def n_index_names(row: list[str]) -> int:
    """Count a row's first cells, if they alone are filled and others follow."""
    n_filled = sum(map(bool, row))
    return n_filled if n_filled < len(row) and all(row[:n_filled]) else 0


def are_units(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2

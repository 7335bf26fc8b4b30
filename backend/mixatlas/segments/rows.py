"""Pages of rows: those of some units, the typical, the unusual, or those with an identifier."""

from typing import Literal

import numpy as np

from mixatlas._core.records import Record
from mixatlas.data.kinds import MEASURED, Kind
from mixatlas.segments.explorer import Explorer
from mixatlas.segments.reasons import Reason, cell_texts, reasons_for
from mixatlas.tables import Table

MAX_SHOWN_COLUMNS = 60

Order = Literal["table", "typical", "unusual"]


class Row(Record):
    number: int
    """The row's place in the table, from 1."""
    unit: int
    segment: int
    anomaly: float
    """The share of the table's rows that are less unusual."""
    confidence: float | None
    """The probability that the row belongs to its segment. Only for a map without a target."""
    reasons: list[Reason]
    values: list[str | None]
    """One for each of the page's columns; None where it is missing."""


class RowPage(Record):
    items: list[Row]
    total: int
    columns: list[str]
    """Identifiers, the target and the map's columns, then as many others as make sixty."""
    kinds: list[Kind]


def rows_of(
    explorer: Explorer, units: np.ndarray | None = None, search: str = "", pocket: int | None = None
) -> np.ndarray:
    """Return the positions of the rows that lie under a mask of units and match ``search``.

    The search is for a part of an identifier or text, in any letter case; exact matches come
    first. In a table without identifiers, a number also finds the row with that number.
    """
    row_units = explorer.analysis.units
    rows = _matches(explorer.table, search.strip()) if search.strip() else np.arange(len(row_units))
    if pocket is not None:
        found = explorer.found_pockets
        rows = rows[found.numbers[rows] == found.pocket(pocket).number]
    return rows if units is None else rows[units[row_units[rows]]]


def row_page(
    explorer: Explorer,
    rows: np.ndarray,
    order: Order = "table",
    offset: int = 0,
    limit: int = 50,
    *,
    explained: bool = True,
) -> RowPage:
    """Return one page of ``rows``. The typical ones are those nearest to the centre of them all.

    Unless ``explained``, no row has ``reasons``, which are slow to find in a wide table.
    """
    page = in_order(explorer, rows, order, offset + limit)[offset:]
    kinds = {name: explorer.table.kinds[name] for name in _shown_columns(explorer)}
    shown = Table(explorer.table.frame[list(kinds)], kinds).take(page)
    texts = {name: cell_texts(shown.frame[name], kind) for name, kind in kinds.items()}
    units, anomalies = explorer.analysis.units[page], explorer.anomalies(page)
    confidences = explorer.confidences(page)
    reasons = reasons_for(explorer, page) if explained and len(page) else [[] for _ in page]
    items = [
        Row(
            number=row + 1,
            unit=unit,
            segment=explorer.segmentation.units[unit],
            anomaly=anomalies[at],
            confidence=None if confidences is None else confidences[at],
            reasons=reasons[at],
            values=[column[at] for column in texts.values()],
        )
        for at, (row, unit) in enumerate(zip(page, units, strict=True))
    ]
    return RowPage(items=items, total=len(rows), columns=list(kinds), kinds=list(kinds.values()))


def identifiers(table: Table) -> list[str]:
    return [name for name, kind in table.kinds.items() if kind == "identifier"]


def _matches(table: Table, search: str) -> np.ndarray:
    rank = np.zeros(len(table.frame), np.int8)  # 2 for an exact match, 1 for a part.
    if not identifiers(table) and search.isdecimal() and 0 < float(search) <= len(rank):
        rank[int(float(search)) - 1] = 2
    for name, kind in table.kinds.items():
        if kind in ("identifier", "text"):
            text = table.frame[name].astype("str").str.lower()
            found = text.str.contains(search.lower(), regex=False).to_numpy(np.int8)
            rank = np.maximum(rank, found + (text == search.lower()).to_numpy(np.int8))
    return np.concatenate([np.flatnonzero(rank == 2), np.flatnonzero(rank == 1)])


def in_order(
    explorer: Explorer, rows: np.ndarray, order: Order, n_first: int | None = None
) -> np.ndarray:
    """Return the positions ``rows`` in an order: all of them, or only the first ``n_first``."""
    n_first = len(rows) if n_first is None else n_first
    if order == "table" or not len(rows):
        return rows[:n_first]
    keys = -explorer.analysis.misfits[rows]
    if order == "typical":
        units, prototypes = explorer.analysis.units[rows], explorer.prototypes
        centre = np.bincount(units, minlength=len(prototypes)) @ prototypes / len(rows)
        keys = np.square(prototypes - centre).sum(axis=1)[units] + explorer.analysis.errors[rows]
        # A missing number adds no distance, yet a row is not typical for being unknown.
        for name, weight in explorer.som.column_weights_.items():
            if explorer.table.kinds[name] in MEASURED:
                keys += weight**2 * explorer.table.frame[name].isna().to_numpy()[rows]
    last = min(n_first, len(rows)) - 1
    first = np.flatnonzero(keys <= np.partition(keys, last)[last])
    return rows[first[np.argsort(keys[first], kind="stable")[:n_first]]]


def _shown_columns(explorer: Explorer) -> list[str]:
    table, target = explorer.table, explorer.analysis.options.target
    first = [*identifiers(table)[:3], *([target] if target else []), *explorer.som.columns_]
    names = dict.fromkeys([*first, *table.frame.columns[:MAX_SHOWN_COLUMNS]])
    return list(names)[: max(MAX_SHOWN_COLUMNS, len(first))]

"""Pages of rows: those of some units, the typical, the unusual, or those with an identifier."""

import numpy as np

from mixatlas._core.records import Record
from mixatlas.data.kinds import Kind
from mixatlas.segments.explorer import Explorer
from mixatlas.segments.pockets import rule_of_rows
from mixatlas.segments.reasons import Reason, cell_texts, reasons_for
from mixatlas.segments.shortlist import Order
from mixatlas.tables import Table

MAX_SHOWN_COLUMNS = 60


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
    """Return the positions of the rows under a mask of units, in a pocket, that match ``search``.

    The search is for a part of an identifier or text, in any letter case; exact matches come
    first. In a table without identifiers, a number also finds the row with that number.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> in_unit = np.arange(len(explorer.hits)) == explorer.analysis.units[7]
    >>> 7 in rows_of(explorer, in_unit)
    True
    """

    def among(rows: np.ndarray) -> np.ndarray:
        if units is not None and not units.all():
            rows = rows[units[explorer.result("units", rows)]]
        return rows if pocket is None else rows[_in_pocket(explorer, pocket, rows)]

    placement = explorer.digest.placement
    if search := search.strip():
        return among(_matches(explorer.table, search))
    if placement is None:
        return among(np.arange(explorer.analysis.n_rows))
    kind = np.int32 if placement.n_rows < 2**31 else np.int64
    return np.concatenate([among(np.arange(b.start, b.stop, dtype=kind)) for b in placement.blocks])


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

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> page = row_page(explorer, rows_of(explorer), "unusual", limit=3)
    >>> len(page.items), page.total
    (3, 200)
    """
    page = in_order(explorer, rows, order, offset, offset + limit)
    return _page(explorer, page, len(rows), explained)


def listed_page(
    explorer: Explorer,
    units: np.ndarray | None = None,
    pocket: int | None = None,
    order: Order = "table",
    offset: int = 0,
    limit: int = 50,
    *,
    explained: bool = True,
) -> RowPage | None:
    """Return what :func:`row_page` would of :func:`rows_of`, without going through a long table.

    None for a short table, and for a page that lies beyond the digest's shortlist.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:200]
    >>> explorer = Explorer(analyze(frame, columns=["N1", "N2"], guided=False), frame)
    >>> page = listed_page(explorer, limit=3) or row_page(explorer, rows_of(explorer), limit=3)
    >>> len(page.items)
    3
    """
    placement = explorer.digest.placement
    if placement is None or (stored := _stored_pockets(explorer, pocket)) is None:
        return None
    chosen = np.outer(np.ones(len(explorer.hits), bool) if units is None else units, stored)
    hits = (placement.sizes * chosen).sum(axis=1)
    total = int(hits.sum())
    offsets = _from_centre(explorer, hits) if order == "typical" and total else np.zeros(len(hits))
    count = min(offset + limit, total) if offset < total else 0
    first = placement.shortlist.first(chosen, order, offsets, count)
    return None if first is None else _page(explorer, first[offset:], total, explained)


def in_order(
    explorer: Explorer, rows: np.ndarray, order: Order, start: int = 0, stop: int | None = None
) -> np.ndarray:
    """Return the positions ``rows`` in an order: all, or those from ``start`` up to ``stop``."""
    start, stop, _ = slice(start, stop).indices(len(rows))
    if order == "table" or start >= stop:
        return rows[start:stop]
    keys = _keys(explorer, rows, order)
    low, high = np.partition(keys, [start, stop - 1])[[start, stop - 1]]
    near, n_before = np.flatnonzero((keys >= low) & (keys <= high)), np.count_nonzero(keys < low)
    return rows[near[np.argsort(keys[near], kind="stable")[start - n_before : stop - n_before]]]


def identifiers(table: Table) -> list[str]:
    return [name for name, kind in table.kinds.items() if kind == "identifier"]


def _page(explorer: Explorer, page: np.ndarray, total: int, explained: bool) -> RowPage:
    """Describe the rows at the positions ``page``."""
    kinds = {name: explorer.table.kinds[name] for name in _shown_columns(explorer)}
    judged = explorer.analysis.judge.columns if explorer.analysis.judge and explained else []
    needed = dict.fromkeys([*kinds, *explorer.read_columns, *judged])
    # Fetch all the columns at once, since each read of a long table is slow.
    cells = explorer.cells(page, list(needed))
    texts = [cell_texts(cells.frame[name], kind) for name, kind in kinds.items()]
    units, anomalies = explorer.result("units", page), explorer.anomalies(page)
    confidences = explorer.confidences(page, cells)
    reasons = reasons_for(explorer, cells, units) if explained and len(page) else [[] for _ in page]
    items = [
        Row(
            number=row + 1,
            unit=unit,
            segment=explorer.segmentation.units[unit],
            anomaly=anomalies[at],
            confidence=None if confidences is None else confidences[at],
            reasons=reasons[at],
            values=[column[at] for column in texts],
        )
        for at, (row, unit) in enumerate(zip(page, units, strict=True))
    ]
    return RowPage(items=items, total=total, columns=list(kinds), kinds=list(kinds.values()))


def _keys(explorer: Explorer, rows: np.ndarray, order: Order) -> np.ndarray:
    """Return what to sort some rows by, the lowest first."""
    if order == "unusual":
        return -explorer.result("misfits", rows)
    units, n_units = explorer.result("units", rows), len(explorer.hits)
    keys = _from_centre(explorer, np.bincount(units, minlength=n_units))[units]
    keys += explorer.result("distances", rows)
    return keys


def _from_centre(explorer: Explorer, hits: np.ndarray) -> np.ndarray:
    """Return each unit's squared distance from the centre of some rows, given those by unit."""
    prototypes = explorer.prototypes
    return np.square(prototypes - hits @ prototypes / hits.sum()).sum(axis=1)


def _stored_pockets(explorer: Explorer, pocket: int | None) -> np.ndarray | None:
    """Return a mask of the placement's pockets that make up one, or all for None.

    None if the class of interest is no longer the one whose pockets were stored.
    """
    placement = explorer.digest.placement
    assert placement
    if pocket is None:
        return np.ones(len(placement.pocket_numbers), bool)
    found = explorer.found_pockets
    is_own = placement.pocket_numbers == found.pocket(pocket).number
    return is_own if found is explorer.digest.pockets else None


def _in_pocket(explorer: Explorer, pocket: int, rows: np.ndarray) -> np.ndarray:
    found, placement = explorer.found_pockets, explorer.digest.placement
    if placement is None:
        return found.numbers[rows] == found.pocket(pocket).number
    if (stored := _stored_pockets(explorer, pocket)) is not None:
        return stored[placement.read("pockets", rows)]
    rule = found.pocket(pocket).rule
    return rule_of_rows([rule], explorer.cells(rows, [c.column for c in rule.conditions])) > 0


def _matches(table: Table, search: str) -> np.ndarray:
    rank = np.zeros(table.n_rows, np.int8)  # 2 for an exact match, 1 for a part.
    if not identifiers(table) and search.isdecimal() and 0 < float(search) <= len(rank):
        rank[int(float(search)) - 1] = 2
    names = [name for name, kind in table.kinds.items() if kind in ("identifier", "text")]
    start = 0
    for batch in table.batches(names) if names else ():
        own, start = rank[start : start + batch.n_rows], start + batch.n_rows
        for name in names:
            text = batch.frame[name].astype("str").str.lower()
            found = text.str.contains(search.lower(), regex=False).to_numpy(np.int8)
            np.maximum(own, found + (text == search.lower()).to_numpy(np.int8), out=own)
    return np.concatenate([np.flatnonzero(rank == 2), np.flatnonzero(rank == 1)])


def _shown_columns(explorer: Explorer) -> list[str]:
    table, target = explorer.table, explorer.analysis.options.target
    first = [*identifiers(table)[:3], *([target] if target else []), *explorer.som.columns_]
    names = dict.fromkeys([*first, *list(table.kinds)[:MAX_SHOWN_COLUMNS]])
    return list(names)[: max(MAX_SHOWN_COLUMNS, len(first))]

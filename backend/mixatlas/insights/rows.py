"""Pages of rows: those of some units, the typical, the unusual, or those with an identifier."""

from typing import Literal

import numpy as np
import pandas as pd

from mixatlas.coding import MISSING_LABEL, as_numbers, label_of
from mixatlas.insights.explorer import Explorer
from mixatlas.insights.tallies import ratio
from mixatlas.kinds import MEASURED, Kind
from mixatlas.records import Record
from mixatlas.tables import Table
from mixatlas.wording import amount, exact

MAX_SHOWN_COLUMNS = 60

_MAX_REASONS = 3
_MIN_REASON_SHARE = 0.1
_NEIGHBOUR_WEIGHT = 0.25

Order = Literal["table", "typical", "unusual"]


class Reason(Record):
    """A column that keeps a row away from its unit, and from the rows around it."""

    column: str
    share: float
    """Of the row's squared distance to its unit."""
    value: str
    usual: str | None
    """The mean or commonest category of the other rows in and around its unit, if there are any."""


class Row(Record):
    number: int
    """The row's place in the table, from 1."""
    unit: int
    segment: int
    anomaly: float
    """The share of the table's rows that lie closer to their unit."""
    reasons: list[Reason]
    values: list[str | None]
    """One for each of the page's columns; None where it is missing."""


class RowPage(Record):
    items: list[Row]
    total: int
    columns: list[str]
    """Identifiers, the target and the map's columns, then as many others as make sixty."""
    kinds: list[Kind]


def rows_of(explorer: Explorer, units: np.ndarray | None = None, search: str = "") -> np.ndarray:
    """Return the positions of the rows that lie under a mask of units and match ``search``.

    The search is for a part of an identifier or text, in any letter case; exact matches come
    first. In a table without identifiers, a number also finds the row with that number.
    """
    row_units = explorer.analysis.units
    rows = _matches(explorer.table, search.strip()) if search.strip() else np.arange(len(row_units))
    return rows if units is None else rows[units[row_units[rows]]]


def row_page(
    explorer: Explorer, rows: np.ndarray, order: Order = "table", offset: int = 0, limit: int = 50
) -> RowPage:
    """Return one page of ``rows``. The typical ones are those nearest to the centre of them all."""
    page = in_order(explorer, rows, order, offset + limit)[offset:]
    kinds = {name: explorer.table.kinds[name] for name in _shown_columns(explorer)}
    shown = Table(explorer.table.frame[list(kinds)], kinds).take(page)
    texts = {name: _texts(shown.frame[name], kind) for name, kind in kinds.items()}
    units, anomalies = explorer.analysis.units[page], explorer.anomalies(page)
    reasons = _reasons(explorer, shown, units) if len(page) else []
    items = [
        Row(
            number=row + 1,
            unit=unit,
            segment=explorer.segmentation.units[unit],
            anomaly=anomalies[at],
            reasons=reasons[at],
            values=[column[at] for column in texts.values()],
        )
        for at, (row, unit) in enumerate(zip(page, units, strict=True))
    ]
    return RowPage(items=items, total=len(rows), columns=list(kinds), kinds=list(kinds.values()))


def _reasons(explorer: Explorer, shown: Table, units: np.ndarray) -> list[list[Reason]]:
    errors = explorer.som.column_errors(shown, units)
    shares = np.nan_to_num(ratio(errors.to_numpy(), errors.to_numpy().sum(axis=1, keepdims=True)))
    reasons: list[list[Reason]] = [[] for _ in units]
    for at, unit in enumerate(units):
        for index in np.argsort(-shares[at])[:_MAX_REASONS]:
            if shares[at, index] >= min(_MIN_REASON_SHARE, shares[at].max()) > 0:
                name = errors.columns[index]
                if contrast := _contrast(explorer, name, unit, shown.frame[name][at : at + 1]):
                    value, usual = contrast
                    reason = Reason(column=name, share=shares[at, index], value=value, usual=usual)
                    reasons[at].append(reason)
    return reasons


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
    keys = -explorer.analysis.errors[rows]
    if order == "typical":
        units, prototypes = explorer.analysis.units[rows], explorer.prototypes
        centre = np.bincount(units, minlength=len(prototypes)) @ prototypes / len(rows)
        keys = np.square(prototypes - centre).sum(axis=1)[units] - keys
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


def _texts(series: pd.Series, kind: Kind) -> list[str | None]:
    if kind == "date":
        return [None if np.isnan(day) else exact(day, kind) for day in as_numbers(series, kind)]
    return [None if pd.isna(value) else label_of(value) for value in series.tolist()]


def _contrast(
    explorer: Explorer, name: str, unit: int, cell: pd.Series
) -> tuple[str, str | None] | None:
    """Write a cell, and what the other rows in and around its unit have; None if that is alike."""
    tallies, around = explorer.digest.tallies, explorer.som.neighbours_[unit]
    weights = np.zeros(len(explorer.hits))
    weights[around[around >= 0]], weights[unit] = _NEIGHBOUR_WEIGHT, 1
    position = tallies.position(name)
    kind, measure = tallies.kinds[position], tallies.measure(position)
    if kind in MEASURED:
        number, others = as_numbers(cell, kind)[0], tallies.known[measure] @ weights - 1
        if others <= 0:
            return exact(number, kind), None
        mean = (tallies.sums[measure] @ weights - number) / others
        # One wild value inflates the spread, and would round all the others to nothing.
        scale = min(tallies.spreads[measure], max(abs(number), abs(mean)))
        usual = amount(mean, kind, scale)
        return None if usual == amount(number, kind, scale) else (exact(number, kind), usual)
    value, bins = _texts(cell, kind)[0] or MISSING_LABEL, tallies.bins(position)
    labels = tallies.labels[bins]
    own = np.equal(labels, value)
    rows = tallies.counts[bins] @ weights - own
    if not rows.any():
        return value, None
    return None if (rows[own] == rows.max()).any() else (value, labels[rows.argmax()])

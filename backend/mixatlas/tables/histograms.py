"""Summarise a column, and write its values as people read them."""

import numpy as np
import pandas as pd

from mixatlas.data.kinds import Kind
from mixatlas.tables.reader.grid import cell_text
from mixatlas.tables.reading import ColumnRule
from mixatlas.tables.summary import Bar, ColumnSummary
from mixatlas.tables.value_counts import ValueCounts

_N_BARS = 24
_N_COMMONEST = 8
_LONGEST_TEXT = 200


def summarise(
    name: str, kind: Kind, rule: ColumnRule | None, found: ValueCounts, n_rows: int
) -> ColumnSummary:
    counts = found.counts
    ends: list[str | None] = [None, None]
    if kind in ("numeric", "date", "ordered") and len(counts):
        counts = counts.sort_index()
        ends = display(counts.index[[0, -1]])
        bars = _ranges(counts, kind)
    else:
        commonest = counts.nlargest(_N_COMMONEST)
        bars = _bars(display(commonest.index), commonest.to_numpy())
    return ColumnSummary(
        name=name,
        kind=kind,
        label=rule.label if rule else "",
        unit=rule.unit if rule else "",
        missing=n_rows - found.n_filled,
        distinct=found.n_distinct,
        estimated=found.hashes is not None,
        histogram=bars,
        low=ends[0],
        high=ends[1],
    )


def display(values: pd.Series | pd.Index) -> list[str | None]:
    """Return values as short texts, with None for missing."""
    if values.dtype.kind == "M":
        values = values.astype("str")
    texts = [None if pd.isna(value) else cell_text(value) for value in values.tolist()]
    return [t if t is None or len(t) <= _LONGEST_TEXT else f"{t[:_LONGEST_TEXT]}…" for t in texts]


def _ranges(counts: pd.Series, kind: Kind) -> list[Bar]:
    """Group sorted values into ranges of equal width, each labelled by the values in it."""
    if kind == "ordered":
        places = pd.Categorical(counts.index).codes.astype(float)
    else:
        places = (counts.index.asi8 if kind == "date" else counts.index.to_numpy()).astype(float)
    # Work with halves, so that the width of the widest range cannot overflow.
    places = places / 2 - places[0] / 2
    width = places[-1] / _N_BARS or 1
    # If ranges held unequal numbers of integers, the bars would alternate in height.
    step = 0.5 if kind != "date" else 43_200e6
    is_whole = not (places % step).any()
    if is_whole:
        width = np.floor(width / step + 1) * step
    bins = np.minimum(places // width, _N_BARS - 1).astype(int)
    starts = np.flatnonzero(np.diff(bins, prepend=-1))
    lows, highs = (display(counts.index[at]) for at in (starts, [*starts[1:] - 1, -1]))
    labels: list[str | None] = [""] * (bins[-1] + 1)
    for position, low, high in zip(bins[starts], lows, highs, strict=True):
        labels[position] = low if low == high else f"{low} to {high}"
    return _bars(labels, np.bincount(bins, counts.to_numpy()))


def _bars(labels: list[str | None], counts: np.ndarray) -> list[Bar]:
    return [Bar(label=label or "", count=int(n)) for label, n in zip(labels, counts, strict=True)]

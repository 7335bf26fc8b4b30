"""What a column holds, at a glance."""

import numpy as np
import pandas as pd

from mixatlas.kinds import Kind
from mixatlas.records import Record

_N_BARS = 16


class Bar(Record):
    """One bar of a histogram."""

    label: str
    count: int


class ColumnSummary(Record):
    """One column's kind, counts and histogram."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    histogram: list[Bar]
    """Ranges of numbers and dates, ordered categories in order, or else the commonest values."""
    low: str | None = None
    """The smallest number or date."""
    high: str | None = None


def summarise(series: pd.Series, kind: Kind) -> ColumnSummary:
    counts = series.value_counts()
    bars = [Bar(label=str(label), count=count) for label, count in counts.head(_N_BARS).items()]
    return ColumnSummary(
        name=str(series.name),
        kind=kind,
        missing=int(series.isna().sum()),
        distinct=np.count_nonzero(counts),
        histogram=bars,
    )

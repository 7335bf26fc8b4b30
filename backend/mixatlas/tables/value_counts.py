"""How often a column's values occur, in little space however many rows there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

_N_RANGES = 1000
_N_TEXTS = 250
_N_HASHES = 2500
"""A count of distinct values is then estimated with a standard error of 2%."""


@dataclass(frozen=True)
class ValueCounts:
    """Rows by value. Those of several batches or parts add up to those of the whole.

    Where there are too many values to keep, close numbers or dates are counted together, and rare
    texts are dropped. The lowest and the highest value stay, and so does the count of filled cells.
    """

    counts: pd.Series
    n_filled: int
    hashes: np.ndarray | None = None
    """If values were dropped, the lowest hashes of all. Their spacing tells how many there are."""

    @classmethod
    def of(cls, series: pd.Series) -> Self:
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "ifM":
            values, n_rows = np.unique(series.dropna().to_numpy(), return_counts=True)
            counts = pd.Series(n_rows, values)
        else:
            counts = series.value_counts(sort=False)
            counts = counts[counts > 0]
        return cls(counts, int(counts.sum()))

    @classmethod
    def sum(cls, several: Sequence[Self]) -> Self:
        several = [each for each in several if each.n_filled] or several[:1]
        if len(several) == 1:
            return several[0]
        joined = pd.concat([each.counts for each in several])
        counts = joined.groupby(level=0, sort=joined.index.dtype.kind in "ifM").sum()
        hashes = None
        if any(each.hashes is not None for each in several):
            hashes = np.unique(np.concatenate([each._hashes() for each in several]))[:_N_HASHES]
        return cls(counts, sum(each.n_filled for each in several), hashes)

    @property
    def n_distinct(self) -> int:
        if self.hashes is None:
            return len(self.counts)
        if len(self.hashes) < _N_HASHES:
            return len(self.hashes)
        return min(round((_N_HASHES - 1) * 2.0**53 / self.hashes[-1]), self.n_filled)

    def shortened(self) -> Self:
        """Drop values if there are too many. Categories are all kept."""
        counts, dtype = self.counts, self.counts.index.dtype
        if dtype.kind in "ifM" and len(counts) > 2 * _N_RANGES:
            return type(self)(_ends_of_ranges(counts), self.n_filled, self._hashes())
        if dtype == "str" and len(counts) > _N_TEXTS:
            return type(self)(counts.nlargest(_N_TEXTS), self.n_filled, self._hashes())
        return self

    def to_json(self) -> dict[str, Any]:
        index = self.counts.index
        is_date = index.dtype.kind == "M"
        return {
            "values": (index.asi8 if is_date else index).tolist(),
            "dtype": str(index.dtype) if index.dtype.kind in "ifM" else "str",
            "counts": self.counts.tolist(),
            "n_filled": self.n_filled,
            "hashes": None if self.hashes is None else self.hashes.tolist(),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        counts = pd.Series(saved["counts"], pd.Index(saved["values"], saved["dtype"]), np.int64)
        return cls(counts, saved["n_filled"], saved["hashes"] and np.array(saved["hashes"]))

    def _hashes(self) -> np.ndarray:
        if self.hashes is not None:
            return self.hashes
        values = self.counts.index.to_numpy()
        values = values.astype(float) if values.dtype.kind == "i" else values  # 1 is 1.0.
        hashes = (pd.util.hash_array(values, categorize=False) >> np.uint64(11)).astype(np.int64)
        return np.unique(np.partition(hashes, min(_N_HASHES, len(hashes) - 1))[:_N_HASHES])


def _ends_of_ranges(counts: pd.Series) -> pd.Series:
    """Cut sorted values into ranges of equal width, and keep only the two ends of each."""
    values = counts.index.to_numpy()
    places = (values.view(np.int64) if values.dtype.kind == "M" else values) / 2
    firsts = np.searchsorted(places, np.linspace(places[0], places[-1], _N_RANGES))
    kept = np.unique(np.r_[0, firsts, firsts - 1, len(values) - 1].clip(0, len(values) - 1))
    return pd.Series(np.add.reduceat(counts.to_numpy(), kept), values[kept])

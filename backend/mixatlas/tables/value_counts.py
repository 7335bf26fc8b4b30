"""How often a column's values occur, in little space however many rows there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

_N_RANGES = 1000
_N_TEXTS = 250
_N_HASHES = 2500
"""A count of distinct values is then estimated with a standard error of 2%."""
_HASHED_BYTES = 1000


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
        """Count every value."""
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "ifM":
            values, n_rows = np.unique(series.dropna().to_numpy(), return_counts=True)
        else:
            found = series.value_counts(sort=False)
            values, n_rows = found.index, found.to_numpy()
        counts = pd.Series(n_rows, values)
        return cls(counts if n_rows.all() else counts[n_rows > 0], int(n_rows.sum()))

    @classmethod
    def in_short(cls, series: pd.Series) -> Self:
        """Count values, and drop some if there are too many."""
        if series.dtype != "str":
            return cls.of(series).shortened()
        # Sorting hashes is several times as fast as counting texts.
        texts = series.dropna()
        hashes = _hashed(texts)
        distinct, n_rows = np.unique(hashes, return_counts=True)
        if len(distinct) <= _N_TEXTS:
            return cls.of(texts)
        commonest = distinct[np.argsort(-n_rows, kind="stable")[:_N_TEXTS]]
        counts = cls.of(texts[pd.Index(hashes).isin(commonest)]).counts
        return cls(counts, len(texts), distinct[:_N_HASHES].copy())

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
        return np.sort(_hashed(self.counts.index))[:_N_HASHES].copy()


def _hashed(values: pd.Series | pd.Index) -> np.ndarray:
    """Hash values to 53 bits, which JSON holds exactly."""
    if values.dtype == "str":
        plain = _folded(
            pa.table([pa.array(values.array, pa.large_string())], [""])[0].combine_chunks()
        )
    else:
        # So that 1 and 1.0 hash alike.
        plain = np.asarray(values, float if values.dtype.kind == "i" else None)
    return (pd.util.hash_array(plain, categorize=False) >> np.uint64(11)).astype(np.int64)


def _folded(texts: pa.Array) -> np.ndarray:
    """Mix each text into one number, eight bytes at a time and without making Python strings."""
    offsets = np.frombuffer(texts.buffers()[1], np.int64)[texts.offset :][: len(texts) + 1]
    data = np.r_[np.frombuffer(texts.buffers()[2] or b"", np.uint8), np.zeros(8, np.uint8)]
    # Overlapping 8-byte words: one starts at every byte.
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    lengths = np.diff(offsets)
    folded, rows = pd.util.hash_array(lengths), np.arange(len(texts))
    for done in range(0, min(lengths.max(initial=0), _HASHED_BYTES), 8):
        rows = rows[lengths[rows] > done]
        n_foreign_bits = 8 * np.maximum(done + 8 - lengths[rows], 0).astype(np.uint64)
        word = words[offsets[rows] + done] << n_foreign_bits
        folded[rows] = pd.util.hash_array(folded[rows] ^ word)
    return folded


def _ends_of_ranges(counts: pd.Series) -> pd.Series:
    """Cut sorted values into ranges of equal width, and keep only the two ends of each."""
    values = counts.index.to_numpy()
    places = (values.view(np.int64) if values.dtype.kind == "M" else values) / 2
    firsts = np.searchsorted(places, np.linspace(places[0], places[-1], _N_RANGES))
    kept = np.unique(np.r_[0, firsts, firsts - 1, len(values) - 1].clip(0, len(values) - 1))
    return pd.Series(np.add.reduceat(counts.to_numpy(), kept), values[kept])

"""Turn columns into numbers and codes, by decisions that are taken once, at fit time."""

from typing import Self

import numpy as np
import pandas as pd

from mixatlas.errors import ColumnError
from mixatlas.kinds import Kind
from mixatlas.records import Record

MAX_VALUES = 500
UNSEEN = -1
MISSING_LABEL = "(missing)"
POOLED_LABEL = "(other)"


class Coding(Record):
    """How one column becomes an array.

    A categorical column becomes ``int16`` codes into :attr:`labels`, with ``UNSEEN`` for a value
    that was not there at fit time. Any other becomes ``float64`` with NaN for missing: ordered
    categories as ranks, and dates as days since 1970.
    """

    name: str
    kind: Kind
    values: tuple[str, ...] = ()
    """The categories that have a code or a rank of their own."""
    pooled: tuple[str, ...] = ()
    """The rarest categories beyond ``MAX_VALUES``, which share one code."""
    has_missing: bool = False

    @classmethod
    def learn(cls, series: pd.Series, kind: Kind) -> Self:
        """Decide the coding of a column. The order of its rows plays no part."""
        name = str(series.name)
        if kind not in ("categorical", "ordered"):
            return cls(name=name, kind=kind)
        codes, labels = factorize(series)
        if kind == "ordered":
            return cls(name=name, kind=kind, values=tuple(labels))
        counts = np.bincount(codes + 1, minlength=len(labels) + 1)
        seen = pd.Series(counts[1:]).groupby(labels).sum()
        by_count = seen[seen > 0].sort_values(ascending=False, kind="stable").index
        return cls(
            name=name,
            kind=kind,
            values=tuple(sorted(by_count[:MAX_VALUES])),
            pooled=tuple(by_count[MAX_VALUES:]),
            has_missing=bool(counts[0]),
        )

    @property
    def is_categorical(self) -> bool:
        return self.kind == "categorical"

    @property
    def labels(self) -> list[str]:
        """The text of each code."""
        pooled = [POOLED_LABEL] if self.pooled else []
        missing = [MISSING_LABEL] if self.has_missing else []
        return [*self.values, *pooled, *missing]

    def encode(self, series: pd.Series) -> np.ndarray:
        """Return the column's codes or numbers."""
        if self.kind == "categorical":
            index = dict.fromkeys(self.pooled, len(self.values)) | self._positions()
            missing = len(self.labels) - 1 if self.has_missing else UNSEEN
            codes, labels = factorize(series)
            return np.array([*(index.get(v, UNSEEN) for v in labels), missing], np.int16)[codes]
        if self.kind == "ordered":
            ranks = self._positions()
            codes, labels = factorize(series)
            return np.array([*(ranks.get(v, np.nan) for v in labels), np.nan])[codes]
        return as_numbers(series, self.kind)

    def _positions(self) -> dict[str, int]:
        return {value: position for position, value in enumerate(self.values)}


def label_of(value: object) -> str:
    """Return a value's text, the same for 1, 1.0 and "1"."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def factorize(series: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Return a code for each row, -1 where it is missing, and each code's text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, values = series.array.codes, series.array.categories
    else:
        codes, values = pd.factorize(series, sort=True)
    return codes, [label_of(value) for value in values.tolist()]


def as_numbers(series: pd.Series, kind: Kind = "numeric") -> np.ndarray:
    """Return a numeric or date column as ``float64``, with NaN for missing."""
    try:
        if kind == "date":
            since = pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
            return (since / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
        numbers = series.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ColumnError(f"Column {series.name!r} should be {kind}: {error}.") from error
    if np.isinf(numbers).any():
        raise ColumnError(f"Column {series.name!r} holds an infinite number.")
    return numbers


def quantile_bins(numbers: np.ndarray, n_bins: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each number's bin, -1 where it is missing, and each bin's upper edge but the last.

    Equal numbers share a bin and no bin is empty, so there may be fewer than ``n_bins``. A value
    that fills a whole quantile, such as the zeros of a sparse amount, has a bin of its own.
    """
    missing = np.isnan(numbers)
    ordered = np.sort(numbers[~missing])
    if not ordered.size:
        return np.full(len(numbers), -1, np.int16), ordered
    cuts = ordered[(np.arange(1, n_bins + 1) * ordered.size - 1) // n_bins]
    starts = np.searchsorted(ordered, cuts[1:][cuts[1:] == cuts[:-1]])
    edges = np.union1d(cuts, ordered[starts[starts > 0] - 1])[:-1]
    return np.where(missing, -1, np.searchsorted(edges, numbers)).astype(np.int16), edges

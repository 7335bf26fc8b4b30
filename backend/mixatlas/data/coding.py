"""Turn columns into numbers and codes, by decisions that are taken once, at fit time."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import filterfalse, repeat
from typing import Self

import numpy as np
import pandas as pd

from mixatlas._core.records import Record
from mixatlas.data.kinds import LARGEST_NUMBER, Kind
from mixatlas.errors import ColumnError

MAX_VALUES = 500
UNSEEN = -1
MISSING_LABEL = "(missing)"
POOLED_LABEL = "(other)"
_FEW_ROWS = 16
_CODED = ("categorical", "ordered")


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
        if kind not in _CODED:
            return cls(name=str(series.name), kind=kind)
        return cls._from_factors(str(series.name), kind, *factorize(series))

    @classmethod
    def learn_and_encode(cls, series: pd.Series, kind: Kind) -> tuple[Self, np.ndarray]:
        """Do :meth:`learn` and :meth:`encode` with one pass over the column's text."""
        if kind not in _CODED:
            return cls.learn(series, kind), as_numbers(series, kind)
        factors = factorize(series)
        coding = cls._from_factors(str(series.name), kind, *factors)
        return coding, coding._recode(*factors)

    @classmethod
    def _from_factors(cls, name: str, kind: Kind, codes: np.ndarray, labels: list[str]) -> Self:
        if kind == "ordered":
            return cls(name=name, kind=kind, values=tuple(labels))
        n_missing, *counts = np.bincount(np.add(codes, 1, dtype=np.intp)).tolist() or [0]
        seen = dict.fromkeys(labels, 0)
        for label, count in zip(labels, counts, strict=False):
            seen[label] += count  # 1 and "1" are two values with one label.
        by_count = sorted(sorted(filter(seen.get, seen)), key=seen.__getitem__, reverse=True)
        return cls(
            name=name,
            kind=kind,
            values=tuple(sorted(by_count[:MAX_VALUES])),
            pooled=tuple(by_count[MAX_VALUES:]),
            has_missing=n_missing > 0,
        )

    def pooling_absent(self, series: pd.Series) -> Self:
        """If rare values are pooled, also pool the categories that the dtype lists but no row has.

        A sample's dtype lists the categories of its whole table. Rows outside the sample that have
        one of them should not be reported as having an unseen value.
        """
        if not (self.pooled and isinstance(series.dtype, pd.CategoricalDtype)):
            return self
        absent = tuple(filterfalse(self._index.__contains__, factorize(series)[1]))
        return type(self)(**dict(self) | {"pooled": self.pooled + absent}) if absent else self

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
        if self.kind not in _CODED:
            return as_numbers(series, self.kind)
        # For a few rows, looking up each cell is quicker than factorising the column.
        if len(series) <= _FEW_ROWS:
            cells = series.tolist()
            codes = [-1 if pd.isna(cell) else row for row, cell in enumerate(cells)]
            return self._recode(np.array(codes, int), [*map(label_of, cells)])
        if isinstance(series.dtype, pd.CategoricalDtype) and (
            len(series.dtype.categories) > max(len(series), MAX_VALUES)
        ):  # A few rows should not pay for the text of every category.
            series = series.astype(object)
        return self._recode(*factorize(series))

    def knows(self, label: str) -> bool:
        """Whether a category was there at fit time."""
        return label in self._index

    def _recode(self, codes: np.ndarray, labels: list[str]) -> np.ndarray:
        if self.kind == "ordered":
            return np.array([*map(self._index.get, labels), None], float).take(codes)
        missing = len(self.values) + bool(self.pooled) if self.has_missing else UNSEEN
        own = map(self._index.get, labels, repeat(UNSEEN))
        return np.array([*own, missing], np.int16).take(codes)

    @cached_property
    def _index(self) -> dict[str, int]:
        own = {value: code for code, value in enumerate(self.values)}
        return dict.fromkeys(self.pooled, len(self.values)) | own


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
    labels = values.tolist()
    return codes, labels if values.dtype == "str" else [*map(label_of, labels)]


def as_numbers(series: pd.Series, kind: Kind = "numeric") -> np.ndarray:
    """Return a numeric or date column as ``float64``, with NaN for missing.

    A duration is its seconds. A number beyond ``LARGEST_NUMBER`` counts as missing.
    """
    if series.dtype.kind == "m":
        series = series.dt.total_seconds()
    elif isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        if kind == "date":
            since = pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
            return (since / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
        numbers = series.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ColumnError(f"Column {series.name!r} should be {kind}: {error}.") from error
    is_vast = np.abs(numbers) > LARGEST_NUMBER
    if not is_vast.any():
        return numbers
    if np.isinf(numbers).any():
        raise ColumnError(f"Column {series.name!r} holds an infinite number.")
    return np.where(is_vast, np.nan, numbers)


def plain_numbers(frame: pd.DataFrame, codings: Iterable[Coding]) -> dict[str, np.ndarray]:
    """Return the columns that need no encoding, taken together: one by one is slow when wide."""
    among = {coding.name for coding in codings if coding.kind == "numeric"}
    names, dtypes = frame.columns.tolist(), frame.dtypes.tolist()
    places = [at for at, name in enumerate(names) if name in among and dtypes[at] == np.float64]
    numbers = frame.take(places, axis="columns").to_numpy(float).T
    is_vast = (np.abs(numbers) > LARGEST_NUMBER).any(axis=1)
    return {names[at]: own for at, own, no in zip(places, numbers, is_vast, strict=True) if not no}


def numbers_of(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> np.ndarray:
    """Return some numeric, date or ordered columns as columns x rows of ``float64``.

    Plain numbers are converted in one step, which for thousands of columns is far quicker.
    """
    part = frame[list(kinds)]
    if all(dtype.kind in "iuf" for dtype in set(part.dtypes)) and {*kinds.values()} == {"numeric"}:
        numbers = np.array(part.to_numpy(np.float64, na_value=np.nan).T, order="C")
        if not (np.abs(numbers) > LARGEST_NUMBER).any():
            return numbers
    return np.array([Coding.learn_and_encode(part[n], kind)[1] for n, kind in kinds.items()])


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

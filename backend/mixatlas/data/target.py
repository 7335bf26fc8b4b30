"""The column that a user wants explained, as classes."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self, get_args

import numpy as np
import pandas as pd

from mixatlas._core.wording import some_names
from mixatlas.data.coding import MAX_VALUES, as_numbers, factorize, quantile_bins
from mixatlas.data.kinds import Kind, TargetKind
from mixatlas.data.positive import default_positive
from mixatlas.errors import TargetError

N_TARGET_BINS = 5
_MOST_SINGLE_ROW_CLASSES = 10
_FEW_WHOLE_NUMBERS = 12  # Enough for ratings, digits and months.
_MOST_CLASS_NUMBERS = 50
_CLASS_NAME = re.compile(r"(?i)(.*[\W_])?(class|label|category|type|code|cluster|group|id)")


@dataclass(frozen=True)
class Target:
    """Each row's class. A numeric target is binned by quantiles, and keeps its numbers too."""

    name: str
    kind: Literal["class", "numeric"]
    codes: np.ndarray
    """``int16`` indexes into ``labels``; -1 for a row whose target is missing or withheld."""
    labels: list[str]
    numbers: np.ndarray | None = None
    note: str | None = None
    """A sentence for the user, on what was guessed."""
    positive: str | None = None
    """The class of interest, which is guessed unless given. None for a numeric target."""
    subjects: np.ndarray | None = None
    """A code that rows share if they must stay on one side of every split, being copies or of one
    subject. None if every row stands alone."""
    key: str | None = None
    """The column that names the subjects, whether given or found. It is never learned from."""
    weights: np.ndarray | None = None
    """How much each row counts. None if all count the same."""

    def __post_init__(self) -> None:
        if self.kind == "class" and self.positive is None:
            counts = np.bincount(self.codes[self.known], minlength=len(self.labels))
            object.__setattr__(self, "positive", default_positive(self.labels, counts))

    @classmethod
    def learn(cls, series: pd.Series, kind: Kind, target_kind: TargetKind = "auto") -> Self:
        """Read a column as a target, or say why it cannot be one."""
        if target_kind not in get_args(TargetKind):
            raise TargetError(f"target_kind is auto, class or numeric, not {target_kind!r}.")
        name = str(series.name)
        if kind == "numeric":  # A number too large to use counts as missing.
            series = series.mask(np.isnan(as_numbers(series)))
        n_values = series.nunique()
        if n_values < 2:
            found = f"only one class, {str(series.dropna().iloc[0])!r}" if n_values else "no values"
            raise TargetError(f"The target {name!r} has {found}; it needs at least two classes.")
        if kind == "date" and target_kind != "class":
            raise TargetError(f"The target {name!r} holds dates; choose classes or numbers.")

        note, all_differ = None, n_values == series.count() > _MOST_SINGLE_ROW_CLASSES
        if target_kind == "numeric" or (target_kind == "auto" and kind == "numeric"):
            numbers = as_numbers(series)
            if target_kind == "numeric" or all_differ or not _name_classes(name, numbers, n_values):
                codes, edges = quantile_bins(numbers, N_TARGET_BINS)
                # One value fills every quantile, so cut just below it to set the rarer values
                # apart.
                if not edges.size:
                    edges = np.unique(numbers[codes == 0])[-2:-1]
                    codes += numbers > edges[0]
                return cls(name, "numeric", codes, _bin_labels(edges), numbers)
            note = f"The target {name!r} has {n_values} whole numbers, taken as classes."

        if all_differ:
            raise TargetError(
                f"The target {name!r} differs in every row, so it has no classes. "
                "If it is a measurement, read it as numeric."
            )
        if n_values > MAX_VALUES:
            raise TargetError(
                f"The target {name!r} has {n_values:,} classes; the limit is {MAX_VALUES}."
            )
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.cat.remove_unused_categories()
        codes, labels = factorize(series)
        return cls(name, "class", codes.astype(np.int16), labels, note=note)

    @property
    def known(self) -> np.ndarray:
        """A mask of the rows that have a class."""
        return self.codes >= 0

    @property
    def counted(self) -> np.ndarray:
        """A mask of the rows that have a class, and a weight above 0."""
        return self.known if self.weights is None else self.known & (self.weights > 0)

    @property
    def subject_codes(self) -> np.ndarray:
        """``subjects``, or each row's position if every row stands alone."""
        return np.arange(len(self.codes)) if self.subjects is None else self.subjects

    def about(self, positive: str | None) -> Self:
        """Return the target with another class of interest; None keeps the present one."""
        if positive is None:
            return self
        if self.kind == "numeric":
            raise TargetError(
                f"The target {self.name!r} is read as a number, so it has no class {positive!r}."
            )
        if positive not in self.labels:
            raise TargetError(
                f"The target {self.name!r} has no class {positive!r}; "
                f"it has {some_names(self.labels)}."
            )
        return replace(self, positive=positive)

    def take(self, rows: np.ndarray | slice) -> Self:
        """Return the target of some rows, with the same labels."""
        numbers = None if self.numbers is None else self.numbers[rows]
        subjects = None if self.subjects is None else self.subjects[rows]
        weights = None if self.weights is None else self.weights[rows]
        codes = self.codes[rows]
        return replace(self, codes=codes, numbers=numbers, subjects=subjects, weights=weights)

    def of_rows(self, frame: pd.DataFrame, weights: np.ndarray | None) -> Self:
        """Read the target of other rows of the table, in the same classes or bins."""
        numbers = None
        if self.numbers is None:
            own, labels = factorize(frame[self.name])
            codes = np.append(pd.Index(self.labels, object).get_indexer(labels), -1)[own]
        else:
            numbers, tops = as_numbers(frame[self.name]), np.full(len(self.labels), -np.inf)
            np.maximum.at(tops, self.codes[self.known], self.numbers[self.known])
            bins = np.searchsorted(np.maximum.accumulate(tops[:-1]), numbers)
            codes = np.where(np.isnan(numbers), -1, bins)
        codes = codes.astype(np.int16)
        return replace(self, codes=codes, numbers=numbers, subjects=None, weights=weights)

    def withhold(self, mask: np.ndarray) -> Self:
        """Return the target with some rows' values hidden."""
        numbers = None if self.numbers is None else np.where(mask, np.nan, self.numbers)
        codes = np.where(mask, -1, self.codes).astype(np.int16)
        return replace(self, codes=codes, numbers=numbers)


def _name_classes(name: str, numbers: np.ndarray, n_values: int) -> bool:
    """Tell whole numbers that name classes from those that measure, such as months of a loan.

    A few are classes. More are only if the column's name says so, or if they count up from 0 or 1
    with about as many rows each, which amounts and counts do not.
    """
    if n_values > _MOST_CLASS_NUMBERS or np.any(numbers % 1 > 0):
        return False
    if n_values <= _FEW_WHOLE_NUMBERS or _CLASS_NAME.fullmatch(name):
        return True
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    count_up = values[0] in (0, 1) and values[-1] - values[0] == n_values - 1
    return bool(count_up and counts.max() <= 2 * counts.min())


def _bin_labels(edges: np.ndarray) -> list[str]:
    for digits in range(4, 18):
        texts = [f"{float(f'{edge:.{digits}g}'):,}".removesuffix(".0") for edge in edges]
        if len(set(texts)) == len(texts):
            break
    between = [f"{low} to {high}" for low, high in pairwise(texts)]
    return [f"up to {texts[0]}", *between, f"over {texts[-1]}"]

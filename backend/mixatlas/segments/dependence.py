"""Effective sample sizes, for rows that are weighted or that share a subject."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from mixatlas.analysis import Analysis
from mixatlas.data.subjects import find_subjects
from mixatlas.segments.tallies import ratio
from mixatlas.tables import Table
from mixatlas.tables.packs import is_packed


@dataclass(frozen=True)
class _OneAtATime:
    """Stands in for a table's frame, and loads each column only when it is asked for."""

    table: Table

    def __getitem__(self, name: str) -> pd.Series:
        return self.table.take(slice(None), [name]).frame[name]

    def __len__(self) -> int:
        return self.table.n_rows


@dataclass(frozen=True)
class Links:
    weights: np.ndarray
    """Each row's weight; all 1 without row weights."""
    subjects: np.ndarray | None
    """A code that the rows of one subject share. None if every row stands alone."""

    @classmethod
    def of(cls, analysis: Analysis, table: Table) -> Self:
        options = analysis.options
        weights = np.ones(len(analysis.units)) if analysis.weights is None else analysis.weights
        if analysis.target:
            return cls(weights, analysis.target.subjects)
        wanted = [*options.pinned, *(options.columns or ())]
        named = [options.key, options.groups]
        # A packed table is too wide to be read by the column, but then it has few rows.
        by_column = table.is_long and not is_packed(len(table.kinds))
        columns = _OneAtATime(table) if by_column else table.take(slice(None)).frame
        return cls(weights, find_subjects(columns, table.kinds, named, wanted))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.weights[rows], None if self.subjects is None else self.subjects[rows]
        )

    @cached_property
    def terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's weight, its square, and its product with the rest of the subject's weight."""
        weights, others = self.weights, np.zeros(len(self.weights))
        if self.subjects is not None:
            others = np.bincount(self.subjects, weights)[self.subjects] - weights
        return weights, weights * weights, weights * others

    def agreement(self, scores: np.ndarray, known: np.ndarray) -> float:
        """Return the correlation, from 0 to 1, of the centred scores of two rows of one subject.

        A score that is not ``known`` must be 0.
        """
        if self.subjects is None:
            return 0.0
        weights = self.weights * known
        variance = (weights * scores * scores).sum() / (weights.sum() or 1)
        pairs = _pair_sum(self.subjects, weights) * variance
        return _within_one(_pair_sum(self.subjects, weights * scores), pairs)

    def agreement_of_codes(self, codes: np.ndarray) -> float:
        """Return the same for categories, as Cohen's kappa. A code of -1 is missing."""
        if self.subjects is None or not (known := codes >= 0).any():
            return 0.0
        codes, weights, subjects = codes[known], self.weights[known], self.subjects[known]
        cells, _ = pd.factorize(subjects.astype(np.int64) * (codes.max() + 1) + codes)
        by_chance = np.square(np.bincount(codes, weights) / (weights.sum() or 1)).sum()
        pairs = _pair_sum(subjects, weights)
        return _within_one(_pair_sum(cells, weights) - by_chance * pairs, (1 - by_chance) * pairs)


def effective_sizes(totals: np.ndarray, agreement: np.ndarray | float) -> np.ndarray:
    """Return how many independent, unweighted rows each group is worth.

    ``totals`` is groups x 3, the sums of :attr:`Links.terms`. With no agreement this is Kish's
    (Σw)² / Σw². With full agreement a subject counts as one row.

    Examples
    --------
    >>> three_subjects_of_two_rows = np.array([[6.0, 6.0, 6.0]])
    >>> effective_sizes(three_subjects_of_two_rows, np.array([[0], [1]])).ravel().tolist()
    [6.0, 3.0]
    """
    weight, squares, pairs = totals.T
    return np.nan_to_num(ratio(weight * weight, squares + agreement * pairs))


def _pair_sum(groups: np.ndarray, values: np.ndarray) -> float:
    """Add up the product of the values of every two different rows of one group."""
    return np.square(np.bincount(groups, values)).sum() - np.square(values).sum()


def _within_one(top: float, bottom: float) -> float:
    return float(np.clip(top / bottom, 0, 1)) if bottom > 0 else 0.0

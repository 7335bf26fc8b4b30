"""The features of one fit: the most promising binned columns, with their categories ordered."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.trees import MAX_BINS
from mixatlas.data.level_counts import LevelCounts
from mixatlas.data.tally import Rows, tally
from mixatlas.data.target import Target

MISSING = 255
"""The level of a missing number. A feature's other levels count from 0."""

MOST_COLUMNS = 100
"""A fit's time grows with its columns, and few tables have more than this that matter."""

_MOST_ORDERS = 3  # Each direction adds a feature, and later ones are mostly noise.
_FEW_VALUES = 10  # With this few values, ordering them by the target cannot overfit.
# A value's mean is shrunk by adding this many imaginary rows at the overall mean.
_PSEUDO_ROWS = 10
_INNER_FOLDS = 5  # As in scikit-learn's target encoding.
_LEVELS_A_SIDE = 64  # Means are rounded to this many steps each side of the overall mean.


@dataclass(frozen=True)
class Features:
    """A feature is a column with a level for each of its bins. A split is a threshold on it."""

    columns: np.ndarray
    levels: np.ndarray
    """``uint8``, features x bins."""

    @classmethod
    def learn(
        cls, table: BinnedTable, rows: np.ndarray, target: Target, responses: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """Learn from some of a table's rows. Return the features, and those rows x their levels.

        ``responses`` is the target as numbers: a 0/1 column for each class, or the number itself.
        """
        centred = (responses[rows] - responses[rows].mean(axis=0)).astype(np.float32)
        inner_folds = np.unique(target.subject_codes[rows], return_inverse=True)[1] % _INNER_FOLDS
        columns: list[int] = []
        by_bins: list[np.ndarray] = []
        by_rows: list[np.ndarray] = []
        for column in _promising(table, rows, target.codes):
            own, n_bins = table.bins[column].take(rows), table.n_bins[column]
            if table.is_categorical[column] and n_bins > 2:
                by_bin, by_row = _orders(own, n_bins, centred, inner_folds)
            else:
                by_bin = np.arange(n_bins, dtype=np.uint8)[None]
                by_bin[:, n_bins - table.has_missing[column] :] = MISSING
                by_row = by_bin.take(own, axis=1)
            columns += [column] * len(by_bin)
            by_bins.extend(by_bin)
            by_rows.extend(by_row)
        levels, cells = np.zeros((len(columns), MAX_BINS), np.uint8), np.array(by_rows, np.uint8)
        for line, by_bin in zip(levels, by_bins, strict=True):
            line[: len(by_bin)] = by_bin
        return cls(np.array(columns), levels), cells.T

    def of(self, table: BinnedTable, rows: np.ndarray) -> np.ndarray:
        """Return rows x features of levels, for rows that were not learned from."""
        return np.take_along_axis(self.levels, table.bins[self.columns][:, rows], axis=1).T


def _promising(table: BinnedTable, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return all columns or, of a wide table, those that some rows relate most to the classes."""
    if len(table) <= MOST_COLUMNS:
        return np.arange(len(table))
    visible = np.full(len(classes), -1)
    visible[rows] = classes[rows]
    counts = LevelCounts.of(table.coarse, visible, int(classes.max()) + 1)
    return np.sort(np.lexsort((-counts.information, counts.p_values()))[:MOST_COLUMNS])


def _orders(
    codes: np.ndarray, n_values: int, centred: np.ndarray, inner_folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Place a category's values by their mean response, along its few main directions.

    Return directions x values, and directions x rows, of levels. Among many values, an order that
    was learned from a row's own response would seem to predict it. So each row then sees an order
    learned from the other inner folds, as in target encoding.
    """
    rows = Rows(centred, np.zeros((len(codes), 0), np.int16), np.zeros(1, np.int64))
    by_fold = tally(rows, inner_folds * n_values + codes, _INNER_FOLDS * n_values).cells
    by_fold = by_fold[:, : 1 + centred.shape[1]].reshape(_INNER_FOLDS, n_values, -1)
    whole = by_fold.sum(axis=0)
    means = whole[:, 1:] / (whole[:, :1] + _PSEUDO_ROWS)
    n_orders = max(1, min(centred.shape[1] - 1, n_values - 2, _MOST_ORDERS))
    directions = np.linalg.svd(np.sqrt(whole[:, :1]) * means, full_matrices=False)[2][:n_orders]
    by_value = np.einsum("vc,dc->dv", means, directions)
    if n_values <= _FEW_VALUES:
        ranks = by_value.argsort(axis=1, kind="stable").argsort(axis=1)
        return ranks, ranks[:, codes]
    others = whole - by_fold
    means = others[..., 1:] / (others[..., :1] + _PSEUDO_ROWS)
    by_row = np.einsum("fvc,dc->dfv", means, directions)[:, inner_folds, codes]
    steps = _LEVELS_A_SIDE / (np.abs(by_value).max(axis=1, keepdims=True) + 1e-12)
    of_values, of_rows = (by_value * steps).round(), (by_row * steps).round()
    lowest = np.maximum(of_rows.min(axis=1, keepdims=True), -(MISSING // 2))
    return (of_values - lowest).clip(0, MISSING - 1), (of_rows - lowest).clip(0, MISSING - 1)

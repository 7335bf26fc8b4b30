"""What one fit is shown of the binned columns: the most promising, with categories in order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas.boosting.binning import Binned
from mixatlas.boosting.trees import MAX_BINS
from mixatlas.data.level_counts import LevelCounts
from mixatlas.data.tally import Rows, tally
from mixatlas.data.target import Target

MOST_COLUMNS = 100
_SCREENING_LEVELS = 4
_MOST_ORDERS = 3
_FEW_VALUES = 10
_PSEUDO_ROWS = 10
_INNER_FOLDS = 5


@dataclass(frozen=True)
class Features:
    """A feature is a column with a number for each of its bins. A split is a threshold on it."""

    columns: np.ndarray
    lookups: np.ndarray
    """Features x bins; NaN for the bin of missing numbers."""

    @classmethod
    def learn(
        cls, binned: list[Binned], bins: np.ndarray, target: Target, responses: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """Return the features, and the training rows in them.

        ``bins`` is columns x rows. ``responses`` is the target as numbers: one 0/1 column for each
        class, or the number itself.
        """
        centred = (responses - responses.mean(axis=0)).astype(np.float32)
        inner_folds = np.unique(target.subject_codes, return_inverse=True)[1] % _INNER_FOLDS
        columns, lookups, seen = [], [], []
        for column in _promising(binned, bins, target.codes):
            own, n_bins = bins[column], binned[column].n_bins
            if binned[column].coding.is_categorical and n_bins > 2:
                by_bin, by_row = _orders(own, n_bins, centred, inner_folds)
            else:
                by_bin = np.arange(n_bins, dtype=float)[None]
                by_bin[:, n_bins - binned[column].has_missing :] = np.nan
                by_row = by_bin[:, own]
            if np.isnan(by_row).all():
                by_row = np.zeros_like(by_row)  # scikit-learn cannot bin a column of no values.
            columns += [column] * len(by_bin)
            lookups.append(np.pad(by_bin, ((0, 0), (0, MAX_BINS - n_bins))))
            seen.append(by_row)
        return cls(np.array(columns), np.vstack(lookups)), np.vstack(seen).T

    def of(self, bins: np.ndarray) -> np.ndarray:
        """Return rows x features, given columns x rows of bins."""
        return np.take_along_axis(self.lookups, bins[self.columns], axis=1).T


def _promising(binned: list[Binned], bins: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return all columns or, of a wide table, those most clearly related to the classes."""
    if len(binned) <= MOST_COLUMNS:
        return np.arange(len(binned))
    sizes = np.array([column.n_bins for column in binned])
    is_categorical = np.array([column.coding.is_categorical for column in binned])
    n_levels = np.where(is_categorical, sizes, np.minimum(sizes, _SCREENING_LEVELS))
    levels = bins * n_levels[:, None].astype(np.int32) // sizes[:, None].astype(np.int32)
    rows = Rows.stack(len(classes), [], list(levels), n_levels.tolist())
    crosstab = LevelCounts.of(rows, classes, int(classes.max()) + 1)
    return np.sort(np.lexsort((-crosstab.information, crosstab.p_values()))[:MOST_COLUMNS])


def _orders(
    codes: np.ndarray, n_values: int, centred: np.ndarray, inner_folds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Place a category's values by their mean response, along its few main directions.

    Return directions x values, and directions x rows. Among many values, an order that was learned
    from a row's own response would seem to predict it. So those rows see an order learned from the
    other inner folds, as in target encoding.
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
        ranks = by_value.argsort(axis=1, kind="stable").argsort(axis=1).astype(float)
        return ranks, ranks[:, codes]
    others = whole - by_fold
    means = others[..., 1:] / (others[..., :1] + _PSEUDO_ROWS)
    by_row = np.einsum("fvc,dc->dfv", means, directions)[:, inner_folds, codes]
    # Whole steps are quick for scikit-learn to bin, and hide differences in rounding.
    steps = 64 / (np.abs(by_value).max(axis=1, keepdims=True) + 1e-12)
    return (by_value * steps).round(), (by_row * steps).round()

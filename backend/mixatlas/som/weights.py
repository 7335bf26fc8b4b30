"""How much each column counts. Squared weights average 1, and none is zero."""

import numpy as np

from mixatlas.data.level_counts import LevelCounts
from mixatlas.data.sample import Sample
from mixatlas.data.tally import Rows
from mixatlas.som.scaling import skew

# Relating every pair of columns takes rows x columns², which these two limit.
_MOST_PAIRED_COLUMNS = 128
_PAIRED_ROWS = 4000


def structure_weights(sample: Sample) -> np.ndarray:
    """Weigh columns without a class.

    A column counts for more if others are related to it, since it then says something about the
    row as a whole; and if it is skewed, since its tail sets a minority apart. Columns that repeat
    one another share one weight.
    """
    squares = (1 + np.minimum([abs(skew(column)) for column in sample.columns], 2)) ** 0.5
    if len(squares) <= _MOST_PAIRED_COLUMNS:
        correlation, explained = _associations(sample)
        repeated = explained**4
        related = (correlation * (1 - repeated)).sum(axis=1)
        squares *= np.sqrt(0.1 + related / (related.mean() + 1e-9))
        squares /= (1 + repeated.sum(axis=1)) ** 1.5
    return np.sqrt(squares / squares.mean())


def _associations(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return each two columns' correlation, and the share of the first that the second explains.

    Both come from mutual information, so they hold for any kind of column. Diagonals are zero.
    """
    levels = sample.levels[:_PAIRED_ROWS]
    information = np.array([_beyond_chance(levels, codes) for codes in levels.codes.T])
    information = np.maximum(information + information.T, 0) / 2
    own = information.diagonal()[:, None] + 1e-9
    np.fill_diagonal(information, 0)
    return np.sqrt(-np.expm1(-2 * information)), np.minimum(information / own, 1)


def _beyond_chance(levels: Rows, groups: np.ndarray) -> np.ndarray:
    """Return each column's mutual information with the groups, less that with shuffled groups.

    The sample is in random order, so a shift is a shuffle. The textbook correction for chance
    falls short on columns with many rare values.
    """
    n_groups = int(groups.max()) + 1
    shifted = LevelCounts.of(levels, np.roll(groups, 1), n_groups)
    return LevelCounts.of(levels, groups, n_groups).information - shifted.information

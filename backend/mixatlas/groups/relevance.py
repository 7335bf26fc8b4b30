"""How much each column can say about groups, before any are known.

Groups show in two ways: they make columns go together, and they give a column several peaks. A
column that shows neither is noise, however much it varies.
"""

import numpy as np
from scipy.special import chdtri

from mixatlas._core.compute import row_blocks
from mixatlas._core.peaks import peakedness
from mixatlas.data.tally import Rows
from mixatlas.groups.embedding import Embedding

# The tests' significance level is this number divided by the rows: 1% at 3,000 rows. It is lenient
# on a short table, which has too few rows to prove that a column matters.
_DOUBTED_ROWS = 30
_CERTAIN = 0.001  # The chance that a table of pure noise seems to have a related column.
# These two keep the time and the memory linear in the columns.
_MOST_PARTNERS = 512
_BLOCK_COORDINATES = 1024


def relevance(rows: Rows, embedding: Embedding) -> np.ndarray:
    """Return for each column a figure from 0, for noise, to 1. If all are noise, all get 1."""
    peaked = np.pad(peakedness(rows.numbers), (0, rows.codes.shape[1]))
    figures = np.maximum(_related(embedding.points(rows), embedding), peaked)
    return figures if figures.any() else figures + 1


def _related(points: np.ndarray, embedding: Embedding) -> np.ndarray:
    """Return how much of each column the others account for, or 0 if that is not significant.

    A column passes if it goes clearly with one other, or slightly with many. In a wide table it
    is held against an even draw of the coordinates, which keeps the time linear.
    """
    n_rows, n_coordinates = points.shape
    owners = np.repeat(np.arange(len(embedding.widths)), embedding.widths)
    variances = np.square(points).mean(axis=0) + 1e-12
    standard = points / np.sqrt(variances)
    partners = np.unique(np.linspace(0, n_coordinates - 1, _MOST_PARTNERS).astype(int))
    others = standard[:, partners]

    shared, largest, total, n_tests = np.zeros((4, n_coordinates))
    for block in row_blocks(n_coordinates, _BLOCK_COORDINATES):
        apart = owners[block, None] != owners[partners]
        own = standard[:, block].T
        squares = np.square(own @ others / n_rows) * apart
        # Rare values and shared gaps make chance correlations larger than 1 / rows.
        chance = np.maximum(np.square(own) @ np.square(others) / n_rows, 1) / n_rows
        excess = squares - chance * apart
        shared[block] = np.maximum(excess.sum(axis=1), excess.max(axis=1))
        surprises = squares / chance
        largest[block], total[block] = surprises.max(axis=1), surprises.sum(axis=1)
        n_tests[block] = apart.sum(axis=1)

    freedom = np.maximum(embedding.by_column(n_tests), 1)

    def passes(level: float) -> np.ndarray:
        with_one = embedding.by_column(largest > chdtri(1, level / freedom)[owners]) > 0
        return with_one | (embedding.by_column(total) > chdtri(freedom, level))

    # Require one clearly related column, or a false positive could decide every segment.
    if not passes(_CERTAIN / len(freedom)).any():
        return np.zeros(len(freedom))
    shared = embedding.by_column(shared.clip(0) * variances) / embedding.by_column(variances)
    return passes(min(_DOUBTED_ROWS / n_rows, 0.5)) * shared / (1 + shared)

"""An expert scores subsets of columns. To *toggle* a column is to add it, or else to drop it."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from mixatlas._core.compute import kernel, row_blocks
from mixatlas.selection.expert_sample import ExpertSample

# Rows of an array of criteria: the paper's four, and the mean probability of the true class.
CORRECTNESS, ACCURACY, SEPARATION, CONFIDENCE, TRUE_SHARE = range(5)
_VOTES_PER_BLOCK = 2_000_000  # Bounds the memory where there are many classes.


class Expert(ABC):
    """Scores subsets of a sample's columns. Higher is better.

    With ``smooth``, a score that moves in whole rows gives way to one that moves gradually, which
    a search overfits far less.
    """

    label: ClassVar[str]

    def __init__(self, sample: ExpertSample, smooth: bool = False) -> None:
        self.sample = sample
        self.smooth = smooth

    @abstractmethod
    def toggled(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        """Score ``subset`` with each of ``columns`` in turn added, or dropped if it is there."""

    def score(self, subset: list[int]) -> float:
        return float(self.toggled(*as_toggle(subset))[0])


class Wrapper(Expert):
    """An expert that cross-validates a classifier."""

    smooth_criterion: ClassVar[int] = ACCURACY

    @abstractmethod
    def votes(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        """Return ``float32`` rows by classes by columns, in proportion to class probabilities."""

    def criteria(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        """Return criteria by columns."""
        sample = self.sample
        size = _VOTES_PER_BLOCK // (sample.n_rows * sample.n_classes) + 1
        blocks = (self.votes(subset, columns[block]) for block in row_blocks(len(columns), size))
        return np.hstack([criteria_of(votes, sample.classes, sample.weights) for votes in blocks])

    def toggled(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        criteria = self.criteria(subset, columns)
        if self.smooth:
            return criteria[self.smooth_criterion]
        # The share of rows classified correctly often ties, so the accuracy criterion breaks ties.
        return criteria[CORRECTNESS] + 1e-5 * criteria[ACCURACY]


def as_toggle(subset: list[int]) -> tuple[list[int], np.ndarray]:
    """Return the arguments that ask an expert about ``subset`` itself: its last column, added."""
    return subset[:-1], np.array(subset[-1:])


def true_shares(votes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return rows by columns: the share of the votes that each row's own class gets."""
    return votes[np.arange(len(votes)), classes] / votes.sum(axis=1)


def signs_of(subset: list[int], columns: np.ndarray) -> np.ndarray:
    """Return 1 for a column that a toggle adds, and -1 for one that it drops."""
    signs = np.ones(max([columns.max(), *subset]) + 1, np.float32)
    signs[subset] = -1
    return signs[columns]


def criteria_of(votes: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return criteria by columns, as weighted means over rows."""
    totals = np.zeros((5, votes.shape[2]))
    _add_criteria(votes, classes, weights, np.empty(totals.shape, np.float32), totals)
    return totals


@kernel
def _add_criteria(
    votes: np.ndarray, classes: np.ndarray, weights: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    n_rows, n_classes, n_columns = votes.shape
    # The Brier score of giving every class the same probability.
    even_guess = 1 - 1 / max(n_classes, 2)
    total, squares, top, n_top = work[0], work[1], work[2], work[3]
    for row in range(n_rows):
        for b in range(n_columns):
            total[b] = squares[b] = top[b] = n_top[b] = 0
        for c in range(n_classes):
            for b in range(n_columns):
                vote = votes[row, c, b]
                total[b] += vote
                squares[b] += vote * vote
                top[b] = vote if vote > top[b] else top[b]
        for c in range(n_classes):
            for b in range(n_columns):
                n_top[b] += np.float32(votes[row, c, b] == top[b])
        weight, true = weights[row], votes[row, classes[row]]
        for b in range(n_columns):
            scale = 1 / max(total[b], 1e-30)
            length = 1 + squares[b] * scale * scale
            out[CORRECTNESS, b] += weight * (true[b] == top[b]) / n_top[b]
            out[ACCURACY, b] += weight * (1 - (length - 2 * true[b] * scale) / even_guess)
            out[SEPARATION, b] += weight * (1 - (length - 2 * top[b] * scale) / even_guess)
            out[CONFIDENCE, b] += weight * top[b] * scale
            out[TRUE_SHARE, b] += weight * true[b] * scale

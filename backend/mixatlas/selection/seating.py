"""From preferences to the chosen columns, under stable voting."""

import numpy as np

from mixatlas.selection.association import similarities
from mixatlas.selection.ballot import Task
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.report import Standing
from mixatlas.selection.sample import Sample
from mixatlas.selection.screening import informative

COPY_SIMILARITY = 0.98
TWO_SIGMA = 2.0
SOME_CORRELATION = 0.15
_CONSIDERED_PER_SEAT = 5
_MAX_ROWS = 1_000


def seat(
    task: Task, preferences: np.ndarray, size: int, paired: list[int]
) -> tuple[list[int], dict[int, Standing]]:
    """Elect ``size`` columns, add informative ones while there is room, and drop copies and noise.

    Return the chosen columns, and those whose fate the order of preference does not explain.
    """
    clear = informative(task.evidence)
    pinned = np.arange(len(preferences)) < task.n_pinned
    ranked = np.lexsort((-preferences, ~pinned))
    ranked = ranked[(clear | (preferences > 0))[ranked]][: _CONSIDERED_PER_SEAT * task.max_features]
    sample = task.sample.take_columns(ranked)
    copies = _copies(sample)

    seated: list[int] = []
    standings: dict[int, Standing] = {}
    for position, column in enumerate(ranked):
        if len(seated) == task.max_features or not (len(seated) < size or clear[column]):
            continue
        if copies[position, seated].any() and not pinned[column]:
            standings[position] = "copy"
            continue
        if len(seated) >= size:
            standings[position] = "informative"
        seated.append(position)

    # A short table can give no more than a hint; a long one has no such excuse.
    hinted = task.evidence >= max(TWO_SIGMA, SOME_CORRELATION * np.sqrt(sample.n_rows))
    doubtful = ~(clear | hinted | pinned)[ranked] & ~np.isin(ranked, paired)
    knn = NearestNeighbours(sample.at_most(_MAX_ROWS, task.rng), smooth=True)
    while len(seated) > 1 and doubtful[seated].any():
        suspects = np.array(seated)[doubtful[seated]]
        help_given = _help_given(knn, seated, suspects)
        if help_given.min() >= TWO_SIGMA:
            break
        weakest = int(suspects[help_given.argmin()])
        seated.remove(weakest)
        standings[weakest] = "noise"
    return ranked[seated].tolist(), {int(ranked[p]): why for p, why in standings.items()}


def _copies(sample: Sample) -> np.ndarray:
    """Mark pairs of columns that say the same: numbers in step, or values renamed one for one."""
    numeric = ~sample.categorical
    n_values = np.array([len(np.unique(values)) for values in sample.values])
    comparable = np.outer(numeric, numeric) | (n_values[:, None] == n_values)
    return comparable & (similarities(sample, list(range(sample.n_columns))) >= COPY_SIMILARITY)


def _help_given(knn: NearestNeighbours, subset: list[int], columns: np.ndarray) -> np.ndarray:
    """Return a z-score of what the true class loses of the votes when each column is dropped."""
    whole = knn.votes(subset[:-1], np.array(subset[-1:]))
    votes = np.concatenate([whole, knn.votes(subset, columns)], axis=2)
    shares = votes[np.arange(len(votes)), knn.sample.classes] / votes.sum(axis=1)
    losses = (shares[:, :1] - shares[:, 1:]) * knn.sample.weights[:, None]
    return losses.sum(axis=0) / (np.linalg.norm(losses, axis=0) + 1e-9)

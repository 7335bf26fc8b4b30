"""From preferences to the chosen columns, under stable voting."""

import numpy as np

from mixatlas.selection.association import similarities
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import as_toggle, true_shares
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.needs import needed_columns
from mixatlas.selection.report import Standing
from mixatlas.selection.screening import informative
from mixatlas.selection.task import Task

COPY_SIMILARITY = 0.98  # Below 1, so that a rounded copy counts too.
TWO_SIGMA = 2.0  # A z-score that noise reaches about once in forty times.
# The weakest correlation that counts. A correlation r has a z-score of about r * sqrt(rows).
SOME_CORRELATION = 0.15
_CONSIDERED_PER_PLACE = 5  # Every pair of those considered is tested for being copies.
_MAX_ROWS = 1_000  # KNN's time grows with the square of the rows.


def elect(
    task: Task, preferences: np.ndarray, size: int, paired: list[int]
) -> tuple[list[int], dict[int, Standing]]:
    """Elect ``size`` columns, add informative ones while there is room, and drop copies and noise.

    Any room that is then left goes to the columns that a boosted model needs. ``paired`` columns
    matter in pairs, so they are not taken for noise. Return the chosen columns, and those whose
    fate the order of preference does not explain.
    """
    clear = informative(task.evidence)
    pinned = np.arange(len(preferences)) < task.n_pinned
    ranked = np.lexsort((-preferences, ~pinned))
    eligible = clear | (preferences > 0)
    ranked = ranked[eligible[ranked]][: _CONSIDERED_PER_PLACE * task.max_features]
    sample = task.sample.take_columns(ranked)
    copies = _copies(sample)

    chosen: list[int] = []
    standings: dict[int, Standing] = {}
    for position, column in enumerate(ranked):
        if len(chosen) == task.max_features or not (len(chosen) < size or clear[column]):
            continue
        if copies[position, chosen].any() and not pinned[column]:
            standings[position] = "copy"
            continue
        if len(chosen) >= size:
            standings[position] = "informative"
        chosen.append(position)

    # A real effect's z-score grows with the root of the rows, so a long table must show more.
    plausible = task.evidence >= max(TWO_SIGMA, SOME_CORRELATION * np.sqrt(sample.n_rows))
    doubtful = ~(clear | plausible | pinned)[ranked] & ~np.isin(ranked, paired)
    useful = _without_noise(sample.at_most(_MAX_ROWS, task.rng), chosen, doubtful)
    standings |= {position: "noise" for position in chosen if position not in useful}
    elected = ranked[useful].tolist()
    exceptions = {int(ranked[position]): why for position, why in standings.items()}
    needed = _needed(task, elected, [c for c, why in exceptions.items() if why == "copy"])
    return elected + needed, exceptions | dict.fromkeys(needed, "needed")


def _needed(task: Task, elected: list[int], copies: list[int]) -> list[int]:
    """Return the further columns that a model needs, most needed first, as far as there is room."""
    chosen = list(elected)
    if room := task.max_features - len(chosen):
        for column in needed_columns(task.sample, elected, copies, room, task.rng):
            if not _copies(task.sample.take_columns([column, *chosen]))[0, 1:].any():
                chosen.append(column)
    return chosen[len(elected) : task.max_features]


def _without_noise(sample: ExpertSample, subset: list[int], doubtful: np.ndarray) -> list[int]:
    """Drop the doubtful column that helps KNN least, until all that are left clearly help."""
    knn, subset = NearestNeighbours(sample, smooth=True), list(subset)
    while len(subset) > 1 and doubtful[subset].any():
        suspects = np.array(subset)[doubtful[subset]]
        help_given = _help_given(knn, subset, suspects)
        if help_given.min() >= TWO_SIGMA:
            break
        subset.remove(suspects[help_given.argmin()])
    return subset


def _copies(sample: ExpertSample) -> np.ndarray:
    """Mark pairs of columns that say the same: numbers in step, or values renamed one for one."""
    numeric = ~sample.categorical
    n_values = np.array([len(np.unique(values)) for values in sample.values])
    comparable = np.outer(numeric, numeric) | (n_values[:, None] == n_values)
    return comparable & (similarities(sample, list(range(sample.n_columns))) >= COPY_SIMILARITY)


def _help_given(knn: NearestNeighbours, subset: list[int], columns: np.ndarray) -> np.ndarray:
    """Return a z-score of what the true class loses of the votes when each column is dropped."""
    votes = np.concatenate([knn.votes(*as_toggle(subset)), knn.votes(subset, columns)], axis=2)
    shares = true_shares(votes, knn.sample.classes)
    losses = (shares[:, :1] - shares[:, 1:]) * knn.sample.weights[:, None]
    return losses.sum(axis=0) / (np.linalg.norm(losses, axis=0) + 1e-9)

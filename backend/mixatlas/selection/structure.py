"""Choose columns without a target: those that stand for many others, and repeat none."""

import numpy as np

from mixatlas.selection.association import similarities
from mixatlas.selection.task import Outcome, Task

# Every column explains itself, noise too, so that counts for little: enough to beat a repeat.
OWN_WORTH = 0.3
_MAX_ROWS = 2_000
_MAX_REFERENCES = 500


def choose(task: Task) -> Outcome:
    """Greedily cover the table: each column is worth what it newly explains of the others.

    In a wide table, only a random draw of the columns, the references, has to be explained.
    """
    sample = task.sample.at_most(_MAX_ROWS, task.rng)
    n_columns = sample.n_columns
    references = np.sort(task.rng.permutation(n_columns)[:_MAX_REFERENCES])
    explained = similarities(sample, references).T ** 2
    explained[references, np.arange(len(references))] = 0

    chosen: list[int] = []
    preferences = {}
    covered = np.zeros(len(references), explained.dtype)
    while len(chosen) < task.max_features:
        gains = np.maximum(explained - covered, 0).sum(axis=1)
        gains[references] += OWN_WORTH * (1 - covered)
        gains[chosen] = -1
        column = len(chosen) if len(chosen) < task.n_pinned else int(gains.round(6).argmax())
        chosen.append(column)
        preferences[column] = float(gains[column]) / len(references)
        covered = np.maximum(covered, np.where(references == column, 1, explained[column]))
        task.progress(len(chosen) / task.max_features)
    return Outcome(chosen, n_columns, preferences=preferences)

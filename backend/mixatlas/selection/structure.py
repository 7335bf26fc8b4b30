"""Choose columns without a target: those that stand for many others, and no copies or noise."""

import numpy as np

from mixatlas._core.peaks import peakedness
from mixatlas.selection.association import similarities
from mixatlas.selection.task import Outcome, Task

_MAX_ROWS = 2_000  # Enough to measure a correlation to about 0.02.
_MAX_REFERENCES = 500  # Keeps the time linear in the columns.
_COPY = 0.95  # The share of a column that another must explain to make it needless.


def choose(task: Task) -> Outcome:
    """Greedily cover the table: each column is worth what it newly explains of the others.

    What is left to explain of the column itself counts as far as it is related to any other or
    has several peaks, so noise is worth nothing. In a wide table, only a random draw of the
    columns, the references, has to be explained.
    """
    sample = task.sample.at_most(_MAX_ROWS, task.rng)
    n_columns = sample.n_columns
    references = np.sort(task.rng.permutation(n_columns)[:_MAX_REFERENCES])
    explained = similarities(sample, references).T ** 2
    explained[references, np.arange(len(references))] = 0
    # Ignore squared similarities below the largest that chance would give among this many pairs.
    explained[explained < 2 * np.log(explained.size) / sample.n_rows] = 0
    own = np.maximum(explained.max(axis=1), peakedness(sample.values.T) * ~sample.categorical)
    if not own.any():
        own[:] = 1

    chosen: list[int] = []
    preferences = {}
    covered = np.zeros(n_columns, explained.dtype)
    while len(chosen) < task.max_features:
        gains = np.maximum(explained - covered[references], 0).sum(axis=1)
        gains = (gains + own * (1 - covered)) * (covered < _COPY)
        column = len(chosen) if len(chosen) < task.n_pinned else int(gains.round(6).argmax())
        if column >= task.n_pinned and gains[column] <= 0:
            break
        chosen.append(column)
        preferences[column] = float(gains[column]) / len(references)
        covered[references] = np.maximum(covered[references], explained[column])
        covered[column] = 1
        task.progress(len(chosen) / task.max_features)
    return Outcome(chosen, n_columns, preferences=preferences)

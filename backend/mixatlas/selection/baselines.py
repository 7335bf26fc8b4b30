"""The two selectors that the paper compares its consensus with."""

import numpy as np

from mixatlas.selection.experts.consistency import Consistency
from mixatlas.selection.experts.lda import LinearDiscriminant
from mixatlas.selection.paper import searchable
from mixatlas.selection.task import Outcome, Task

LVF_DRAWS = 1_000  # The Las Vegas filter has no stopping rule, so it gets a fixed number of draws.
STEPCLASS_IMPROVEMENT = 0.05  # The default of R's stepclass.


def lvf(task: Task) -> Outcome:
    """Liu and Setiono's Las Vegas Filter: the smallest random subset that stays consistent.

    Each draw tosses a coin for each column, and is cut to ``max_features``.
    Where no draw is as consistent as all columns, the most consistent wins.
    """
    sample = task.sample
    expert = Consistency(sample)
    enough = expert.score(list(range(sample.n_columns))) - 1e-9
    others = np.arange(task.n_pinned, sample.n_columns)
    best, best_score = task.pinned, -np.inf
    for draw in range(LVF_DRAWS):
        task.progress(draw / LVF_DRAWS)
        size = max(task.rng.binomial(len(others), 0.5), int(not task.n_pinned))
        size = min(size, task.max_features - task.n_pinned)
        if best_score >= enough and task.n_pinned + size >= len(best):
            continue
        subset = [*task.pinned, *sorted(task.rng.choice(others, size, replace=False).tolist())]
        score = min(expert.score(subset), enough)
        if (score, -len(subset)) > (best_score, -len(best)):
            best, best_score = subset, score
    return Outcome(best, sample.n_columns)


def stepclass(task: Task) -> Outcome:
    """Add or drop one column at a time while LDA's correctness rises by five points a step."""
    sample = searchable(task)
    expert = LinearDiscriminant(sample)
    subset = task.pinned
    score = expert.score(subset) if subset else -np.inf
    while True:
        free = np.arange(task.n_pinned, sample.n_columns)
        inside = np.isin(free, subset)
        allowed = free[np.where(inside, len(subset) > 1, len(subset) < task.max_features)]
        scores = expert.toggled(subset, allowed) if len(allowed) else np.array([-np.inf])
        if scores.max() < score + STEPCLASS_IMPROVEMENT:
            return Outcome(subset, sample.n_columns)
        column, score = int(allowed[scores.argmax()]), scores.max()
        subset = [c for c in subset if c != column] if column in subset else [*subset, column]

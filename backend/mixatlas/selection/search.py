"""Sequential floating selection (Pudil, Novovičová and Kittler), from several starts."""

from collections.abc import Iterable

import numpy as np

from mixatlas.selection.experts import Expert

_DECIMALS = 9  # Scores that differ by rounding alone tie, and a tie goes to the earlier column.


def floating_search(
    expert: Expert, start: list[int], n_pinned: int, max_size: int, patience: int
) -> tuple[float, list[int]]:
    """Return the best score met and its subset; of equals, the smallest.

    Add the best column, then drop columns while that beats the best known subset of that size.
    The first ``n_pinned`` of ``start`` stay. The search ends at ``max_size``, or ``patience``
    columns past the best subset.
    """
    columns = np.arange(expert.sample.n_columns)
    max_size = min(max_size, len(columns))
    subset = list(start)
    best = {len(subset): (round(expert.score(subset), _DECIMALS), subset)} if subset else {}
    while True:
        leader = max(sorted(best), key=lambda size: best[size][0], default=0)
        growing = len(subset) < min(max_size, leader + patience)
        free = np.array(subset[n_pinned:], int)
        outside = np.delete(columns, subset) if growing else columns[:0]
        toggles = np.concatenate([free, outside])
        if not len(toggles):
            return best[leader]
        scores = expert.toggled(subset, toggles).round(_DECIMALS)
        drops, adds = scores[: len(free)], scores[len(free) :]
        if len(subset) > 1 and len(free) and drops.max() > best.get(len(subset) - 1, (-np.inf,))[0]:
            score, subset = drops.max(), [c for c in subset if c != free[drops.argmax()]]
        elif growing:
            score, subset = adds.max(), [*subset, int(outside[adds.argmax()])]
        else:
            return best[leader]
        if score > best.get(len(subset), (-np.inf,))[0]:
            best[len(subset)] = (float(score), subset)


def best_of_starts(
    expert: Expert, starts: Iterable[list[int]], n_pinned: int, max_size: int, patience: int
) -> list[int]:
    found = [floating_search(expert, start, n_pinned, max_size, patience) for start in starts]
    return max(found, key=lambda result: (result[0], -len(result[1])))[1]


def random_start(
    n_columns: int, n_pinned: int, max_size: int, rng: np.random.Generator
) -> list[int]:
    """Return the pinned columns, which come first in a sample, and up to three others."""
    others = rng.permutation(np.arange(n_pinned, n_columns))[: min(3, max_size - n_pinned)]
    return [*range(n_pinned), *others.tolist()]

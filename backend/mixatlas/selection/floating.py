"""Sequential floating selection (Pudil, Novovičová and Kittler), from several starts."""

from collections.abc import Collection, Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from mixatlas.selection.experts import Expert

MIN_GAIN = 1e-4  # A larger subset must beat a smaller by this much, which no tie-break does.
_DECIMALS = 9  # Scores that differ by rounding alone tie, and a tie goes to the earlier column.
# A hasty search tries this many of the columns that did best when last tried, and as many again of
# those that have waited longest. Of 100 columns, each is then tried at least every fourth step.
_TRIED_AGAIN = 20


class ScoredSubset(NamedTuple):
    """A subset of columns, by position, and an expert's score of it."""

    score: float
    subset: list[int]


def floating_search(
    expert: Expert,
    start: list[int],
    n_pinned: int,
    max_size: int,
    patience: int,
    *,
    hasty: bool = False,
) -> ScoredSubset:
    """Return the best score met and its subset, in order of entry; of equals, the smallest.

    Add the best column, then drop columns while that beats the best known subset of that size.
    The first ``n_pinned`` of ``start`` stay. The search ends at ``max_size``, or ``patience``
    columns past the best subset. If ``hasty``, a step among many columns tries only some of them.
    """
    columns = np.arange(expert.sample.n_columns)
    gains, tried_at = np.zeros(len(columns)), np.full(len(columns), -1)
    subset = list(start)
    score = round(expert.score(subset), _DECIMALS) if subset else -np.inf
    best = {len(subset): ScoredSubset(score, subset)}  # The best subset found of each size.
    for step in count():
        size, leader = len(subset), len(_leader(best.values()).subset)
        inside = np.array(subset[n_pinned:] if size > 1 else [], int)
        growing = size < min(max_size, leader + patience)
        outside = np.delete(columns, subset) if growing else inside[:0]
        if hasty and step >= 2:  # The first step may have no score to measure gains from.
            outside = _worth_trying(outside, gains, tried_at)
        toggles = np.concatenate([inside, outside])
        if not len(toggles):
            break
        scores = expert.toggled(subset, toggles).round(_DECIMALS)
        drops, adds = scores[: len(inside)], scores[len(inside) :]
        gains[outside], tried_at[outside] = adds - score, step
        to_beat = best[size - 1].score if size - 1 in best else score
        if len(drops) and drops.max() > to_beat:
            score, subset = drops.max(), [c for c in subset if c != inside[drops.argmax()]]
        elif len(adds):
            score, subset = adds.max(), [*subset, int(outside[adds.argmax()])]
        else:
            break
        if len(subset) not in best or score > best[len(subset)].score:
            best[len(subset)] = ScoredSubset(float(score), subset)
    return best[leader]


def _worth_trying(columns: np.ndarray, gains: np.ndarray, tried_at: np.ndarray) -> np.ndarray:
    """Return those of ``columns`` that a hasty search tries next, in their own order."""
    if len(columns) <= 2 * _TRIED_AGAIN:
        return columns
    best, others = np.split(columns[np.argsort(-gains[columns], kind="stable")], [_TRIED_AGAIN])
    waiting = others[np.argsort(tried_at[others], kind="stable")[:_TRIED_AGAIN]]
    return np.sort(np.concatenate([best, waiting]))


def forward_ranking(expert: Expert, start: list[int], size: int) -> list[int]:
    """Add the best column each time, whether or not the score rises."""
    subset, columns = list(start), np.arange(expert.sample.n_columns)
    while len(subset) < min(size, len(columns)):
        outside = np.delete(columns, subset)
        subset.append(int(outside[expert.toggled(subset, outside).argmax()]))
    return subset


def best_of_starts(
    expert: Expert, starts: Iterable[list[int]], n_pinned: int, max_size: int, patience: int
) -> list[int]:
    """Run :func:`floating_search` from each start, and return the best subset of all."""
    found = [floating_search(expert, start, n_pinned, max_size, patience) for start in starts]
    return _leader(found).subset


def random_start(
    n_columns: int, n_pinned: int, max_size: int, rng: np.random.Generator
) -> list[int]:
    """Return the pinned columns, which come first in a sample, and up to three others."""
    others = rng.permutation(np.arange(n_pinned, n_columns))[: min(3, max_size - n_pinned)]
    return [*range(n_pinned), *others.tolist()]


def _leader(found: Collection[ScoredSubset]) -> ScoredSubset:
    """Return the smallest of the subsets that score about as well as any."""
    enough = max(each.score for each in found) - MIN_GAIN
    good = (each for each in found if each.score >= enough)
    return min(good, key=lambda each: (len(each.subset), -each.score))

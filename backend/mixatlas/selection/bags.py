"""The experts' searches on part of the rows, a *bag*, each judged on the rest."""

from dataclasses import dataclass, replace

import numpy as np

from mixatlas.data.holdout import deal_folds
from mixatlas.selection.association import MAX_LEVELS
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts import expert_named
from mixatlas.selection.experts.base import Wrapper, as_toggle
from mixatlas.selection.experts.distance import Distance
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.floating import floating_search, forward_ranking, random_start
from mixatlas.selection.screening import evidence_of
from mixatlas.selection.task import Task

PATIENCE = 3  # A search goes on this many columns past its best subset, to get over a plateau.
# The columns that a bag offers. Search time grows with them, and this is five for each of the 20
# that are chosen by default.
SHORTLIST = 100
_SHORT_TABLE = 300  # Below this many rows, a single split into folds gives a noisy vote.
# The least and most rows to search; more classes get more. KNN's time is quadratic in them.
_SEARCH_ROWS = (512, 768)
_SEARCH_ROWS_PER_CLASS = 32
# The distance filter holds a vector for each number and each value that it screens.
_MAX_SCREENED = 640
_MAX_LEVELS_SCREENED = 3_000


@dataclass(frozen=True)
class Bag:
    """The rows to leave out of a search, and where it starts."""

    held_out: np.ndarray
    """A mask of the task's rows."""
    random_start: bool
    pair: tuple[int, ...]
    """Two columns that matter only together, to start from; or none."""
    rng: np.random.Generator


@dataclass(frozen=True)
class BagResult:
    """One expert's subset from one bag, and how it did on the rows left out."""

    subset: list[int]
    rows: np.ndarray
    votes: np.ndarray
    """Smooth neighbours' votes: those rows by classes by 1."""


def draw_bags(
    sample: ExpertSample, pairs: list[tuple[int, int]], rng: np.random.Generator
) -> list[Bag]:
    """Leave out each fold in turn. A short table is cheap and noisy, so it gets more bags."""
    n_folds, n_rounds = (5, 2) if sample.n_rows < _SHORT_TABLE else (4, 1)
    deals = [deal_folds(sample.classes, sample.groups, n_folds, rng) for _ in range(n_rounds)]
    masks = [folds == fold for folds in deals for fold in np.unique(folds)]
    return [
        Bag(
            held_out=mask,
            random_start=index % 2 == 1 and not pairs,
            pair=pairs[index % len(pairs)] if pairs else (),
            rng=rng.spawn(1)[0],
        )
        for index, mask in enumerate(masks)
    ]


def search_bag(task: Task, required: list[int], bag: Bag) -> list[BagResult]:
    """Let each expert search the bag's rows, and test its subset on the rows left out.

    The shortlist is also drawn up without those rows, or the test would be too easy.
    """
    sample = task.sample.take_rows(np.flatnonzero(~bag.held_out), bag.rng)
    columns = _shortlist(sample, required, shortlist_size(task))
    n_rows = int(np.clip(_SEARCH_ROWS_PER_CLASS * sample.n_classes, *_SEARCH_ROWS))
    sample = sample.take_columns(columns).at_most(n_rows, bag.rng)

    start = task.pinned
    if bag.pair:
        start = list(dict.fromkeys([*start, *map(columns.index, bag.pair)]))[: task.max_features]
    elif bag.random_start:
        start = random_start(len(columns), task.n_pinned, task.max_features, bag.rng)

    rows = np.flatnonzero(bag.held_out)
    # The bag and the other rows are KNN's two folds, so the other rows are classified by the bag's
    # rows alone.
    knn = NearestNeighbours(replace(task.sample, folds=bag.held_out.astype(np.int32)), smooth=True)
    trials = []
    for name in task.experts:
        expert = expert_named(name)(sample, smooth=True)
        limits = task.n_pinned, task.max_features, PATIENCE
        found = floating_search(expert, start, *limits, hasty=isinstance(expert, Wrapper)).subset
        # The vote favours columns that entered early, so put those of the random start last.
        if bag.random_start:
            found.sort(key=start[task.n_pinned :].__contains__)
        subset = [columns[position] for position in found]
        trials.append(BagResult(subset, rows, knn.votes(*as_toggle(subset), rows)))
    return trials


def shortlist_size(task: Task) -> int:
    """Return how many columns each bag offers to the experts."""
    return min(max(SHORTLIST, 2 * task.max_features), task.sample.n_columns)


def _shortlist(sample: ExpertSample, required: list[int], size: int) -> list[int]:
    """Return the required columns, then others by evidence.

    Two thirds are picked by the distance filter, which passes over repeats: by evidence alone,
    one family of similar columns could fill the list.
    """
    ranked = np.argsort(-evidence_of(sample).round(9), kind="stable")[: max(_MAX_SCREENED, size)]
    picked = ranked[:0]
    if size < sample.n_columns:
        levels = np.where(sample.categorical[ranked], sample.bins[ranked].max(axis=1) + 1, 1)
        screened = ranked[levels.clip(1, MAX_LEVELS).cumsum() <= _MAX_LEVELS_SCREENED]
        distance = Distance(sample.take_columns(screened))
        picked = screened[forward_ranking(distance, [], 2 * size // 3)]
    by_priority = list(dict.fromkeys([*required, *picked, *ranked]))
    others = set(by_priority[:size]).difference(required)
    return [*required, *(column for column in ranked.tolist() if column in others)]

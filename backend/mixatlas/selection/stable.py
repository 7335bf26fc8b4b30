"""The default vote: experts search subsamples, and count by how their choices hold up."""

from collections import Counter

import numpy as np

from mixatlas.compute import thread_map
from mixatlas.selection.ballot import Ballot, Outcome, Task
from mixatlas.selection.experts import expert_named
from mixatlas.selection.screening import informative
from mixatlas.selection.search import floating_search

N_BAGS = 3


def choose(task: Task) -> Outcome:
    sample = task.sample.take_columns(slice(max(100, task.max_features)))
    bags = [
        sample.take_rows(np.flatnonzero(sample.folds % N_BAGS != bag), task.rng).at_most(
            500, task.rng
        )
        for bag in range(N_BAGS)
    ]

    def search(name: str) -> dict[int, float]:
        counts: Counter[int] = Counter()
        for bag in bags:
            expert = expert_named(name)(bag)
            counts.update(
                floating_search(expert, task.pinned, task.n_pinned, task.max_features, 2)[1]
            )
        return {column: count / N_BAGS for column, count in counts.most_common()}

    shares = thread_map(search, task.experts)
    pool = {*np.flatnonzero(informative(task.evidence)[: sample.n_columns]).tolist()}.union(*shares)
    preferences = {c: sum(share.get(c, 0) for share in shares) / len(shares) for c in pool}
    ranked = sorted(pool, key=lambda c: (c >= task.n_pinned, -preferences[c], c))
    clear = informative(task.evidence)
    chosen = [c for c in ranked if clear[c] or preferences[c] >= 0.5] or ranked
    chosen = chosen[: task.max_features]
    ballots = []
    for name, share in zip(task.experts, shares, strict=True):
        subset = list(share)[: round(sum(share.values()))]
        ers = len({*subset} & {*chosen}) / len(subset)
        ballots.append(Ballot(name, subset, share, 1 / len(shares), ers))
    return Outcome(chosen, sample.n_columns, ballots, preferences)

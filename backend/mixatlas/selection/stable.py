"""The default vote: experts search subsamples, and count by how their choices hold up."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from mixatlas._core.compute import thread_map
from mixatlas.selection.bags import BagResult, draw_bags, search_bag, shortlist_size
from mixatlas.selection.election import elect
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import CORRECTNESS, TRUE_SHARE, criteria_of, true_shares
from mixatlas.selection.interactions import interacting_pairs
from mixatlas.selection.screening import informative
from mixatlas.selection.task import Ballot, Outcome, Task

LAST_PLACE = 0.5  # The vote of the last column to enter a subset, as a share of the first column's.
# Every trial is judged by KNN on these rows, in time that grows with their square.
_MAX_ROWS = 2_500


def choose(task: Task) -> Outcome:
    """Let every expert search every bag, weigh the experts, and elect columns by preference."""
    task = replace(task, sample=task.sample.at_most(_MAX_ROWS, task.rng))
    alone = informative(task.evidence)
    pairs = interacting_pairs(task.sample, alone)
    paired = [column for pair in pairs for column in pair]
    bags = draw_bags(task.sample, [pair for pair in pairs if not alone[[*pair]].any()], task.rng)

    search = partial(search_bag, task, list(dict.fromkeys([*task.pinned, *paired])))
    by_bag = thread_map(search, bags, task.progress)
    by_expert = list(zip(*by_bag, strict=True))
    weights = expert_weights(task.sample, by_expert)

    preferences, size = np.zeros(task.sample.n_columns), 0.0
    for weight, trials in zip(weights / len(bags), by_expert, strict=True):
        for trial in trials:
            preferences[trial.subset] += weight * np.linspace(1, LAST_PLACE, len(trial.subset))
            size += weight * len(trial.subset)
    chosen, exceptions = elect(task, preferences.round(9), round(size), paired)

    ballots = [
        _ballot(task.sample, name, trials, weight, chosen)
        for name, trials, weight in zip(task.experts, by_expert, weights, strict=True)
    ]
    pool = {int(column): float(preferences[column]) for column in np.flatnonzero(preferences)}
    return Outcome(chosen, shortlist_size(task), ballots, pool, exceptions=exceptions)


def expert_weights(sample: ExpertSample, by_expert: list[tuple[BagResult, ...]]) -> np.ndarray:
    """Cut an expert's weight by a factor of e for each standard error that it trails the best.

    Its score is the share that the true class gets of the votes for held-out rows. On a short
    table the error is large and many experts count; on a long one, the best prevails.
    """
    shares, times = np.zeros((2, len(by_expert), sample.n_rows))
    for expert, trials in enumerate(by_expert):
        for trial in trials:
            own = true_shares(trial.votes, sample.classes[trial.rows])
            shares[expert, trial.rows] += own[:, 0]
            times[expert, trial.rows] += 1
    shares /= times
    scores = shares @ sample.weights
    error = np.linalg.norm((shares - scores[:, None]) * sample.weights, axis=1).mean()
    weights = np.exp((scores - scores.max()) / (error + 1e-4))
    return weights / weights.sum()


def _ballot(
    sample: ExpertSample, name: str, trials: tuple[BagResult, ...], weight: float, chosen: list[int]
) -> Ballot:
    counts = Counter(column for trial in trials for column in trial.subset)
    usual = [column for column, _ in counts.most_common(round(counts.total() / len(trials)))]
    rows = np.concatenate([trial.rows for trial in trials])
    votes = np.concatenate([trial.votes for trial in trials])
    weights = sample.weights[rows] / sample.weights[rows].sum()
    criteria = criteria_of(votes, sample.classes[rows], weights)[:, 0]
    return Ballot(
        expert=name,
        subset=usual,
        shares={column: count / len(trials) for column, count in counts.items()},
        weight=weight,
        ers=len({*usual} & {*chosen}) / len(usual),
        held_out_accuracy=criteria[CORRECTNESS],
        held_out_probability=criteria[TRUE_SHARE],
    )

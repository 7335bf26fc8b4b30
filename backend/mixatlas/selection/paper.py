"""The consensus of Fangseu Badjio and Poulet, as published."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from mixatlas._core.compute import thread_map
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts import expert_named
from mixatlas.selection.floating import best_of_starts, random_start
from mixatlas.selection.task import Ballot, Outcome, Task

N_RANDOM_STARTS = 2  # Searches from a random subset, besides the one from the empty set.
# More than the default vote's, since a count of right answers often stays level for some steps.
PATIENCE = 5
# A step of KNN compares rows x rows x columns, which these two limit.
_MAX_ROWS = 1_000
_PAIRS_PER_STEP = 200_000_000


def choose(task: Task) -> Outcome:
    """Let each expert search once, on all the rows, and pool their subsets."""
    sample = searchable(task)
    bounds = (task.n_pinned, task.max_features)
    starts = [random_start(sample.n_columns, *bounds, task.rng) for _ in range(N_RANDOM_STARTS)]

    def search(name: str) -> list[int]:
        return best_of_starts(expert_named(name)(sample), [task.pinned, *starts], *bounds, PATIENCE)

    subsets = dict(zip(task.experts, thread_map(search, task.experts, task.progress), strict=True))
    outcome = vote(subsets, task.sample.n_columns, task.max_features, task.n_pinned)
    return replace(outcome, n_searched=sample.n_columns)


def searchable(task: Task) -> ExpertSample:
    """Return as much of the sample as KNN, which is quadratic in rows, can search."""
    n_rows = min(task.sample.n_rows, _MAX_ROWS)
    n_columns = max(_PAIRS_PER_STEP // n_rows**2, task.max_features)
    return task.sample.take_columns(slice(n_columns)).at_most(n_rows, task.rng)


def vote(
    subsets: dict[str, list[int]], n_columns: int, max_features: int, n_pinned: int = 0
) -> Outcome:
    """Rank the pooled columns by preference, and settle a tie at the cut by ERS."""
    # Preferences stay whole numbers, n_columns times too large, so that ties are exact.
    points: Counter[int] = Counter()
    for subset in subsets.values():
        points.update(dict.fromkeys(subset, len(subset)))
    pool = sorted(points, key=lambda column: (column >= n_pinned, -points[column], column))

    consensus, conflicts = pool[:max_features], []
    if len(pool) > max_features and points[pool[max_features]] == points[consensus[-1]]:
        conflicts = [c for c in pool[n_pinned:] if points[c] == points[consensus[-1]]]
        consensus = [column for column in consensus if column not in conflicts]
    ers = {
        name: Fraction(len({*subset} & {*consensus}), len(subset))
        for name, subset in subsets.items()
    }
    conflicts.sort(key=lambda c: -sum(ers[name] for name in subsets if c in subsets[name]))

    total = sum(map(len, subsets.values()))
    ballots = [
        Ballot(name, subset, dict.fromkeys(subset, 1.0), len(subset) / total, float(ers[name]))
        for name, subset in subsets.items()
    ]
    preferences = {column: points[column] / n_columns for column in pool}
    chosen = [*consensus, *conflicts][:max_features]
    return Outcome(chosen, n_columns, ballots, preferences, conflicts)

"""Turn the outcome of a vote into the report that users read."""

from collections import Counter

import numpy as np

from mixatlas._core.compute import thread_map
from mixatlas.selection.association import similarities
from mixatlas.selection.eligible import Candidates
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts import expert_named
from mixatlas.selection.experts.base import CORRECTNESS, TRUE_SHARE, Wrapper, as_toggle
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.report import (
    Criteria,
    CurvePoint,
    ExpertReport,
    Method,
    PoolColumn,
    SelectionReport,
    Standing,
    Substitute,
)
from mixatlas.selection.task import Ballot, Outcome

# These two keep the report readable, whatever the table's width.
N_RUNNERS_UP = 30
N_SUBSTITUTES = 3
MIN_SIMILARITY = 0.7  # At this similarity, two columns share half of their variance.
_MAX_ROWS = 1_000  # The curve takes time in the square of the rows.

_HOW: dict[Method, str] = {
    "stable": "by the experts' vote, each weighted by how its choices did on held-out rows",
    "paper": "by the experts' vote, counted as published",
    "lvf": "by the Las Vegas Filter",
    "stepclass": "by stepwise LDA",
    "structure": "to stand for as many of the others as possible, leaving out copies and noise",
}
_KEPT: dict[Standing, str] = {
    "informative": "as informative alone",
    "needed": "as needed by a model of the target",
}


def describe(
    method: Method, candidates: Candidates, outcome: Outcome, rng: np.random.Generator
) -> SelectionReport:
    """Write the report: each column's standing, each expert's choice and the accuracy curve."""
    sample = candidates.sample.at_most(_MAX_ROWS, rng)
    chosen, preferences = outcome.chosen, outcome.preferences
    passed_over = [column for column in preferences if column not in chosen]
    passed_over.sort(key=lambda column: (-preferences[column], column))
    substitutes = dict(zip(chosen, _substitutes(sample, chosen), strict=True))
    standings: dict[int, Standing] = {
        **dict.fromkeys(passed_over, "outvoted"),
        **dict.fromkeys(chosen, "elected"),
        **outcome.exceptions,
        **dict.fromkeys(range(candidates.n_pinned), "pinned"),
    }
    pool = [
        PoolColumn(
            name=sample.names[column],
            preference=preferences.get(column, 0),
            votes={b.expert: b.shares[column] for b in outcome.ballots if column in b.shares},
            chosen=column in substitutes,
            pinned=column < candidates.n_pinned,
            standing=standings[column],
            conflict=column in outcome.conflicts,
            substitutes=substitutes.get(column, []),
        )
        for column in [*chosen, *passed_over[:N_RUNNERS_UP]]
    ]
    elected = [column.preference for column in pool if column.standing == "elected"]
    return SelectionReport(
        method=method,
        columns=sample.names[chosen].tolist(),
        summary=_summary(method, pool, sample.n_columns),
        n_columns=sample.n_columns,
        n_searched=outcome.n_searched,
        n_rows=candidates.sample.n_rows,
        experts=thread_map(lambda ballot: _expert_report(sample, ballot), outcome.ballots),
        pool=pool,
        cut=min(elected) if elected and "outvoted" in standings.values() else None,
        curve=_curve(sample.take_columns(chosen)) if sample.n_classes > 1 else [],
        warnings=candidates.warnings,
    )


def _summary(method: Method, pool: list[PoolColumn], n_columns: int) -> str:
    if method == "all":
        return "There is no target, and every usable column fits on the map."
    n_chosen = sum(column.chosen for column in pool)
    verb = "was" if n_chosen == 1 else "were"
    chosen = f"{n_chosen} of {n_columns:,} usable columns {verb} chosen"
    kept = Counter(_KEPT[column.standing] for column in pool if column.standing in _KEPT)
    if not kept:
        return f"{chosen} {_HOW[method]}."
    parts = [
        f"{n_chosen - kept.total()} {_HOW[method]}",
        *(f"{n} {why}" for why, n in kept.items()),
    ]
    return f"{chosen}: {', '.join(parts[:-1])}, and {parts[-1]}."


def _expert_report(sample: ExpertSample, ballot: Ballot) -> ExpertReport:
    expert = expert_named(ballot.expert)(sample.take_columns(ballot.subset))
    every = list(range(len(ballot.subset)))
    criteria = None
    if isinstance(expert, Wrapper):
        values = expert.criteria(*as_toggle(every))[:TRUE_SHARE, 0]
        criteria = Criteria(**dict(zip(Criteria.model_fields, values, strict=True)))
    return ExpertReport(
        name=ballot.expert,
        label=expert.label,
        kind="wrapper" if criteria else "filter",
        columns=expert.sample.names.tolist(),
        score=criteria.correctness if criteria else expert.score(every),
        criteria=criteria,
        ers=ballot.ers,
        weight=ballot.weight,
        held_out_accuracy=ballot.held_out_accuracy,
        held_out_probability=ballot.held_out_probability,
    )


def _substitutes(sample: ExpertSample, chosen: list[int]) -> list[list[Substitute]]:
    similar = similarities(sample, chosen)
    similar[np.arange(len(chosen)), chosen] = 0
    return [
        [
            Substitute(name=sample.names[column], similarity=row[column])
            for column in np.argsort(-row, kind="stable")[:N_SUBSTITUTES]
            if row[column] >= MIN_SIMILARITY
        ]
        for row in similar
    ]


def _curve(sample: ExpertSample) -> list[CurvePoint]:
    knn = NearestNeighbours(sample, smooth=True)

    def point(last: int) -> CurvePoint:
        accuracy = knn.criteria(*as_toggle(list(range(last + 1))))[CORRECTNESS, 0]
        return CurvePoint(n_columns=last + 1, column=sample.names[last], accuracy=accuracy)

    return thread_map(point, range(sample.n_columns))

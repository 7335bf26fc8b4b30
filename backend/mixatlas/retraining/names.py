"""Whether the names of carried segments are still true of their rows."""

from functools import partial

import numpy as np

from mixatlas._core.stats import sample_rows
from mixatlas.data.kinds import MEASURED
from mixatlas.retraining.report import Moves
from mixatlas.segments import Explorer, Segmentation
from mixatlas.segments.conditions import Condition
from mixatlas.segments.names import name_segments
from mixatlas.tables import Table

_NEARLY = 0.9
"""A name is kept while its conditions' F1 is at least this share of a new name's."""


def with_true_names(current: Explorer, candidate: Explorer) -> Explorer:
    """Rename each segment of ``candidate`` whose suggested name no longer describes its rows.

    Naming all afresh would change ``segment_name`` in every run, as thresholds move by a hair.
    """
    segmentation = candidate.segmentation
    table = candidate.sample.take(sample_rows(len(candidate.analysis.units)))
    kept = {}
    for segment in segmentation.segments:
        conditions = current.segmentation.name_rules.get(segment.name)
        if conditions is None:  # Up to 0.2.0, a name was made of the rule.
            rule = current.rule(current.segmentation.mask(segment.id))
            conditions = rule.conditions if rule else []
        if segment.renamed or not conditions or not all(_applies(c, table) for c in conditions):
            continue
        fresh = [trait.condition for trait in candidate.traits(segmentation.mask(segment.id))]
        f1 = partial(_f1, explorer=candidate, segment_id=segment.id)
        if fresh and f1(conditions) >= _NEARLY * f1(fresh):
            kept[segment.name] = conditions
    ids = [segment.id for segment in segmentation.segments if segment.name in kept]
    segmentation = segmentation.model_copy(update={"name_rules": kept})
    return candidate.using(name_segments(segmentation, candidate.traits, candidate.labels, ids))


def lost_meaning(
    current: Explorer, candidate: Explorer, segment_id: int, time_columns: list[str]
) -> str | None:
    """Return what described a segment, if that fits its rows on the candidate under half as well.

    New rows are always later, so conditions on ``time_columns`` count only if there are no others.
    """
    rule, old, new = (
        current.rule(current.segmentation.mask(segment_id)),
        current.table,
        candidate.table,
    )
    if rule is None or any(old.kinds[c.column] != new.kinds.get(c.column) for c in rule.conditions):
        return None
    timeless = [each for each in rule.conditions if each.column not in time_columns]
    conditions = timeless or rule.conditions
    before, after = (_f1(conditions, each, segment_id) for each in (current, candidate))
    return " and ".join(each.text for each in conditions) if 2 * after < before else None


def with_new_names(moves: Moves, segmentation: Segmentation) -> Moves:
    """Note in a run's report which segments have another name in ``segmentation``."""
    names = {segment.id: segment.name for segment in segmentation.segments}
    segments = [
        move.model_copy(update={"new_name": names[move.id]})
        if names.get(move.id, move.name) != move.name
        else move
        for move in moves.segments
    ]
    return moves.model_copy(update={"segments": segments})


def _f1(conditions: list[Condition], explorer: Explorer, segment_id: int) -> float:
    """Measure how well some conditions together pick out a segment's rows."""
    rows = sample_rows(len(explorer.analysis.units))
    members = explorer.segmentation.mask(segment_id)[explorer.analysis.units[rows]]
    table = explorer.sample.take(rows, dict.fromkeys(each.column for each in conditions))
    passed = np.logical_and.reduce([condition.passes(table) for condition in conditions])
    return 2 * (passed & members).sum() / max(passed.sum() + members.sum(), 1)


def _applies(condition: Condition, table: Table) -> bool:
    """Say whether rows have each value that a condition quotes, or lie on both sides of it."""
    if condition.column not in table.kinds:
        return False
    parts: list[dict[str, object]]
    if condition.values is not None:
        parts = [{"values": [value]} for value in condition.values]
    elif table.kinds[condition.column] in MEASURED:
        ends = {"below": condition.at_least, "at_least": condition.below}
        parts = [{"values": None, other: None} for other, end in ends.items() if end is not None]
    else:
        return False
    known = table.frame[condition.column].notna().to_numpy() | (condition.values is not None)
    results = (condition.model_copy(update=part).passes(table)[known] for part in parts)
    return all(passed.any() and not passed.all() for passed in results)

"""One whole retraining: the candidate map, its segments, the drift and the gate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixatlas._core.progress import StageProgress, no_stages
from mixatlas.analysis import Analysis
from mixatlas.data.row_weights import read_weights
from mixatlas.errors import MixatlasError
from mixatlas.mining import Tree, Workspace
from mixatlas.retraining.distance import Placed, errors_in, lost_columns
from mixatlas.retraining.drift import find_drift
from mixatlas.retraining.gate import Trial, judge
from mixatlas.retraining.holds import UnusableTable, pairing_holds, segment_holds, table_holds
from mixatlas.retraining.names import with_new_names, with_true_names
from mixatlas.retraining.new_rows import Lineage, fingerprints, rows_to_test_on
from mixatlas.retraining.recurring import earlier_rows, shared_key, with_departed_rows
from mixatlas.retraining.refit import Successor, needs_new_distance, next_options, scorer_without
from mixatlas.retraining.report import DEFAULT_TOLERANCE, RunReport, Standing
from mixatlas.retraining.segments import carry_over, present_units
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table


@dataclass(frozen=True)
class Retrained:
    candidate: Explorer
    """The new map, with the segments carried over."""
    report: RunReport
    tree: Tree | None
    """The decision tree, carried over. None if none was given, or none of its splits is left."""


def retrain(
    current: Explorer,
    table: Table | pd.DataFrame,
    *,
    tree: Tree | None = None,
    reselect: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    yardstick: GMixSOM | None = None,
    progress: StageProgress = no_stages,
) -> Retrained:
    """Refit a map to the next version of its table, and say whether the result should replace it.

    Parameters
    ----------
    current
        The map in use, with its segments and the table that it was made from.
    table
        The whole next version: the earlier rows and more, or others in their place.
    tree
        A decision tree that was built on the current map, to carry over.
    reselect
        Let the experts choose the columns again, and learn the distance anew.
    tolerance
        The share by which the candidate's errors may exceed the current map's.
    yardstick
        The map in whose distance to report MSE; by default the current one.

    Raises
    ------
    UnusableTable
        If the run would be held, and no candidate can even be trained.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()
    >>> current = Explorer(analyze(frame[:1000], target="Class"), frame[:1000])
    >>> retrain(current, frame).report.drift.drifting
    False
    """
    table, old = as_table(table), current.som
    lost = lost_columns(old, table)
    columns = [name for name in old.space_.columns if name not in lost]
    lineage = Lineage.of(current.table, table, columns)
    holds = table_holds(current, table, lineage.incoming)
    try:
        options = next_options(current.analysis, table, reselect)
        progress("Looking for drift", 0)
        key = shared_key(current, table)
        drift = find_drift(current, table, lineage.incoming, key)
        successor = Successor(
            current.analysis, options, reselect or needs_new_distance(current, drift)
        )
        analysis, trial = _train(successor, current.table, table, lineage, key, progress)
    except MixatlasError as error:
        if holds:
            raise UnusableTable(" ".join(holds)) from error
        raise
    progress("Carrying the segments over", 0.94)
    units = present_units(current, table, lineage.origins, drift.clocks)
    segmentation, moves = carry_over(
        current.segmentation, units, analysis.units, analysis.som.lattice_
    )
    candidate = with_true_names(current, Explorer(analysis, table, segmentation))
    holds = holds or [*pairing_holds(drift)]
    lost_segments = [*segment_holds(current, candidate, moves, drift.clocks)]
    progress("Judging the candidate", 0.97)
    report = RunReport(
        gate=judge(
            current, trial, int(lineage.is_new.sum()), drift, holds, lost_segments, tolerance
        ),
        drift=drift,
        moves=with_new_names(moves, candidate.segmentation),
        current=_standing(current, yardstick or old),
        candidate=_standing(candidate, yardstick or old),
        columns_added=[name for name in analysis.som.columns_ if name not in old.columns_],
        columns_dropped=[name for name in old.columns_ if name not in analysis.som.columns_],
    )
    tree = tree and Workspace(candidate).adopt(tree)
    return Retrained(candidate, report, tree if tree and tree.splits else None)


def _train(
    successor: Successor,
    old: Table,
    table: Table,
    lineage: Lineage,
    key: str | None,
    progress: StageProgress,
) -> tuple[Analysis, Trial]:
    """Return the candidate, and its like without the test rows, for the gate to judge."""
    keys, earlier = lineage.keys, lineage.origins
    if key:
        is_named = table.frame[key].notna()
        keys = np.where(is_named, fingerprints(table, [key]), keys.astype(np.uint64))
        earlier = np.where(is_named, earlier_rows(old, table, key), earlier)
    weights = read_weights(table.frame, successor.options.row_weights)
    weights = np.ones(len(keys)) if weights is None else weights
    test = rows_to_test_on(lineage.is_new & (weights > 0), keys, successor.options.random_state)
    weights = weights[test] * (len(test) / (weights[test].sum() or 1))
    if key and (padded := with_departed_rows(old, table, key, test, lineage.origins)):
        # The current map knows the tested subjects from rows that have since left the table, and
        # would win by that alone. So the judged map learns those rows too, and the candidate is
        # its twin, which learns the table as it is.
        analysis = successor.fit(table, earlier, test[:0], _half(progress, 0))
        table, earlier = padded, np.r_[earlier, earlier_rows(old, padded, key)[len(earlier) :]]
        judged = successor.fit(table, earlier, test, _half(progress, 0.45))
    else:
        judged = analysis = successor.fit(table, earlier, test, progress)
    scorer = scorer_without(judged, table, test)
    return analysis, Trial(judged.som, scorer, table, test, keys[test], weights, successor.relearns)


def _half(progress: StageProgress, start: float) -> StageProgress:
    return lambda stage, done: progress(stage, start + done / 2)


def _standing(explorer: Explorer, yardstick: GMixSOM) -> Standing:
    mse = None
    if not lost_columns(yardstick, explorer.table):
        rows = Placed.of(explorer).sampled()
        mse = errors_in(yardstick, explorer.som, rows, rows).mean()
    return Standing(mse=mse, entropy=explorer.analysis.quality.entropy)

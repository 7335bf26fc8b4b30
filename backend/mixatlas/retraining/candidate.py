"""One whole retraining: the candidate map, its segments, the drift and the gate."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from mixatlas._core.progress import StageProgress, no_stages, span, stages_from
from mixatlas.analysis import Analysis
from mixatlas.data.row_weights import read_weights
from mixatlas.errors import MixatlasError
from mixatlas.mining import Tree, Workspace
from mixatlas.retraining.drift import find_drift
from mixatlas.retraining.gate import Trial, judge
from mixatlas.retraining.holds import UnusableTable, pairing_holds, segment_holds, table_holds
from mixatlas.retraining.names import with_new_names, with_true_names
from mixatlas.retraining.new_rows import fingerprints, rows_to_test_on
from mixatlas.retraining.next_version import NextVersion
from mixatlas.retraining.recurring import earlier_rows, shared_key, with_departed_rows
from mixatlas.retraining.refit import Successor, needs_new_distance, next_options, scorer_without
from mixatlas.retraining.remeasuring import Placed, errors_in, lost_columns
from mixatlas.retraining.report import DEFAULT_TOLERANCE, RunReport, Standing
from mixatlas.retraining.segments import carry_over, present_units
from mixatlas.segments import Digest, Explorer
from mixatlas.segments.census import COUNTING, Spread, in_process, learning_share
from mixatlas.som import GMixSOM
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table


@dataclass(frozen=True)
class Retrained:
    """What :func:`retrain` returns: a new map, and a report on whether to use it.

    Examples
    --------
    >>> from mixatlas import Explorer, analyze, examples
    >>> frame = examples.drink()[:300]
    >>> current = Explorer(analyze(frame[:200], columns=["N1", "N2"], guided=False), frame[:200])
    >>> retrain(current, frame).candidate.analysis.n_rows
    300
    """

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
    fetched: bool = False,
    progress: StageProgress = no_stages,
    spread: Spread = in_process,
) -> Retrained:
    """Refit a map to the next version of its table, and say whether the result should replace it.

    Parameters
    ----------
    current
        The map in use, with its segments and the table that it was made from.
    table
        The whole next version: the earlier rows and more, or others in their place. A long one is
        compared and learned from by a sample.
    tree
        A decision tree that was built on the current map, to carry over.
    reselect
        Let the experts choose the columns again, and learn the distance anew.
    tolerance
        The share by which the candidate's errors may exceed the current map's.
    yardstick
        The map in whose distance to report MSE; by default the current one.
    fetched
        Whether the table comes from a query, so that a hold does not suggest appending it.
    spread
        As for :meth:`Digest.of`.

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
    whole, old = as_table(table), current.som
    share = learning_share(whole, current.analysis.options)
    lost = lost_columns(old, whole)
    columns = [name for name in old.space_.columns if name not in lost]
    version = NextVersion.of(current, whole, columns)
    table, incoming = version.rows.table, version.lineage.incoming
    holds = table_holds(current, table, incoming, whole.n_rows, fetched=fetched)
    try:
        options = next_options(current.analysis, table, reselect)
        version = version.weighed(whole, current)
        progress("Looking for drift", 0)
        key = shared_key(current, table)
        drift = find_drift(current, table, incoming, key)
        successor = Successor(
            current.analysis, options, reselect or needs_new_distance(current, drift)
        )
        learning = stages_from(progress, 0, share)
        analysis, trial = _train(successor, current.sample, version, key, learning)
    except MixatlasError as error:
        if holds:
            raise UnusableTable(" ".join(holds)) from error
        raise
    digest = Digest.of(
        analysis, whole, span(partial(progress, COUNTING), 0.9 * share, 0.94), spread
    )
    progress("Carrying the segments over", 0.94)
    units = present_units(current, version, drift.time_columns)[version.rows.in_sample]
    segmentation, moves = carry_over(
        current.segmentation, units, analysis.units, analysis.som.lattice_, analysis.n_rows
    )
    candidate = with_true_names(current, Explorer(analysis, whole, segmentation, digest))
    holds = holds or [*pairing_holds(drift)]
    lost_segments = [*segment_holds(current, candidate, moves, drift.time_columns)]
    progress("Judging the candidate", 0.97)
    report = RunReport(
        gate=judge(current, trial, version.n_new, drift, holds, lost_segments, tolerance),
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
    successor: Successor, old: Table, version: NextVersion, key: str | None, progress: StageProgress
) -> tuple[Analysis, Trial]:
    """Return the candidate, and a map and scorer fitted without the test rows for the gate."""
    rows, lineage, seen = version.rows, version.lineage, version.may_have_shaped
    table, keys, earlier = rows.table, lineage.keys, lineage.origins
    if key:
        is_named = table.frame[key].notna()
        keys = np.where(is_named, fingerprints(table, [key]), keys.astype(np.uint64))
        earlier = np.where(is_named, earlier_rows(old, table, key), earlier)
    weights = np.ones(len(keys)) if rows.weights is None else rows.weights
    test = rows_to_test_on(lineage.is_new & (weights > 0), keys, successor.options.random_state)
    weights = weights[test] * (len(test) / (weights[test].sum() or 1))
    if key and (padded := with_departed_rows(old, table, key, test, lineage.origins)):
        # The current map trained on rows of the tested subjects that have since left the table,
        # which would give it an unfair advantage. So train two maps: the judged one also gets those
        # rows, while the candidate trains on the table as it is.
        analysis = successor.fit(rows, earlier, seen, test[:0], stages_from(progress, 0, 0.5))
        earlier = np.r_[earlier, earlier_rows(old, padded, key)[len(earlier) :]]
        seen = np.pad(seen, (0, len(earlier) - len(seen)))
        all_weights = read_weights(padded.frame, successor.options.row_weights)
        rows = replace(rows, table=padded, weights=all_weights)
        judged = successor.fit(rows, earlier, seen, test, stages_from(progress, 0.45, 0.95))
    else:
        judged = analysis = successor.fit(rows, earlier, seen, test, progress)
    scorer = scorer_without(judged, rows, test)
    trial = Trial(judged.som, scorer, rows.table, test, keys[test], weights, successor.relearns)
    return analysis.of_sample(version.rows), trial


def _standing(explorer: Explorer, yardstick: GMixSOM) -> Standing:
    mse = None
    if not lost_columns(yardstick, explorer.table):
        rows = Placed.of(explorer).sampled()
        mse = errors_in(yardstick, explorer.som, rows, rows).mean()
    return Standing(mse=mse, entropy=explorer.analysis.quality.entropy)

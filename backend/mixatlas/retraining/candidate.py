"""One whole retraining: the candidate map, its segments, the drift and the gate."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from mixatlas.analysis import TRAINING, Analysis, fit_map, target_of
from mixatlas.checks import check_columns
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.holdout import held_out_rows
from mixatlas.inputs import as_table
from mixatlas.insights import Explorer
from mixatlas.mining import Tree, Workspace
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.progress import StageProgress, no_stages, span
from mixatlas.retraining.distance import Placed, columns_for, errors_in, lost_columns
from mixatlas.retraining.drift import find_drift
from mixatlas.retraining.gate import judge
from mixatlas.retraining.holds import UnusableTable, segment_holds, table_holds
from mixatlas.retraining.names import with_true_names
from mixatlas.retraining.report import DEFAULT_TOLERANCE, RunReport, Standing
from mixatlas.retraining.rows import Lineage, fingerprints, first_matches, rows_to_test_on
from mixatlas.retraining.segments import carry_over
from mixatlas.som import GMixSOM
from mixatlas.tables import Table
from mixatlas.target import Target
from mixatlas.wording import listing


@dataclass(frozen=True)
class Retrained:
    candidate: Explorer
    """The very map that was judged, with the segments carried over."""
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
        Let the experts choose the columns again, and learn their weights anew.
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
    lineage = Lineage.of(current.table, table, [name for name in old.columns_ if name not in lost])
    is_new, options = lineage.is_new, current.analysis.options
    holds = table_holds(current, table, lineage.incoming)
    try:
        options = _options(current.analysis, table, reselect)
        keys = lineage.keys if options.groups is None else fingerprints(table, [options.groups])
        test = rows_to_test_on(is_new, keys, options.random_state)
        analysis = _train(current, table, options, lineage, test, progress)
    except MixatlasError as error:
        if holds:
            raise UnusableTable(" ".join(holds)) from error
        raise
    progress("Carrying the segments over", 0.9)
    units = old.predict(columns_for(old, table))
    segmentation, moves = carry_over(
        current.segmentation, units, analysis.units, analysis.som.lattice_
    )
    candidate = with_true_names(current, Explorer(analysis, table, segmentation))
    holds += segment_holds(current, moves)
    progress("Looking for drift", 0.94)
    drift = find_drift(current, table, lineage.incoming)
    progress("Judging the candidate", 0.97)
    report = RunReport(
        gate=judge(
            current, candidate, test, keys[test], int(is_new.sum()), drift, holds, tolerance
        ),
        drift=drift,
        moves=moves,
        current=_standing(current, yardstick or old),
        candidate=_standing(candidate, yardstick or old),
        columns_added=[name for name in analysis.som.columns_ if name not in old.columns_],
        columns_dropped=[name for name in old.columns_ if name not in analysis.som.columns_],
    )
    tree = tree and Workspace(candidate).adopt(tree)
    return Retrained(candidate, report, tree if tree and tree.splits else None)


def _options(current: Analysis, table: Table, reselect: bool) -> AnalysisOptions:
    lost = lost_columns(current.som, table)
    blank = [name for name in lost if name in table.kinds and table.frame[name].isna().all()]
    if not reselect and (lost := [name for name in lost if name not in blank]):
        raise ColumnError(
            f"The map needs {listing([*map(repr, lost)])}, which the new version lacks or holds as "
            "another kind of column. Correct the data, or let the columns be chosen again."
        )
    kept = list(current.selection.columns) if current.selection else current.options.columns
    changes: dict[str, object] = {
        "columns": None if reselect else [name for name in kept or () if name not in blank]
    }
    if current.target:  # A few more distinct values must not turn classes into numbers.
        changes["target_kind"] = current.target.kind
    options = current.options.model_copy(update=changes)
    check_columns(table.kinds, options)
    return options


def _train(
    current: Explorer,
    table: Table,
    options: AnalysisOptions,
    lineage: Lineage,
    test: np.ndarray,
    progress: StageProgress,
) -> Analysis:
    """Train on every row but ``test``, and place all."""
    target = target_of(table, options)
    unbiased = np.zeros(len(table.frame), bool)
    if target:
        unbiased = _held_out(current, table, target, options, lineage.origins)
    rows = np.delete(np.arange(len(unbiased)), test)
    visible = target and target.withhold(unbiased).take(rows)
    if options.columns is None:
        selection, som = fit_map(table.take(rows), visible, options, progress, current.som)
    else:
        # Weights stay with the columns. Learned anew, they would flatter each candidate in its own
        # distance, most of all one that has too few rows to learn them from.
        kinds = {name: table.kinds[name] for name in options.columns}
        chosen = Table(table.frame[options.columns], kinds).take(rows)
        training = span(partial(progress, TRAINING), 0, 0.9)
        selection, som = None, clone(current.som)
        som.fit(chosen, visible, progress=training, start_from=current.som, keep_weights=True)
    return Analysis.of(table, options, selection, som, target, unbiased)


def _held_out(
    current: Explorer, table: Table, target: Target, options: AnalysisOptions, origins: np.ndarray
) -> np.ndarray:
    """Keep each earlier row or group on its side, since its target may have chosen the columns."""
    assert current.analysis.target
    if options.groups is not None:
        origins = first_matches(
            *(fingerprints(t, [options.groups]) for t in (current.table, table))
        )
    settled = (origins >= 0) & current.analysis.target.known[origins]
    fresh = held_out_rows(target, options.holdout, options.random_state)
    return np.where(settled, current.analysis.unbiased[origins] & target.known, fresh)


def _standing(explorer: Explorer, yardstick: GMixSOM) -> Standing:
    mse = None
    if not lost_columns(yardstick, explorer.table):
        rows = Placed.of(explorer).sampled()
        mse = errors_in(yardstick, explorer.som, rows, rows).mean()
    return Standing(mse=mse, entropy=explorer.analysis.quality.entropy)

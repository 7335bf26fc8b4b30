"""Train a map's successor on the next version of its table."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from mixatlas._core.progress import StageProgress, span
from mixatlas._core.wording import listing
from mixatlas.analysis import Analysis
from mixatlas.analysis.checks import check_columns
from mixatlas.analysis.pipeline import TRAINING, fit_map, place_rows, target_of, usable_kinds
from mixatlas.analysis.sampling import TrainingRows
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.holdout import held_out_rows
from mixatlas.data.row_weights import scaled_weights
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.retraining.remeasuring import columns_for, lost_columns
from mixatlas.retraining.report import Drift
from mixatlas.segments import Explorer
from mixatlas.som import GMixSOM
from mixatlas.tables import Table


def next_options(current: Analysis, table: Table, reselect: bool) -> AnalysisOptions:
    """Return the successor's options. A column that is blank throughout is left off the map."""
    lost = lost_columns(current.som, table)
    blank = [name for name in lost if name in table.kinds and table.frame[name].isna().all()]
    if not reselect and (lost := [name for name in lost if name not in blank]):
        raise ColumnError(
            f"The map needs {listing([*map(repr, lost)])}, which the new version lacks or holds as "
            "another kind of column. Correct the data, or let the columns be chosen again."
        )
    chosen = current.selection.columns if current.selection else current.options.columns
    kept = [name for name in chosen or () if name not in blank]
    changes: dict[str, object] = {"columns": None if reselect else kept}
    # Keep the target's kind, even if it has gained enough values to be read as a number.
    if current.target:
        changes["target_kind"] = current.target.kind
    changes["excluded"] = [name for name in current.options.excluded if name in table.kinds]
    options = current.options.model_copy(update=changes)
    check_columns(table.kinds, options)
    return options


def needs_new_distance(current: Explorer, drift: Drift) -> bool:
    """Say whether to learn the distance anew, though that moves rows between segments.

    An inherited distance keeps segments in place from run to run. It is given up if it no longer
    predicts the target. A map without a learned lens, such as one from 0.2.0, gains one unless that
    would blur segments that people have named.
    """
    if current.analysis.options.guided is False:
        return False
    if current.som.space_.lens is None:
        return not any(each.renamed or each.note for each in current.segmentation.segments)
    return bool(drift.link and drift.link.faded)


@dataclass(frozen=True)
class Successor:
    """How to train the map that follows ``current``."""

    current: Analysis
    options: AnalysisOptions
    relearns: bool
    """Whether it learns its own weights and lens, and does not inherit them."""

    def fit(
        self,
        given: TrainingRows,
        earlier: np.ndarray,
        seen: np.ndarray,
        test: np.ndarray,
        progress: StageProgress,
    ) -> Analysis:
        """Train the map on every row but those at ``test``, place all, and fit a scorer to all.

        ``earlier`` gives for each row the position of itself or its subject in the current map's
        sample, or -1. ``seen`` marks further rows that cannot be held out.
        """
        current, options, table = self.current, self.options, given.table
        target = target_of(table, options, given.weights)
        held_out = np.zeros(len(table.frame), bool)
        if target:
            assert current.target
            # Keep the class of interest, even if another has become the rarer.
            if current.target.positive in target.labels:
                target = target.about(current.target.positive)
            held_out = _held_out(current, target, earlier, seen)
        rows = np.delete(np.arange(len(held_out)), test)
        visible = target and target.withhold(held_out).take(rows)
        weights = None if given.weights is None else scaled_weights(given.weights[rows], len(rows))
        if self.relearns:
            selection, som = fit_map(
                table.take(rows), visible, options, progress, current.som, weights
            )
        else:
            selection, som = (
                None,
                self._in_the_same_distance(table, rows, visible, weights, progress),
            )
        if selection:
            return place_rows(given, options, selection, som, target, held_out)
        # No expert has vetted a column that is new to the table, which might give the target away.
        predictors = current.scorer.candidates if current.scorer else ()
        analysis = place_rows(given, options, None, som, target, held_out, predictors)
        return replace(analysis, inherited=True)

    def _in_the_same_distance(
        self,
        table: Table,
        rows: np.ndarray,
        target: Target | None,
        weights: np.ndarray | None,
        progress: StageProgress,
    ) -> GMixSOM:
        old = self.current.som
        kinds = {name: table.kinds[name] for name in self.options.columns or ()}
        read = columns_for(old, table).frame.drop(columns=list(kinds), errors="ignore")
        frame = pd.concat([table.frame[list(kinds)].reset_index(drop=True), read], axis="columns")
        training = span(partial(progress, TRAINING), 0, 0.9)
        chosen = Table(frame, kinds).take(rows)
        return clone(old).fit(
            chosen,
            target,
            progress=training,
            start_from=old,
            keep_weights=True,
            row_weights=weights,
        )


def scorer_without(analysis: Analysis, rows: TrainingRows, test: np.ndarray) -> Scorer | None:
    """Fit an analysis's scorer again, without the target of the rows at ``test``."""
    if not (analysis.scorer and analysis.target and test.size):
        return None
    table = rows.table
    visible = analysis.target.withhold(np.isin(np.arange(table.n_rows), test))
    kinds = usable_kinds(table, analysis.options, set(analysis.scorer.candidates))
    scorer = Scorer.fit(table.frame, kinds, visible, analysis.options.random_state)
    return rows.corrected(scorer, visible)


def _held_out(
    current: Analysis, target: Target, earlier: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """Keep earlier subjects held out or not, as they were: their targets may shape this map."""
    assert current.target
    before, after, options = current.target.subject_codes, target.subject_codes, current.options

    def subjects_with(old_rows: np.ndarray) -> np.ndarray:
        inherited = (earlier >= 0) & (np.bincount(before, old_rows) > 0)[before[earlier]]
        return (np.bincount(after, inherited) > 0)[after]

    seen = (np.bincount(after, seen) > 0)[after]
    seen |= subjects_with(current.target.known & ~current.unbiased)
    fresh = held_out_rows(target, options.holdout, options.random_state)
    return target.known & ~seen & (subjects_with(current.unbiased) | fresh)

"""Judge an analysis on rows that it never saw. This refits everything, so it follows the map."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from mixatlas._core.chance import Skill, skill
from mixatlas._core.progress import Progress, StageProgress, no_stages, span
from mixatlas._core.records import Record
from mixatlas.analysis import Analysis
from mixatlas.analysis.gains import Gains, gains_of
from mixatlas.analysis.pipeline import fit_map, selector_for, usable_kinds
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.holdout import held_out_rows, labelled_folds
from mixatlas.data.subjects import with_subjects
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError, TargetError
from mixatlas.options.analysis import DEFAULT_HOLDOUT
from mixatlas.selection import Assessment
from mixatlas.som.quality import unit_losses
from mixatlas.tables import Table
from mixatlas.tables.accept import as_table

REFITTING = "Testing the map on unseen rows"
SCORING = "Testing the scores on unseen rows"
ASSESSING = "Testing the choice of columns"

MIN_TEST_ROWS = 15
SHORT_TABLE = 2_000
"""With fewer subjects than this, one split is too noisy, so every row is tested in its turn."""
_N_FOLDS = 5


class Evaluation(Record):
    """Figures from unseen rows. Each is None where there is no target or too few rows."""

    held_out_information: float | None = None
    """The share by which knowing a row's unit cuts the log loss of guessing its class."""
    information: Skill | None = None
    """The same figure with its interval and rows, and whether chance could explain it."""
    scores: Skill | None = None
    """The share of the base rate's log loss that the scores save; for a number, R²."""
    assessment: Assessment | None = None
    """Accuracy with selection repeated inside each fold; None where the columns were given."""
    gains: list[Gains] = Field(default_factory=list)
    """The scores' gains, ROC area and calibration: for each class, or once for a number."""

    def gains_for(self, label: str | None) -> Gains | None:
        """Return those of a class, or of a numeric target given None."""
        return next((gains for gains in self.gains if gains.label == label), None)


def evaluate(
    analysis: Analysis, table: Table | pd.DataFrame, progress: StageProgress = no_stages
) -> Evaluation:
    """Evaluate ``analysis``, which was made from ``table``; if that is long, on its sample."""
    table, target = analysis.sample_of(as_table(table)), analysis.target
    if target is None:
        return Evaluation()
    if target.subjects is None and analysis.options.groups:  # Format 1 did not store them.
        target = with_subjects(target, table.frame, table.kinds, [analysis.options.groups])
    if target.known.sum() < MIN_TEST_ROWS:
        return Evaluation()
    test_sets = _test_sets(analysis, target)
    refitting = span(partial(progress, REFITTING), 0, 0.4)
    information = _information(analysis, table, target, test_sets, refitting)
    if information is None:
        return Evaluation()
    scoring = span(partial(progress, SCORING), 0.4, 0.5)
    scores, gains = _scores(analysis, table, target, test_sets, scoring)
    assessment = None
    if analysis.selection:
        assessing = span(partial(progress, ASSESSING), 0.5, 1)
        with suppress(TargetError):  # Too few rows or groups in a class to make folds.
            assessment = selector_for(analysis.options).assess(table, target, progress=assessing)
            assessment = assessment.listing(analysis.selection.columns)
    return Evaluation(
        held_out_information=information.value,
        information=information,
        scores=scores,
        assessment=assessment,
        gains=gains,
    )


def _information(
    analysis: Analysis,
    table: Table,
    target: Target,
    test_sets: list[np.ndarray],
    progress: Progress,
) -> Skill | None:
    """Refit the map without each set of test rows, and see how well its units predict them."""
    losses = np.full((2, len(target.codes)), np.nan)
    for done, held_out in enumerate(test_sets):
        progress(done / len(test_sets))
        options = analysis.options
        if analysis.selection and np.array_equal(held_out, analysis.unbiased):
            # The experts never saw the classes of these rows, so they need not vote again.
            options = options.model_copy(update={"columns": list(analysis.selection.columns)})
        train, test = np.flatnonzero(target.known & ~held_out), np.flatnonzero(held_out)
        if len(np.unique(target.codes[train])) < 2:
            continue
        with suppress(TargetError, ColumnError):  # The other rows are too few, or all alike.
            _, som = fit_map(table.take(train), target.take(train), options)
            units, codes = som.predict(table), target.codes
            n_classes, weights = len(target.labels), target.take(train).weights
            losses[:, test] = unit_losses(
                units[train], codes[train], units[test], codes[test], n_classes, weights
            )
    return _skill(losses, target, len(test_sets))


def _scores(
    analysis: Analysis,
    table: Table,
    target: Target,
    test_sets: list[np.ndarray],
    progress: Progress,
) -> tuple[Skill | None, list[Gains]]:
    """Refit the scorer without each set of test rows, and compare it there with the base rate."""
    if analysis.scorer is None:
        return None, []
    kinds = usable_kinds(table, analysis.options, set(analysis.scorer.candidates))
    predictions, tested = [], []
    losses = np.full((2, len(target.codes)), np.nan)
    for done, held_out in enumerate(test_sets):
        progress(done / len(test_sets))
        visible, test = target.withhold(held_out), np.flatnonzero(held_out)
        if visible.counted.any():
            scorer = Scorer.fit(table.frame, kinds, visible, analysis.options.random_state)
            losses[:, test] = scorer.losses(table.frame.take(test), target.take(test))
            tested.append(test[target.counted[test]])
            scores = scorer.score(table.frame.take(tested[-1]))
            predictions.append(
                scores.shares if scores.expected is None else scores.expected[:, None]
            )
    if (found := _skill(losses, target, len(test_sets))) is None:
        return None, []
    judged = target.take(np.concatenate(tested))
    return found, list(gains_of(np.vstack(predictions), judged, found.beats_chance))


def _skill(losses: np.ndarray, target: Target, n_test_sets: int) -> Skill | None:
    """``losses`` is 2 x rows: those of the base rate and of a prediction, or NaN if untested."""
    tested = ~np.isnan(losses[0]) & target.counted
    subjects, weights = target.subject_codes[tested], target.take(tested).weights
    return skill(
        losses[0, tested], losses[1, tested], subjects, weights, cross_fitted=n_test_sets > 1
    )


def _test_sets(analysis: Analysis, target: Target) -> list[np.ndarray]:
    """Return masks of rows to test on: the folds of a short table, or one share of a long one."""
    seed = analysis.options.random_state
    if analysis.inherited:  # The vote cannot be repeated without a fold, so folds would flatter it.
        return [analysis.unbiased] if analysis.unbiased.any() else []
    if len(pd.unique(target.subject_codes[target.known])) < SHORT_TABLE:
        folds = labelled_folds(target, _N_FOLDS, np.random.default_rng(seed))
        return [folds == fold for fold in range(folds.max() + 1)]
    if analysis.unbiased.any():
        return [analysis.unbiased]
    return [held_out_rows(target, DEFAULT_HOLDOUT, seed)]

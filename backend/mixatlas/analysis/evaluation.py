"""Judge an analysis on rows whose target it never saw. This refits models, so it comes last."""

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

CHOOSING = "Choosing columns again without the test rows"
REFITTING = "Testing the map on unseen rows"
SCORING = "Testing the scores on unseen rows"
ASSESSING = "Testing the choice of columns"

MIN_TEST_ROWS = 15
SHORT_TABLE = 2_000
"""With fewer subjects than this, one split is too noisy, so cross-validation is used."""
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
        """Return the gains for a class or, given None, for a numeric target."""
        return next((gains for gains in self.gains if gains.label == label), None)


def evaluate(
    analysis: Analysis,
    table: Table | pd.DataFrame,
    progress: StageProgress = no_stages,
    *,
    twin: Evaluation | None = None,
) -> Evaluation:
    """Measure how well an analysis predicts its target in rows where it never saw the target.

    A map always looks pure on the rows that shaped it. So it is tested on its held-out rows, as is
    a scorer that is fitted again without them. With fewer than 2,000 labelled subjects, the choice
    of columns, the map and the scorer are made again in five folds, and every row is tested once.

    Parameters
    ----------
    analysis, table
        What :func:`analyze` returned, and the table that it was given. Of a long table, only the
        analysis's sample is used.
    progress
        Called with the stage's name and the share of the whole that is done.
    twin
        The evaluation of an analysis with the same scorer (see :meth:`Analysis.is_twin`). Its
        figures for the scores are used again.

    Examples
    --------
    >>> from mixatlas import analyze, examples
    >>> table = examples.subscribers().head(500)
    >>> evaluation = evaluate(analyze(table, target="left"), table)
    >>> evaluation.scores.beats_chance, evaluation.scores.rows
    (True, 500)
    """
    table, target = analysis.sample_of(as_table(table)), analysis.target
    if target is None:
        return Evaluation()
    # Analyses that were saved in format 1 do not store their subjects.
    if target.subjects is None and analysis.options.groups:
        target = with_subjects(target, table.frame, table.kinds, [analysis.options.groups])
    if target.known.sum() < MIN_TEST_ROWS:
        return Evaluation()
    folds = _folds(analysis, target)
    test_sets = [folds == fold for fold in range(folds.max() + 1)]
    selector, choices, voted = selector_for(analysis.options), None, 0.0
    columns: list[list[str] | None] = [analysis.options.columns] * len(test_sets)
    # Select columns once in each fold, for both the refitted map and the assessment.
    if analysis.selection and len(test_sets) > 1:
        voted = 0.5
        # If choosing the columns fails here, each refit chooses its own.
        with suppress(TargetError, ColumnError):
            choosing = span(partial(progress, CHOOSING), 0, voted)
            choices = selector.choose_in_folds(table, target, folds, progress=choosing)
            columns = [*choices.columns]

    refitting = span(partial(progress, REFITTING), voted, voted + 0.3)
    information = _information(analysis, table, target, test_sets, columns, refitting)
    if information is None:
        return Evaluation()
    scoring = span(partial(progress, SCORING), voted + 0.3, voted + 0.45)
    scores, gains = (twin.scores, twin.gains) if twin else (None, [])
    if scores is None:
        scores, gains = _scores(analysis, table, target, test_sets, scoring)
    assessment = None
    if analysis.selection:
        assessing = span(partial(progress, ASSESSING), voted + 0.45, 1)
        # Skip the assessment if some fold has too few rows or columns to choose from.
        with suppress(TargetError, ColumnError):
            assessment = selector.assess(table, target, progress=assessing, choices=choices)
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
    columns: list[list[str] | None],
    progress: Progress,
) -> Skill | None:
    """See how well a map's units predict each set of test rows.

    The map is refitted without them, unless they are its own held-out rows. ``columns`` has those
    of each refit, or None where the refit is to choose its own.
    """
    losses = np.full((2, len(target.codes)), np.nan)
    for done, held_out in enumerate(test_sets):
        progress(done / len(test_sets))
        train, test = np.flatnonzero(target.known & ~held_out), np.flatnonzero(held_out)
        if len(np.unique(target.codes[train])) < 2:
            continue
        with suppress(TargetError, ColumnError):  # The other rows are too few, or all alike.
            units, codes = analysis.units, target.codes
            if not np.array_equal(held_out, analysis.unbiased):
                options = analysis.options.model_copy(update={"columns": columns[done]})
                units = fit_map(table.take(train), target.take(train), options)[1].predict(table)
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
            predicted, losses[:, test] = scorer.test(table.frame.take(test), target.take(test))
            tested.append(test[target.counted[test]])
            predictions.append(predicted[target.counted[test]])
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


def _folds(analysis: Analysis, target: Target) -> np.ndarray:
    """Number the sets of rows to test on: the folds of a short table, or one share of a long one.

    A row that is never tested has -1.
    """
    seed, tested = analysis.options.random_state, analysis.unbiased
    # A retrained map inherits columns that were chosen on the rows it did not hold out. Only its
    # held-out rows can test it fairly, so it gets no folds.
    if not analysis.inherited:
        if len(pd.unique(target.subject_codes[target.known])) < SHORT_TABLE:
            return labelled_folds(target, _N_FOLDS, np.random.default_rng(seed))
        if not tested.any():
            tested = held_out_rows(target, DEFAULT_HOLDOUT, seed)
    return np.where(tested, 0, -1)

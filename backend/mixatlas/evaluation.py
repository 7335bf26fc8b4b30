"""Judge an analysis on rows that it never saw. This refits everything, so it follows the map."""

from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from mixatlas.analysis import Analysis, fit_map, selector_for
from mixatlas.errors import TargetError
from mixatlas.holdout import held_out_rows
from mixatlas.inputs import as_table
from mixatlas.options.analysis import DEFAULT_HOLDOUT
from mixatlas.progress import StageProgress, no_stages, span
from mixatlas.records import Record
from mixatlas.selection import Assessment
from mixatlas.som import held_out_information
from mixatlas.tables import Table
from mixatlas.target import Target

REFITTING = "Testing the map on unseen rows"
ASSESSING = "Testing the choice of columns"

MIN_TEST_ROWS = 5


class Evaluation(Record):
    """Figures from unseen rows. Each is None where there is no target or too few rows."""

    held_out_information: float | None = None
    """The share by which knowing a row's unit cuts the log loss of guessing its class."""
    assessment: Assessment | None = None
    """Accuracy with selection repeated inside each fold; None where the columns were given."""


def evaluate(
    analysis: Analysis, table: Table | pd.DataFrame, progress: StageProgress = no_stages
) -> Evaluation:
    """Evaluate ``analysis``, which was made from ``table``."""
    table, target = as_table(table), analysis.target
    analysis.check_table(table)
    if target is None:
        return Evaluation()
    progress(REFITTING, 0)
    information = _held_out_information(analysis, table, target)
    assessment = None
    if analysis.selection and information is not None:
        assessing = span(partial(progress, ASSESSING), 0.2, 1)
        with suppress(TargetError):  # Too few rows or groups in a class to make folds.
            assessment = selector_for(analysis.options).assess(table, target, progress=assessing)
    return Evaluation(held_out_information=information, assessment=assessment)


def _held_out_information(analysis: Analysis, table: Table, target: Target) -> float | None:
    options = analysis.options
    held_out = held_out_rows(target, options.holdout or DEFAULT_HOLDOUT, options.random_state)
    train, test = np.flatnonzero(target.known & ~held_out), np.flatnonzero(held_out)
    if len(test) < MIN_TEST_ROWS:
        return None
    if analysis.selection and np.array_equal(held_out, analysis.unbiased):
        # The experts saw the classes of these very rows alone, so they need not vote again.
        options = options.model_copy(update={"columns": list(analysis.selection.columns)})
    _, som = fit_map(table.take(train), target.take(train), options)
    units = som.predict(table)
    return held_out_information(
        units[train], target.codes[train], units[test], target.codes[test], len(target.labels)
    )

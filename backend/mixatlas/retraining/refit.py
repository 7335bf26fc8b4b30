"""Train a map's successor on the next version of its table."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.base import clone

from mixatlas.analysis import TRAINING, Analysis, fit_map, target_of
from mixatlas.checks import check_columns
from mixatlas.errors import ColumnError
from mixatlas.holdout import held_out_rows
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.progress import StageProgress, span
from mixatlas.retraining.distance import lost_columns
from mixatlas.tables import Table
from mixatlas.target import Target
from mixatlas.wording import listing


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
    if current.target:  # A few more distinct values must not turn classes into numbers.
        changes["target_kind"] = current.target.kind
    options = current.options.model_copy(update=changes)
    check_columns(table.kinds, options)
    return options


def refit(
    current: Analysis,
    table: Table,
    options: AnalysisOptions,
    earlier: np.ndarray,
    test: np.ndarray,
    progress: StageProgress,
) -> Analysis:
    """Train on every row but those at ``test``, and place all.

    ``earlier`` gives for each row the position of itself or its subject in the current map's table,
    or -1.
    """
    target = target_of(table, options)
    unbiased = np.zeros(len(table.frame), bool)
    if target:
        assert current.target
        if current.target.positive in target.labels:  # Another class may have become the rarer.
            target = target.about(current.target.positive)
        unbiased = _held_out(current, target, earlier)
    rows = np.delete(np.arange(len(unbiased)), test)
    visible = target and target.withhold(unbiased).take(rows)
    if options.columns is None:
        selection, som = fit_map(table.take(rows), visible, options, progress, current.som)
    else:
        # Weights stay with the columns. Learned anew, they would flatter each candidate in its own
        # distance, most of all one that has too few rows to learn them from.
        kinds = {name: table.kinds[name] for name in options.columns}
        read = [name for name in current.som.space_.columns if name in table.kinds]
        chosen = Table(table.frame[list(dict.fromkeys([*kinds, *read]))], kinds).take(rows)
        training = span(partial(progress, TRAINING), 0, 0.9)
        selection, som = None, clone(current.som)
        som.fit(chosen, visible, progress=training, start_from=current.som, keep_weights=True)
    analysis = Analysis.of(table, options, selection, som, target, unbiased)
    return replace(analysis, inherited=selection is None)


def _held_out(current: Analysis, target: Target, earlier: np.ndarray) -> np.ndarray:
    """Keep each earlier subject on its side, since its target may have shaped what is inherited."""
    assert current.target
    before, after, options = current.target.subject_codes, target.subject_codes, current.options

    def subjects_with(old_rows: np.ndarray) -> np.ndarray:
        inherited = (earlier >= 0) & (np.bincount(before, old_rows) > 0)[before[earlier]]
        return (np.bincount(after, inherited) > 0)[after]

    seen = subjects_with(current.target.known & ~current.unbiased)
    fresh = held_out_rows(target, options.holdout, options.random_state)
    return target.known & ~seen & (subjects_with(current.unbiased) | fresh)

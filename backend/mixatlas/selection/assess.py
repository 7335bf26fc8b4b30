"""Nested cross-validation: the whole selection is repeated without the rows that test it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mixatlas._core.compute import thread_map
from mixatlas._core.progress import Progress
from mixatlas._core.stats import design_effect, draw_evenly
from mixatlas.data.holdout import labelled_folds
from mixatlas.data.inputs import Inputs
from mixatlas.data.target import Target
from mixatlas.errors import TargetError
from mixatlas.options.selection import SelectionOptions
from mixatlas.selection.eligible import eligible_kinds
from mixatlas.selection.expert_sample import ExpertSample, encode
from mixatlas.selection.experts.base import as_toggle
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.methods import select
from mixatlas.selection.performance import performance, verdict
from mixatlas.selection.report import Assessment, ColumnFrequency, Performance

_MIN_ROWS = 10  # Each of ten folds needs a row.
# A shorter table gets ten folds, not five, since each row left out makes a difference.
_SHORT_TABLE = 500
# Nearest neighbours take time in rows squared times columns, so the rows tested are limited.
_TESTED_ROWS = (500, 5_000)
_MAX_CELLS = 10_000_000


@dataclass(frozen=True)
class FoldChoices:
    """The columns that a selector chose for each fold, without seeing that fold's target."""

    folds: np.ndarray
    """Each row's fold, from 0; -1 for a row without a target."""
    columns: list[list[str]]
    """By fold."""
    set_aside: set[str]
    """The columns that any fold took for an identifier or a leak."""


def choose_in_folds(
    inputs: Inputs,
    options: SelectionOptions,
    folds: np.ndarray | None,
    rng: np.random.Generator,
    progress: Progress,
) -> FoldChoices:
    """Repeat the selection without each fold's target. Without ``folds``, some are dealt."""
    target = _assessable(inputs.target)
    if folds is None:
        folds = labelled_folds(target, 10 if target.known.sum() < _SHORT_TABLE else 5, rng)
    n_folds = int(folds.max()) + 1
    columns, set_aside = [], set()
    for fold in range(n_folds):
        progress(fold / n_folds)
        training = replace(inputs, target=target.withhold(folds == fold))
        _, candidates, outcome = select(training, options, rng)
        columns.append(candidates.sample.names[outcome.chosen].tolist())
        set_aside |= {warning.column for warning in candidates.warnings if warning.set_aside}
    return FoldChoices(folds, columns, set_aside)


def assess(
    inputs: Inputs, options: SelectionOptions, choices: FoldChoices, rng: np.random.Generator
) -> Assessment:
    """Classify each fold on the columns that were chosen without it."""
    target, kinds = _assessable(inputs.target), eligible_kinds(inputs, options)
    groups, folds, selections = target.subject_codes, choices.folds, choices.columns
    n_folds = len(selections)

    def draw(strata: np.ndarray) -> np.ndarray:
        known = np.flatnonzero(target.known)
        size = int(np.clip(_MAX_CELLS // len(kinds), *_TESTED_ROWS))
        return known[draw_evenly(strata[known], size, rng)]

    # Two samples: a plain one for accuracy, and one with enough of each class for balanced
    # accuracy.
    natural, even = (
        replace(encode(inputs.frame, kinds, rows, target.codes, groups, rng), folds=folds[rows])
        for rows in (draw(np.zeros_like(target.codes)), draw(target.codes))
    )
    inflation = design_effect(even.classes, even.groups)

    def test(columns_by_fold: list[list[str]]) -> Performance:
        credit = _credit(natural, columns_by_fold, balanced=False)
        balanced_credit = _credit(even, columns_by_fold, balanced=True)
        return performance(credit, balanced_credit, even.classes, inflation)

    selected = test(selections)
    all_columns = test([sorted(kinds.keys() - choices.set_aside) or sorted(kinds)] * n_folds)
    in_commonest = [each.classes == np.bincount(each.classes).argmax() for each in (natural, even)]
    majority = performance(in_commonest[0], in_commonest[1], even.classes, inflation)

    counts = Counter(name for columns in selections for name in columns)
    stability = sum(n * (n - 1) for n in counts.values()) / ((n_folds - 1) * counts.total())
    found = selected.balanced_accuracy_interval.low > majority.balanced_accuracy
    ranked = sorted(counts, key=lambda name: (-counts[name], name))
    return Assessment(
        **dict(selected),
        all_columns=all_columns,
        majority=majority,
        found_signal=found,
        verdict=verdict(selected, all_columns, majority, found, stability, natural.n_rows, target),
        frequencies=[ColumnFrequency(name=name, share=counts[name] / n_folds) for name in ranked],
        stability=stability,
        n_folds=n_folds,
        n_rows=natural.n_rows,
    )


def _assessable(target: Target | None) -> Target:
    """Return the target, or raise if it has too few rows for cross-validation."""
    if target is None:
        raise TargetError("Assessing a selection needs a target.")
    known = target.known
    classes, groups = target.codes[known], target.subject_codes[known]
    # With two rows or groups of each of two classes, every fold has something to learn from.
    spread = pd.Series(groups).groupby(classes).agg(["min", "max"])
    if len(classes) < _MIN_ROWS or (spread["min"] < spread["max"]).sum() < 2:
        raise TargetError(
            f"Assessing a selection needs at least {_MIN_ROWS} rows with a target, "
            "and two classes that each occur in two or more rows or groups."
        )
    return target


def _credit(sample: ExpertSample, selections: list[list[str]], *, balanced: bool) -> np.ndarray:
    """Classify each fold's rows on its selection. A tied vote earns its share of the credit."""
    position = {name: column for column, name in enumerate(sample.names)}
    knn = NearestNeighbours(sample)
    count = knn.votes if balanced else knn.unweighted_votes
    credit = np.zeros(sample.n_rows)

    def classify(fold: int) -> None:
        rows = np.flatnonzero(sample.folds == fold)
        subset = [position[name] for name in selections[fold]]
        votes = count(*as_toggle(subset), rows)[..., 0]
        winners = votes == votes.max(axis=1, keepdims=True)
        credit[rows] = winners[np.arange(len(rows)), sample.classes[rows]] / winners.sum(axis=1)

    thread_map(classify, np.unique(sample.folds))
    return credit

"""How wrong a map's scores are on rows whose target is known."""

import numpy as np
import pandas as pd

from mixatlas.boosting.scorer import Scorer
from mixatlas.data.coding import as_numbers, factorize
from mixatlas.segments import Explorer
from mixatlas.tables import Table


def current_losses(current: Explorer, rows: Table, units: np.ndarray) -> np.ndarray | None:
    """Return each row's loss under the current map's scores; None if it gives none."""
    scorer, outcomes, old = current.analysis.scorer, current.outcomes, current.table
    assert outcomes
    truth = rows.frame[outcomes.target.name]
    if scorer:
        alike = [name for name, kind in rows.kinds.items() if old.kinds.get(name) == kind]
        return scorer_losses(scorer, rows.frame[alike], truth)
    if not outcomes.rows.any():
        return None
    # A map from 0.2.0 or earlier scores a row by its unit.
    means = outcomes.unit_means(current.som.neighbours_)
    shares = outcomes.unit_shares(current.som.neighbours_)[units]
    return _losses(truth, outcomes.target.labels, shares, None if means is None else means[units])


def scorer_losses(scorer: Scorer, frame: pd.DataFrame, truth: pd.Series) -> np.ndarray:
    scores = scorer.score(frame)
    return _losses(truth, scorer.classes, scores.shares, scores.expected)


def guess_losses(truth: pd.Series, is_numeric: bool, weights: np.ndarray) -> np.ndarray:
    """Return the losses of giving every row these very rows' mean, or their class shares."""
    if is_numeric:
        return _losses(
            truth, [], np.empty(0), np.average(as_numbers(truth), weights=weights, keepdims=True)
        )
    codes, labels = factorize(truth)
    return _losses(truth, labels, np.bincount(codes, weights, len(labels)) / weights.sum(), None)


def _losses(
    truth: pd.Series, classes: list[str], shares: np.ndarray, expected: np.ndarray | None
) -> np.ndarray:
    """Return squared errors: of the expected value, or of the class shares (Brier's score).

    Unlike the log loss, that is finite for a class that the model has never seen.
    """
    if expected is not None:
        return (expected - as_numbers(truth)) ** 2
    codes, labels = factorize(truth)
    is_class = np.equal.outer(np.array(labels, object), classes)[codes]
    return ((shares - is_class) ** 2).sum(axis=1) + ~is_class.any(axis=1)

"""One model of an ensemble: scikit-learn's boosting on all folds but one, stopped by that one."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator
from threadpoolctl import ThreadpoolController

from mixatlas.boosting.binning import Binned
from mixatlas.boosting.features import Features
from mixatlas.boosting.link import Link
from mixatlas.boosting.sklearn_trees import trees_of
from mixatlas.boosting.trees import Trees
from mixatlas.data.target import Target

# Chosen on the tuning tables of `benchmarks.answers`, where nearby values do about as well.
_SETTINGS = {
    "learning_rate": 0.2,
    "min_samples_leaf": 8,
    "l2_regularization": 2.0,
    "max_iter": 200,
    "early_stopping": True,
    "n_iter_no_change": 10,
}
_LEAST_GAIN = 0.002  # Of the base rate's loss, in ten rounds.


class Style(NamedTuple):
    """How much one tree may say."""

    leaves: float
    """Times the square root of the rows."""
    least_leaves: int
    most_leaves: int
    depth: int
    features: float
    """The share of them that each split chooses from."""


GENTLE = Style(0.2, 4, 32, 6, 0.25)
"""Small, varied trees, which suit a weak or smooth signal."""
BOLD = Style(0.6, 12, 64, 10, 0.5)
"""Larger trees, for columns that matter only in combination."""


@dataclass(frozen=True)
class Training:
    """The rows that an ensemble learns from. All have a target."""

    binned: list[Binned]
    bins: np.ndarray
    """Columns x rows."""
    target: Target
    link: Link
    responses: np.ndarray
    folds: np.ndarray
    base_loss: float
    """The mean loss of predicting the same for every row."""


@dataclass(frozen=True)
class Member:
    model: BaseEstimator
    features: Features
    outputs: np.ndarray
    """The output that each of a round's trees adds to. A rare class may have none."""
    tested: np.ndarray
    """The rows of its own fold."""

    @classmethod
    def fit(cls, training: Training, fold: int, style: Style, seed: int) -> Self | None:
        """Return None if the other folds have nothing to learn, or this one nothing to test."""
        target, link = training.target, training.link
        y = training.responses[:, 0] if link.is_numeric else target.codes
        train, tested = (np.flatnonzero((training.folds == fold) == own) for own in (False, True))
        classes = np.unique(y[train])
        if not link.is_numeric:
            tested = tested[np.isin(y[tested], classes)]
        if len(classes) < 2 or not len(tested):
            return None
        features, seen = Features.learn(
            training.binned, training.bins[:, train], target.take(train), training.responses[train]
        )
        leaves = style.leaves * len(train) ** 0.5
        model = _estimator(link).set_params(
            **_SETTINGS,
            max_leaf_nodes=int(np.clip(leaves, style.least_leaves, style.most_leaves)),
            max_depth=style.depth,
            max_features=style.features,
            tol=_LEAST_GAIN * training.base_loss,
            random_state=seed + fold,
        )
        # Members run side by side on our own threads. OpenMP's would also change the rounding.
        with _thread_pools().limit(limits=1, user_api="openmp"):
            unseen = features.of(training.bins[:, tested])
            weights, tested_weights = target.take(train).weights, target.take(tested).weights
            model.fit(
                seen,
                y[train],
                weights,
                X_val=unseen,
                y_val=y[tested],
                sample_weight_val=tested_weights,
            )
        outputs = classes if link.kind == "softmax" else np.zeros(1, int)
        return cls(model, features, outputs[-model.n_trees_per_iteration_ :], tested)

    def losses(self, n_rounds: int) -> np.ndarray:
        """Return its fold's summed loss after 0, 1... rounds. It stays put once fitting stopped."""
        losses = -self.model.validation_score_ * len(self.tested)
        return np.pad(losses, (0, n_rounds + 1 - len(losses)), "edge")

    def trees(self, n_rounds: int) -> Trees:
        return trees_of(self.model, self.features, self.outputs, n_rounds)


def _estimator(link: Link) -> BaseEstimator:
    from sklearn import ensemble  # Scoring needs none of it, and would wait for the import.

    if not link.is_numeric:
        return ensemble.HistGradientBoostingClassifier()
    return ensemble.HistGradientBoostingRegressor(
        "poisson" if link.kind == "log" else "squared_error"
    )


_thread_pools = cache(ThreadpoolController)

"""One model of an ensemble: scikit-learn's boosting, with one fold held out for early stopping."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from mixatlas._core.compute import taking_turns
from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.features import MISSING, Features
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
    "n_iter_no_change": 5,
}
# Boosting stops once that many rounds have saved less than this share of the base rate's loss.
_LEAST_GAIN = 0.001
# With fewer cells than this, scikit-learn's fit is mostly Python, and two at once are slower.
_CELLS_FOR_THREADS = 200_000


class Style(NamedTuple):
    """The limits on one tree."""

    leaves: float
    """Leaves per square root of the rows, limited by the next two fields."""
    least_leaves: int
    most_leaves: int
    depth: int
    features: float
    """The share of the features that each split chooses from."""


GENTLE = Style(0.2, 4, 32, 6, 0.25)
"""Small, varied trees, which suit a weak or smooth signal."""
BOLD = Style(0.6, 12, 64, 10, 0.5)
"""Larger trees, for columns that matter only in combination."""


@dataclass(frozen=True)
class Training:
    """The rows that an ensemble learns from. All have a target."""

    table: BinnedTable
    target: Target
    link: Link
    responses: np.ndarray
    folds: np.ndarray
    start: np.ndarray
    """The outputs that predict the base rate."""
    base_loss: float
    """The mean loss of that prediction."""


@dataclass(frozen=True)
class Fold:
    """What a member sees: the rows of the other folds to learn from, then those of its own."""

    features: Features
    learned: np.ndarray
    tested: np.ndarray
    cells: np.ndarray
    """Those rows x features of levels, with NaN for a missing number."""

    @classmethod
    def of(cls, training: Training, fold: int) -> Self | None:
        """Return None if the other folds have nothing to learn, or this one nothing to test."""
        table, target, responses = training.table, training.target, training.responses
        learned, tested = (np.flatnonzero((training.folds == fold) == own) for own in (False, True))
        if not training.link.is_numeric:  # A class that was never learned cannot be tested.
            tested = tested[np.isin(target.codes[tested], target.codes[learned])]
        if not len(tested) or (responses[learned] == responses[learned[:1]]).all():
            return None
        features, cells = Features.learn(table, learned, target, responses)
        cells = np.vstack([cells, features.of(table, tested)])
        is_missing = cells == MISSING
        # scikit-learn cannot bin a column without any number, so such a column stays a constant.
        is_missing &= ~is_missing[: len(learned)].all(axis=0)
        return cls(features, learned, tested, np.where(is_missing, np.nan, cells))


@dataclass(frozen=True)
class Member:
    """A fitted model of the ensemble."""

    fold: Fold
    model: Any
    """scikit-learn's estimator."""
    outputs: np.ndarray
    """The output that each of a round's trees adds to. A rare class may have none."""

    @classmethod
    def fit(cls, training: Training, fold: Fold, style: Style, seed: int) -> Self:
        # Scoring rows needs no scikit-learn, and should not wait for its import.
        from sklearn import config_context, ensemble

        target, link, learned, tested = training.target, training.link, fold.learned, fold.tested
        model, y = ensemble.HistGradientBoostingClassifier(), target.codes
        if link.is_numeric:
            loss = "poisson" if link.kind == "log" else "squared_error"
            model, y = ensemble.HistGradientBoostingRegressor(loss), training.responses[:, 0]
        leaves = style.leaves * len(learned) ** 0.5
        model.set_params(
            **_SETTINGS,
            max_leaf_nodes=int(np.clip(leaves, style.least_leaves, style.most_leaves)),
            max_depth=style.depth,
            max_features=style.features,
            tol=_LEAST_GAIN * training.base_loss,
            random_state=seed,
        )
        # Members run side by side on our own threads. OpenMP's would also change the rounding.
        with (
            taking_turns() if fold.cells.size < _CELLS_FOR_THREADS else nullcontext(),
            _thread_pools().limit(limits=1, user_api="openmp"),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            model.fit(
                fold.cells[: len(learned)],
                y[learned],
                target.take(learned).weights,
                X_val=fold.cells[len(learned) :],
                y_val=y[tested],
                sample_weight_val=target.take(tested).weights,
            )
        outputs = np.unique(y[learned]) if link.kind == "softmax" else np.zeros(1, int)
        return cls(fold, model, outputs[-model.n_trees_per_iteration_ :])

    def losses(self, n_rounds: int) -> np.ndarray:
        """Return its fold's summed loss after 0, 1... rounds; constant once fitting has stopped."""
        losses = -self.model.validation_score_ * len(self.fold.tested)
        return losses.take(np.arange(n_rounds + 1), mode="clip")

    def trees(self, n_rounds: int) -> Trees:
        """Return the trees of the first rounds, with their splits restated in columns and bins."""
        return trees_of(self.model, self.fold.features, self.outputs, n_rounds)


_thread_pools = cache(ThreadpoolController)  # First called once scikit-learn has loaded OpenMP.

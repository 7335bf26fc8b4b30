"""One model of an ensemble: trees boosted on all folds but one, and stopped by that one."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.features import Features
from mixatlas.boosting.growing import LOSSES, MISSING, NODE, fill_derivatives, grow_round
from mixatlas.boosting.link import Link
from mixatlas.boosting.trees import MAX_BINS, Trees
from mixatlas.data.target import Target

# Boosting stops once the last ten rounds have saved less than this share of the base rate's loss.
# All three were chosen on the tuning tables of `benchmarks.answers`.
_LEAST_GAIN = 0.002
_PATIENCE = 10
_MOST_ROUNDS = 200


class Style(NamedTuple):
    """The limits on one tree."""

    leaves: float
    """A tree has this times the square root of the rows, within the next two bounds."""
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
    """Those rows x features of levels."""

    @classmethod
    def of(cls, training: Training, fold: int) -> Self | None:
        """Return None if the other folds have nothing to learn, or this one nothing to test."""
        table, target, responses = training.table, training.target, training.responses
        learned, tested = (np.flatnonzero((training.folds == fold) == own) for own in (False, True))
        if not training.link.is_numeric:  # A class that was never learned cannot be tested.
            tested = tested[responses[learned].any(axis=0)[target.codes[tested]]]
        if not len(tested) or (responses[learned] == responses[learned[:1]]).all():
            return None
        features, cells = Features.learn(table, learned, target, responses)
        cells = np.ascontiguousarray(np.vstack([cells, features.of(table, tested)]))
        return cls(features, learned, tested, cells)


@dataclass(frozen=True)
class Member:
    """A fitted model of the ensemble."""

    fold: Fold
    rounds: list[bytes]
    """Each round's nodes. NumPy joins many arrays of records far more slowly than bytes."""
    tested_losses: list[float]
    """The summed loss on its own fold after 0, 1... rounds."""

    @classmethod
    def fit(cls, training: Training, fold: Fold, style: Style, rng: np.random.Generator) -> Self:
        link, n_learned = training.link, len(fold.learned)
        rows = np.r_[fold.learned, fold.tested]
        weights = training.target.take(rows).weights
        weights = np.ones(len(rows)) if weights is None else weights.astype(float)
        start = link.base_rate(training.target.take(fold.learned))
        outputs, responses = np.tile(start, (len(rows), 1)), training.responses[rows]
        # Two classes have one output, which is the second class's.
        by_output = np.ascontiguousarray(responses[:n_learned, -len(start) :], float)
        grown_for = np.flatnonzero(by_output.any(axis=0))
        tested_weights = weights[n_learned:] / weights[n_learned:].mean()

        def tested_loss() -> float:
            losses = link.losses(outputs[n_learned:], responses[n_learned:])
            return float((losses * tested_weights).sum())

        leaves = int(np.clip(style.leaves * n_learned**0.5, style.least_leaves, style.most_leaves))
        shape = len(grown_for), 2 * leaves - 1, math.ceil(style.features * fold.cells.shape[1])
        derivatives = np.empty((len(start), n_learned, 2))
        nodes = np.zeros(shape[0] * shape[1], NODE)
        grid = fold.cells, fold.features.n_levels, derivatives, grown_for, style.depth
        least_gain = _LEAST_GAIN * training.base_loss * len(fold.tested)
        rounds, losses = [], [tested_loss()]
        while len(rounds) < _MOST_ROUNDS and _is_improving(losses, least_gain):
            fill_derivatives(LOSSES[link.kind], outputs, by_output, weights, derivatives)
            rounds.append(nodes[: grow_round(*grid, rng.random(shape), nodes, outputs)].tobytes())
            losses.append(tested_loss())
        return cls(fold, rounds, losses)

    def losses(self, n_rounds: int) -> np.ndarray:
        """Return its fold's summed loss after 0, 1... rounds. It stays put once fitting stopped."""
        return np.take(self.tested_losses, np.arange(n_rounds + 1), mode="clip")

    def trees(self, n_rounds: int) -> Trees:
        """Return the trees of the first rounds, with their splits restated in columns and bins."""
        nodes, features = np.frombuffer(b"".join(self.rounds[:n_rounds]), NODE), self.fold.features
        if not len(nodes):
            return Trees.none()
        is_leaf = nodes["to_left"] == 0
        roots, inner = np.flatnonzero(nodes["depth"] == 0), np.flatnonzero(~is_leaf)
        left = np.arange(len(nodes)) + nodes["to_left"]
        right = left + ~is_leaf
        columns = features.columns[nodes["feature"]]
        for side in (left[inner], right[inner]):
            columns[side[is_leaf[side]]] = columns[inner[is_leaf[side]]]

        levels = features.levels[nodes["feature"][inner]]
        is_right = levels > nodes["threshold"][inner, None].astype(np.uint8)
        is_right &= (levels != MISSING) | nodes["missing_right"][inner, None]
        goes_right = np.zeros((len(nodes), MAX_BINS // 8), np.uint8)
        goes_right[inner] = np.packbits(is_right, axis=1, bitorder="little")

        sizes = nodes["stop"] - nodes["start"]
        right_shares, values = sizes[right] / sizes, nodes["value"]
        for _ in range(nodes["depth"].max()):  # Each pass settles one more level above the leaves.
            values = (1 - right_shares) * values[left] + right_shares * values[right]
        return Trees(
            roots=roots.astype(np.int32),
            outputs=nodes["output"][roots],
            depths=np.maximum.reduceat(nodes["depth"], roots).astype(np.int32),
            columns=columns.astype(np.int32),
            children=np.column_stack([left, right]).astype(np.int32),
            goes_right=goes_right,
            right_shares=right_shares.astype(np.float32),
            values=values.astype(np.float32),
        )


def _is_improving(losses: list[float], least_gain: float) -> bool:
    if len(losses) <= _PATIENCE:
        return True
    return min(losses[-_PATIENCE:]) < losses[-_PATIENCE - 1] - least_gain

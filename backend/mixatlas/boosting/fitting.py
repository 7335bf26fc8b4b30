"""Fit a booster: a model for each fold, all stopped together, then averaged and calibrated."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from mixatlas._core.compute import thread_map
from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.stats import design_effect, draw_evenly, effective_size
from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.booster import Booster
from mixatlas.boosting.features import MOST_COLUMNS
from mixatlas.boosting.link import Link
from mixatlas.boosting.member import BOLD, GENTLE, Fold, Member, Style, Training
from mixatlas.boosting.trees import Trees
from mixatlas.data.holdout import labelled_folds
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target
from mixatlas.errors import TargetError

_N_FOLDS = 5  # Each member learns from four fifths of the rows, and is stopped by the rest.
_LEAST_MEMBERS = 2  # One for each style of tree, gentle and bold.
# Bold trees are chosen only if their loss is below this share of the gentle trees' loss, because
# gentle trees gain more when the members are averaged.
_CLEARLY_LOWER = 0.95
_LEAST_ROWS = 5_000  # The smallest sample, however many classes and columns there are.
# The budget that sets the number of members: the cells that they all go through in one round.
_CELLS_FOR_ALL_MEMBERS = 1_000_000
# The fixed cost of growing a tree, as a number of cells that would take as long.
_CELLS_A_TREE = 20_000


class Fitted(NamedTuple):
    """What :func:`fit_booster` returns."""

    booster: Booster
    start: np.ndarray
    """The outputs that predict the base rate."""
    members: list[tuple[Booster, np.ndarray]]
    """The models that ``booster`` averages, each with the positions of rows that it did not see."""


def fit_booster(
    frame: pd.DataFrame,
    kinds: Mapping[str, Kind],
    target: Target,
    rng: np.random.Generator,
    most_cells: int,
    progress: Progress = silent,
    thoroughness: float = 1,
) -> Fitted:
    """Model ``target`` by the columns in ``kinds``, whatever their order.

    Rows without a target are ignored, and the target's weights count in every loss and mean.
    Where the model does no better on unseen rows than chance would, it has no columns and predicts
    the base rate.

    Parameters
    ----------
    most_cells
        A table with more rows x columns x outputs is sampled. The sample keeps the rows of rare
        classes, and the predictions are corrected for that.
    thoroughness
        Boosting ends at the first round that has this share of the best round's gain on unseen
        rows. Below 1 it gives a simpler model.

    Examples
    --------
    >>> frame = pd.DataFrame({"age": np.arange(200) % 80})
    >>> target = Target.learn(frame["age"] > 60, "categorical")
    >>> fitted = fit_booster(frame, {"age": "numeric"}, target, np.random.default_rng(0), 10**6)
    >>> outputs = fitted.booster.outputs(pd.DataFrame({"age": [30, 70]}))
    >>> fitted.booster.link.shares(outputs).round().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    known = np.flatnonzero(target.counted)
    if not known.size:
        raise TargetError(f"No row has a value of the target {target.name!r} to learn from.")
    n_outputs = len(target.labels) if target.numbers is None and len(target.labels) > 2 else 1
    width = min(len(kinds), MOST_COLUMNS)
    strata = target.codes[known] if target.numbers is None else np.zeros(len(known), int)
    n_rows = max(most_cells // (width * n_outputs), _LEAST_ROWS)
    rows = rng.permutation(known[draw_evenly(strata, n_rows, rng)])
    frame = frame[list(kinds)].take(rows)
    training = _training(frame, kinds, _rescaled(target.take(rows)), rng)
    start = training.start

    # Averaging helps a short table most, and there it is cheap.
    affordable = _CELLS_FOR_ALL_MEMBERS // (n_outputs * (len(rows) * width + _CELLS_A_TREE))
    n_members = min(max(affordable, _LEAST_MEMBERS), training.folds.max() + 1)
    # scikit-learn swaps the process's warning filters as it fits. Two threads doing so would leave
    # the caller's filters changed, and make scikit-learn warn of its own doing.
    with warnings.catch_warnings(record=True):
        warnings.resetwarnings()  # It copies every filter for every column of every member.
        warnings.simplefilter("ignore")
        members = _fit_members(training, n_members, int(rng.integers(2**31)), progress)
    losses = _losses(members)
    gains = losses[0] - losses
    n_rounds = int(np.argmax(gains >= thoroughness * gains.max()))
    parts = [member.trees(n_rounds) for member in members]

    link, tested, moves = training.link, np.arange(len(rows)), np.zeros((len(rows), n_outputs))
    factor = 0.0
    if n_rounds:
        tested = np.concatenate([member.fold.tested for member in members])
        moves = np.concatenate(
            [_moves(training, *pair) for pair in zip(members, parts, strict=True)]
        )
        factor = _trust(training, tested, start, moves)
    if link.is_numeric:
        link = link.with_bands(start + factor * moves, training.target.take(tested))

    # Sampling classes unevenly shifts their logits by a constant, which this undoes.
    whole = link.base_rate(_rescaled(target.take(known)))
    trees = Trees.joined([Trees.none(), *parts])
    booster = Booster.of(training.table, trees, whole, link, factor / max(len(parts), 1))
    if link.kind == "log":
        # Averaging the members' logarithms predicts too little, and users add amounts up. So the
        # predictions are scaled until their mean is the target's.
        predicted = np.average(
            np.exp(booster.outputs(frame))[:, 0], weights=training.target.weights
        )
        booster = replace(booster, base=booster.base + whole - np.log(predicted))
    return Fitted(
        booster,
        whole,
        [
            (Booster.of(training.table, part, start, link, factor), rows[member.fold.tested])
            for part, member in zip(parts, members, strict=True)
        ],
    )


def _fit_members(training: Training, count: int, seed: int, progress: Progress) -> list[Member]:
    """Try both styles on the first folds, and fit the other folds in the better one."""
    folds = [*filter(None, thread_map(partial(Fold.of, training), range(count)))]

    def fit(jobs: Iterable[tuple[Style, int]], progress: Progress) -> list[Member]:
        def fit_one(job: tuple[Style, int]) -> Member:
            style, at = job
            return Member.fit(training, folds[at], style, seed + at)

        return thread_map(fit_one, jobs, progress)

    if len(folds) <= _LEAST_MEMBERS:  # Comparing styles would double the work, so use both.
        return fit(zip((GENTLE, BOLD), range(len(folds)), strict=False), progress)
    n_tried = len(folds) // 2
    tried = fit(product((GENTLE, BOLD), range(n_tried)), span(progress, 0, 0.6))
    gentle, bold = tried[:n_tried], tried[n_tried:]
    is_bold = _losses(bold).min() < _CLEARLY_LOWER * _losses(gentle).min()
    style, members = (BOLD, bold) if is_bold else (GENTLE, gentle)
    return members + fit(product([style], range(n_tried, len(folds))), span(progress, 0.6, 1))


def _losses(members: list[Member]) -> np.ndarray:
    """Return the loss on the members' own folds after 0, 1... rounds."""
    longest = max((member.model.n_iter_ for member in members), default=0)
    return sum((member.losses(longest) for member in members), np.zeros(longest + 1))


def _training(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], target: Target, rng: np.random.Generator
) -> Training:
    """Bin the rows, choose the link, and deal the rows into folds."""
    table = BinnedTable.learn(frame, kinds)
    link = Link.of(target)
    responses, start = link.responses(target), link.base_rate(target)
    base_loss = float(np.average(link.losses(start[None], responses), weights=target.weights))
    folds = labelled_folds(target, _N_FOLDS, rng)
    return Training(table, target, link, responses, folds, start, base_loss)


def _rescaled(target: Target) -> Target:
    """Give some rows' weights a mean of 1 again, since the trees' settings are stated in rows."""
    if target.weights is None:
        return target
    return replace(target, weights=target.weights / target.weights.mean())


def _moves(training: Training, member: Member, trees: Trees) -> np.ndarray:
    """Return rows x outputs: the sum of a member's trees on its own validation fold."""
    table = training.table
    alone = Booster.of(table, trees, 0 * training.start, training.link)
    return alone.explain_bins(table.bins[np.unique(trees.columns)][:, member.fold.tested])


def _trust(training: Training, rows: np.ndarray, start: np.ndarray, moves: np.ndarray) -> float:
    """Return the shrinkage factor for the trees' sum: near 1 for a clear signal, 0 for noise.

    It is the factor that fits the unseen rows best, times ``1 - 1 / ratio``. There ``ratio`` is the
    likelihood ratio statistic of that fit, which is about 1 on noise (James and Stein's rule).
    """
    link, responses = training.link, training.responses[rows]
    target = _rescaled(training.target.take(rows))
    weights = np.ones(len(rows)) if target.weights is None else target.weights

    def loss(factor: float) -> float:
        return float((link.losses(start + factor * moves, responses) * weights).sum())

    best = scipy.optimize.minimize_scalar(loss, bounds=(0, 2), options={"xatol": 0.01})
    noise = design_effect(target.codes, target.subject_codes) * (
        len(rows) / effective_size(weights)
    )
    if link.is_numeric:
        noise *= 2 * best.fun / len(rows)
    ratio = 2 * (loss(0) - best.fun)
    return best.x * (1 - noise / ratio) if ratio > noise else 0.0

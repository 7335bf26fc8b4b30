"""Fit a booster: a model for each fold, all stopped together, then averaged and calibrated."""

import warnings
import zlib
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from mixatlas._core.compute import thread_map
from mixatlas._core.progress import Progress, silent, span
from mixatlas._core.stats import design_effect, draw_evenly, effective_size
from mixatlas.boosting.binning import Binned
from mixatlas.boosting.booster import Booster
from mixatlas.boosting.features import MOST_COLUMNS
from mixatlas.boosting.link import Link
from mixatlas.boosting.member import BOLD, GENTLE, Member, Style, Training
from mixatlas.boosting.trees import Trees
from mixatlas.data.holdout import labelled_folds
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target
from mixatlas.errors import TargetError

_N_FOLDS = 5
_LEAST_MEMBERS = 2
_CLEARLY_LOWER = 0.95  # Gentle trees gain more from being averaged, so they win a near tie.
_LEAST_ROWS = 5_000
_CELLS_FOR_ALL_MEMBERS = 1_000_000
_CELLS_A_TREE = 20_000  # What growing a tree costs besides its rows, in cells that take as long.


class Fitted(NamedTuple):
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

    Of a table with over ``most_cells`` rows x columns x outputs, a sample is used. It keeps the
    rows of rare classes, and the predictions are corrected for that. Where the model does no better
    on unseen rows than chance would, it has no columns and predicts the base rate. It ends at the
    first round that has ``thoroughness`` of the best round's gain on those rows. The target's
    weights count in every loss and mean.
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
    training, start = _training(frame, kinds, _rescaled(target.take(rows)), rng)

    # Averaging helps a short table most, and there it is cheap.
    affordable = _CELLS_FOR_ALL_MEMBERS // (n_outputs * (len(rows) * width + _CELLS_A_TREE))
    n_members = min(max(affordable, _LEAST_MEMBERS), training.folds.max() + 1)
    # scikit-learn swaps the process's warning filters as it fits. Two threads doing so would leave
    # the caller's filters changed, and make scikit-learn warn of its own doing.
    with warnings.catch_warnings(record=True, action="ignore"):
        members = _fit_members(training, n_members, int(rng.integers(2**31)), progress)
    losses = _losses(members)
    gains = losses[0] - losses
    n_rounds = int(np.argmax(gains >= thoroughness * gains.max()))
    parts = [member.trees(n_rounds) for member in members]

    link, tested, moves = training.link, np.arange(len(rows)), np.zeros((len(rows), n_outputs))
    factor = 0.0
    if n_rounds:
        tested = np.concatenate([member.tested for member in members])
        alone = (Booster.of(training.binned, part, 0 * start, link) for part in parts)
        unseen = (frame.take(member.tested) for member in members)
        moves = np.concatenate(list(map(Booster.outputs, alone, unseen)))
        factor = _trust(training, tested, start, moves)
    if link.is_numeric:
        link = link.with_bands(start + factor * moves, training.target.take(tested))

    # Sampling classes unevenly shifts their logits by a constant, which this undoes.
    whole = _start(link, _rescaled(target.take(known)))
    trees = Trees.joined([Trees.none(), *parts])
    booster = Booster.of(training.binned, trees, whole, link, factor / max(len(parts), 1))
    if link.kind == "log":  # A mean of logarithms falls short, and amounts are added up.
        predicted = np.average(
            np.exp(booster.outputs(frame))[:, 0], weights=training.target.weights
        )
        booster = replace(booster, base=booster.base + whole - np.log(predicted))
    return Fitted(
        booster,
        whole,
        [
            (Booster.of(training.binned, part, start, link, factor), rows[member.tested])
            for part, member in zip(parts, members, strict=True)
        ],
    )


def _fit_members(training: Training, count: int, seed: int, progress: Progress) -> list[Member]:
    """Try both styles on the first folds, and fit the other folds in the better one."""

    def fit(job: tuple[Style, int]) -> Member | None:
        return Member.fit(training, job[1], job[0], seed)

    if count == _LEAST_MEMBERS:  # A trial would cost as much as the rest, so take one of each.
        return [*filter(None, thread_map(fit, [(GENTLE, 0), (BOLD, 1)], progress))]
    n_tried = count // 2
    tried = thread_map(fit, product((GENTLE, BOLD), range(n_tried)), span(progress, 0, 0.6))
    gentle, bold = ([*filter(None, fits)] for fits in (tried[:n_tried], tried[n_tried:]))
    is_bold = _losses(bold).min() < _CLEARLY_LOWER * _losses(gentle).min()
    style, members = (BOLD, bold) if is_bold else (GENTLE, gentle)
    others = thread_map(fit, product([style], range(n_tried, count)), span(progress, 0.6, 1))
    return [*members, *filter(None, others)]


def _losses(members: list[Member]) -> np.ndarray:
    """Return the loss on the members' own folds after 0, 1... rounds."""
    longest = max((member.model.n_iter_ for member in members), default=0)
    return sum((member.losses(longest) for member in members), np.zeros(longest + 1))


def _training(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], target: Target, rng: np.random.Generator
) -> tuple[Training, np.ndarray]:
    """Return the rows as a model sees them, and the outputs that boosting starts from."""
    learned = [Binned.learn(frame[name], kind) for name, kind in kinds.items()]
    learned.sort(key=lambda pair: (zlib.crc32(pair[1].tobytes()), pair[0].coding.name))
    binned, bins = [column for column, _ in learned], np.array([own for _, own in learned])
    link = Link.of(target)
    responses, start = link.responses(target), _start(link, target)
    base_loss = float(np.average(link.losses(start[None], responses), weights=target.weights))
    folds = labelled_folds(target, _N_FOLDS, rng)
    return Training(binned, bins, target, link, responses, folds, base_loss), start


def _rescaled(target: Target) -> Target:
    """Give some rows' weights a mean of 1 again, since the trees' settings are stated in rows."""
    if target.weights is None:
        return target
    return replace(target, weights=target.weights / target.weights.mean())


def _start(link: Link, target: Target) -> np.ndarray:
    """Return the outputs of the base rate. A class with no rows counts as having half a row."""
    if target.numbers is not None:
        return link.outputs_for(np.average(link.responses(target), 0, target.weights))
    counts = np.maximum(np.bincount(target.codes, target.weights, len(target.labels)), 0.5)
    return link.outputs_for(counts / counts.sum())


def _trust(training: Training, rows: np.ndarray, start: np.ndarray, moves: np.ndarray) -> float:
    """Return the factor on the trees' sum that fits unseen rows best, less what chance explains.

    On noise, the likelihood ratio of the best factor is about 1. Shrinking by its inverse is James
    and Stein's rule: it leaves a clear signal alone, and sends a doubtful one to the base rate.
    """
    link, responses = training.link, training.responses[rows]
    target = _rescaled(training.target.take(rows))
    weights = np.ones(len(rows)) if target.weights is None else target.weights

    def loss(factor: float) -> float:
        return float((link.losses(start + factor * moves, responses) * weights).sum())

    best = minimize_scalar(loss, bounds=(0, 2), options={"xatol": 0.01})
    noise = design_effect(target.codes, target.subject_codes) * (
        len(rows) / effective_size(weights)
    )
    if link.is_numeric:
        noise *= 2 * best.fun / len(rows)
    ratio = 2 * (loss(0) - best.fun)
    return best.x * (1 - noise / ratio) if ratio > noise else 0.0

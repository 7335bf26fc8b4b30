"""Find columns that would win for the wrong reason: identifiers, and leaks of the target."""

from typing import Literal

import numpy as np
import pandas as pd

from mixatlas.data.coding import MAX_VALUES, as_numbers, numbers_of
from mixatlas.data.counters import counts_rows
from mixatlas.data.inputs import Inputs
from mixatlas.data.kinds import Kind
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.experts.base import CORRECTNESS
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.report import ColumnWarning
from mixatlas.selection.screening import informative

LEAK_CORRELATION = 0.99  # A rank correlation with a numeric target that marks a leak.
LEAK_ERRORS = 0.05  # A leak makes at most this share of the errors that guessing makes.
# A column that makes at most this share of guessing's errors is strong, though not a leak.
_STRONG_ERRORS = 0.2
# Candidates are ranked by evidence and a leak ranks high, so only this many are tested.
_N_TESTED = 40
_MAX_ROWS = 1_000  # KNN's time grows with the square of the rows.
_MIN_ROWS = 30  # In fewer rows, even an ordinary category seldom repeats.


def identifiers(
    frame: pd.DataFrame, kinds: dict[str, Kind], sample: ExpertSample, pinned: list[str]
) -> list[ColumnWarning]:
    """Report categories that seldom repeat, and whole numbers that count the rows."""
    if len(frame) < _MIN_ROWS:
        return []
    # The sample only narrows the search; the whole column decides.
    varied = sample.bins.max(axis=1) + 1 >= min(sample.n_rows // 2, MAX_VALUES)
    return [
        _warning(name, "identifier", "identifies rows rather than describing them", pinned)
        for name in sample.names[np.where(sample.categorical, varied, sample.serial)]
        if _identifies(frame[name], kinds[name])
    ]


def _identifies(series: pd.Series, kind: Kind) -> bool:
    if kind == "categorical":
        return bool(series.nunique() > series.count() / 2)
    return kind == "numeric" and counts_rows(as_numbers(series))


def leaks(
    inputs: Inputs,
    sample: ExpertSample,
    evidence: np.ndarray,
    pinned: list[str],
    rng: np.random.Generator,
) -> list[ColumnWarning]:
    """Report columns that alone predict the target almost without fault.

    They are set aside if at least as many ordinary columns are informative. Otherwise they are
    all that the table has to say, as where every column determines the class, and they stay.
    """
    candidates = np.flatnonzero(informative(evidence))
    if inputs.target is None or not len(candidates):
        return []
    tested = sample.take_columns(candidates[:_N_TESTED]).at_most(_MAX_ROWS, rng)
    numeric = ~tested.categorical
    in_step = np.zeros(tested.n_columns, bool)
    if numeric.any():
        # Ranks keep the small values of a skewed column apart. A number that is missing for just
        # one class is a leak too, so it lies far from every rank.
        kinds = {name: inputs.kinds[name] for name in tested.names[numeric]}
        ranks = pd.DataFrame(numbers_of(inputs.frame[[*kinds]].take(tested.rows), kinds).T).rank()
        tested.values[numeric] = (ranks / _MAX_ROWS).fillna(-1).T
        if inputs.target.numbers is not None:
            of_target = pd.Series(inputs.target.numbers[tested.rows]).rank()
            with np.errstate(invalid="ignore", divide="ignore"):
                correlations = ranks.fillna(ranks.mean()).corrwith(of_target)
            in_step[numeric] = correlations.abs() >= LEAK_CORRELATION

    accuracy = NearestNeighbours(tested).criteria([], np.arange(tested.n_columns))[CORRECTNESS]
    errors = (1 - accuracy).clip(0)
    # Do not call a column a leak on the strength of a few lucky rows.
    errors += 2 * np.sqrt(errors / tested.n_rows)
    errors /= 1 - np.bincount(tested.classes, tested.weights).max()
    leaking = in_step | (errors <= LEAK_ERRORS)
    n_ordinary = len(candidates) - (leaking | (errors <= _STRONG_ERRORS)).sum()
    finding = "alone predicts the target almost perfectly, so it may give it away"
    return [
        _warning(name, "leak", finding, pinned, needed=n_ordinary < leaking.sum())
        for name in tested.names[leaking]
    ]


def _warning(
    name: str,
    reason: Literal["leak", "identifier"],
    finding: str,
    pinned: list[str],
    *,
    needed: bool = False,
) -> ColumnWarning:
    if name in pinned:
        action = "It stays because it is pinned."
    elif needed:
        action = "It stays because few other columns say anything; exclude it to do without."
    else:
        action = "It was set aside; pin it to use it."
    return ColumnWarning(
        column=name,
        reason=reason,
        set_aside=not needed and name not in pinned,
        message=f"{name!r} {finding}. {action}",
    )

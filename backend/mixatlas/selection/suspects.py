"""Find columns that would win for the wrong reason: identifiers, and leaks of the target."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixatlas.kinds import Kind
from mixatlas.selection.experts.base import CORRECTNESS
from mixatlas.selection.experts.knn import NearestNeighbours
from mixatlas.selection.report import ColumnWarning
from mixatlas.selection.sample import Sample
from mixatlas.selection.screening import informative

# Skill is balanced accuracy rescaled so that chance is 0 and perfection 1.
LEAK_SKILL = 0.95
_STRONG_SKILL = 0.8
_N_TESTED = 40
_MAX_ROWS = 1_000
_MIN_ROWS = 30


def identifiers(
    frame: pd.DataFrame, kinds: dict[str, Kind], sample: Sample, pinned: list[str]
) -> list[ColumnWarning]:
    """Report categories that seldom repeat, and whole numbers that count the rows."""
    if len(frame) < _MIN_ROWS:
        return []
    # The sample is only a sieve. Counters spread evenly, and so cannot crowd into a few steps.
    ordered = np.sort(sample.values, axis=1)
    n_values = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
    quartiles = ordered[:, np.arange(1, 4) * sample.n_rows // 4]
    even = (abs(quartiles - [0.25, 0.5, 0.75]) < 0.15).all(axis=1)
    varied = n_values > np.minimum(sample.n_rows / np.where(sample.categorical, 2, 1.2), 120)
    return [
        _warning(name, "identifier", "identifies rows rather than describing them", pinned)
        for name in sample.names[varied & (even | sample.categorical)]
        if _identifies(frame[name], kinds[name])
    ]


def _identifies(series: pd.Series, kind: Kind) -> bool:
    if kind == "categorical":
        return bool(series.nunique() > series.count() / 2)
    if kind != "numeric":
        return False
    numbers = series.to_numpy(np.float64, na_value=np.nan)
    dense = np.ptp(numbers) < 2 * len(numbers)
    return bool(dense and not (numbers % 1).any() and series.is_unique)


def leaks(
    sample: Sample, evidence: np.ndarray, pinned: list[str], rng: np.random.Generator
) -> list[ColumnWarning]:
    """Report columns that alone predict the class almost without fault.

    They are set aside if at least as many ordinary columns are informative. Otherwise they are
    all that the table has to say, as where every column determines the class, and they stay.
    """
    candidates = np.flatnonzero(informative(evidence))
    if not len(candidates):
        return []
    tested = sample.take_columns(candidates[:_N_TESTED]).at_most(_MAX_ROWS, rng)
    # A value that is missing for just one class is a leak too, so put it far from every number.
    missing = (tested.bins == tested.missing_bin) & ~tested.categorical[:, None]
    tested = replace(tested, values=np.where(missing, np.float32(-1), tested.values))
    accuracy = NearestNeighbours(tested).criteria([], np.arange(tested.n_columns))[CORRECTNESS]
    chance = np.bincount(tested.classes, tested.weights).max()
    skill = (accuracy - chance) / (1 - chance)

    leaking = np.flatnonzero(skill >= LEAK_SKILL)
    n_ordinary = len(candidates) - (skill >= _STRONG_SKILL).sum()
    return [
        _warning(
            tested.names[column],
            "leak",
            f"alone predicts the target for {accuracy[column]:.0%} of rows, so it may give it away",
            pinned,
            needed=n_ordinary < len(leaking),
        )
        for column in leaking
    ]


def _warning(
    name: str, reason: str, finding: str, pinned: list[str], *, needed: bool = False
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

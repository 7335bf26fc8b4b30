"""The lens of a guided map: rows are alike if a model of the target treats them alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.linear import principal_components, project
from mixatlas._core.progress import Progress
from mixatlas._core.stats import draw_by_weight, sample_rows
from mixatlas.boosting import Booster, fit_booster
from mixatlas.data.inputs import Inputs
from mixatlas.options.map import MapOptions

# The share of the guide's variance that the predictions hold; the reasons for them hold the rest.
# More gives sharper segments, and less gives plainer rules (docs/benchmarks.md).
_PREDICTIONS = 0.7
# A column's own distance keeps this much of its variance. It orders the rows that the model cannot
# tell apart, which would otherwise share one unit.
_OWN_DISTANCE = 0.04
# Boosting's last rounds add fine detail, which blurs the segments' rules and seldom holds up.
_THOROUGHNESS = 0.97

# The guide only lays out the map, so it can learn from fewer rows than the scorer.
_MOST_CELLS = 300_000
_MOST_DIMENSIONS = 16  # Each dimension slows every search for a row's unit.
# These two limit the rows that the principal components are taken from.
_MEASURED_ROWS = 10_000
_MEASURED_CELLS = 2_000_000


@dataclass(frozen=True)
class Guide:
    """Describes a row by its predicted classes, and by what each column contributes to them.

    Rows then lie together if they run the same risk for the same reasons. A threshold, an
    interaction or a set of risky categories becomes a gap on the map, which no weight on a column
    could make. The description is reduced to its principal components.
    """

    kind: ClassVar[str] = "guide"

    booster: Booster
    centre: np.ndarray
    components: np.ndarray
    """The description's entries x dimensions, scaled to a variance of 1 for each map column."""
    variances: np.ndarray
    influence: dict[str, float]
    """By column, the part of that variance which is due to it."""

    @classmethod
    def learn(
        cls,
        inputs: Inputs,
        weights: Mapping[str, float],
        rng: np.random.Generator,
        progress: Progress,
    ) -> Self | None:
        """Return None if nothing predicts the target. ``weights`` scale columns' contributions."""
        target = inputs.target
        assert target is not None
        # Model a number's ranks, so that a few huge values do not dominate the map.
        if target.numbers is not None:
            target = replace(target, numbers=_centred_ranks(target.numbers))
        frame, kinds = inputs.frame, inputs.kinds
        booster, *_ = fit_booster(frame, kinds, target, rng, _MOST_CELLS, progress, _THOROUGHNESS)
        n_outputs = len(booster.base)
        n_reasons = len(booster.columns) * n_outputs
        if not n_reasons:
            return None
        n_rows = int(np.clip(_MEASURED_CELLS // n_reasons, 500, _MEASURED_ROWS))
        rows = sample_rows(len(frame), n_rows)
        if target.weights is not None:
            rows = draw_by_weight(target.weights, len(rows), rng)
        some = frame[booster.columns].take(rows)
        described = booster.explain(some, lambda *parts: _describe(booster, *parts)).astype(float)
        centre = described.mean(axis=0)
        described -= centre
        own = np.square(described).mean(axis=0)
        if not own[n_reasons:].sum() > 1e-12:
            return None

        factors = np.repeat([float(weights.get(name, 1)) for name in booster.columns], n_outputs)
        reasons = factors**2 * (1 - _PREDICTIONS) / own[:n_reasons].sum()
        predictions = np.full(len(own) - n_reasons, _PREDICTIONS / own[n_reasons:].sum())
        scales = np.sqrt(len(kinds) * np.r_[reasons, predictions])
        directions, variances = principal_components(described * scales, _MOST_DIMENSIONS, rng)
        by_column = (own[:n_reasons] * reasons).reshape(-1, n_outputs).sum(axis=1)
        influence = by_column * variances.sum() / by_column.sum()
        return cls(
            booster,
            centre.astype(np.float32),
            np.ascontiguousarray(scales[:, None] * directions, np.float32),
            variances,
            dict(zip(booster.columns, influence.tolist(), strict=True)),
        )

    @property
    def columns(self) -> list[str]:
        return self.booster.columns

    def project(self, frame: pd.DataFrame) -> np.ndarray:
        def condense(outputs: np.ndarray, contributions: np.ndarray) -> np.ndarray:
            described = _describe(self.booster, outputs, contributions)
            return project(described, self.centre, self.components)

        return self.booster.explain(frame, condense)

    def to_state(self) -> State:
        influence = [self.influence[name] for name in self.columns]
        return vars(self) | {"booster": self.booster.to_state(), "influence": influence}

    @classmethod
    def from_state(cls, state: State) -> Self:
        booster = Booster.from_state(state["booster"])
        influence = dict(zip(booster.columns, state["influence"], strict=True))
        parts: State = {"booster": booster, "influence": influence}
        return cls(**state | parts)


def weights_beside_guide(names: list[str], options: MapOptions) -> dict[str, float]:
    """Return the weight of each column's own distance on a guided map.

    It is small, unless an expert has a view: a column with a given hierarchy counts in full, and
    so does the part of a given weight above 1.
    """
    weights = {}
    for name in names:
        square = (options.weights or {}).get(name, 1) ** 2
        if name not in (options.hierarchies or ()):
            square = _OWN_DISTANCE * square + (1 - _OWN_DISTANCE) * max(square - 1, 0)
        weights[name] = square**0.5
    return weights


def _centred_ranks(numbers: np.ndarray) -> np.ndarray:
    ranks = pd.Series(numbers).rank().to_numpy()
    return ranks - (np.count_nonzero(ranks == ranks) + 1) / 2


def _describe(booster: Booster, outputs: np.ndarray, contributions: np.ndarray) -> np.ndarray:
    """Square roots of shares give Hellinger's distance, in which 1% and 5% lie well apart."""
    roots = np.sqrt(booster.link.shares(outputs), dtype=np.float32)
    width = int(np.prod(contributions.shape[1:]))
    return np.hstack([contributions.reshape(len(roots), width), roots])

"""Each row's predicted target, and the three columns that do most to explain it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas._core.compute import exact_kernel
from mixatlas._core.records import Record
from mixatlas.boosting import Booster, fit_booster
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target

N_REASONS = 3

_MOST_CELLS = 2_500_000


class ScoreReason(Record):
    """A column that moves a row's score away from the base rate."""

    column: str
    value: str
    effect: float
    """What it adds to the log-odds of the class that ``text`` names, or to the expected number."""
    text: str


@dataclass(frozen=True)
class Scorer:
    """A calibrated model of the target, fitted to every row that has one."""

    booster: Booster
    start: np.ndarray
    """The booster's outputs for the base rate."""
    candidates: list[str]
    """The columns that it was offered. It may use fewer."""
    classes: list[str]
    about: str | None = None
    """The class whose share the reasons explain. None means each row's likeliest."""

    @classmethod
    def fit(cls, frame: pd.DataFrame, kinds: Mapping[str, Kind], target: Target, seed: int) -> Self:
        fitted = fit_booster(frame, kinds, target, np.random.default_rng(seed), _MOST_CELLS)
        return cls(fitted.booster, fitted.start, list(kinds), target.labels)

    def losses(self, frame: pd.DataFrame, target: Target) -> np.ndarray:
        """Return 2 x rows: the base rate's loss, then this model's.

        That is the log loss or, for a number, the squared error.
        """
        link, outputs = self.booster.link, [self.start[None], self.booster.outputs(frame)]
        if target.numbers is None:
            return np.array([link.losses(each, link.responses(target)) for each in outputs])
        return np.square([link.expected(each) - target.numbers for each in outputs])

    def explaining(self, label: str | None) -> Self:
        return replace(self, about=label)

    def score(self, frame: pd.DataFrame) -> "Scores":
        """Score rows. A column that ``frame`` lacks counts as unknown."""
        link = self.booster.link

        def condense(outputs: np.ndarray, contributions: np.ndarray) -> np.ndarray:
            weights = self._output_weights(link.shares(outputs))
            return np.hstack([outputs, _main_reasons(contributions, weights)])

        packed = self.booster.explain(frame, condense)
        outputs, places, effects = np.hsplit(packed, [-2 * N_REASONS, -N_REASONS])
        shares = link.shares(outputs)
        expected = link.expected(outputs) if link.is_numeric else None
        if expected is not None:  # An effect on a logarithm is a factor, so restate it as a sum.
            as_sum = expected[:, None] * -np.expm1(-effects) if link.kind == "log" else None
            effects = effects * link.unit if as_sum is None else as_sum
        return Scores(self, frame, shares, expected, places.astype(int), effects)

    def explained_classes(self, shares: np.ndarray) -> np.ndarray:
        """Return the class that each row's reasons are about."""
        if self.about is None:
            return shares.argmax(axis=1)
        return np.full(len(shares), self.classes.index(self.about))

    def _output_weights(self, shares: np.ndarray) -> np.ndarray:
        """Return rows x outputs: how much each output moves the log-odds that are explained."""
        if self.booster.link.is_numeric:
            return np.ones((len(shares), 1))
        own = self.explained_classes(shares)[:, None] == np.arange(len(self.classes))
        others = np.where(own, 0, shares + 1e-300)
        weights = own - others / others.sum(axis=1, keepdims=True)
        return np.ascontiguousarray(weights[:, -len(self.booster.base) :])

    def to_state(self) -> State:
        return vars(self) | {"booster": self.booster.to_state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        parts: State = {"booster": Booster.from_state(state["booster"])}
        return cls(**state | parts)


@dataclass(frozen=True)
class Scores:
    """What a scorer says of some rows."""

    scorer: Scorer
    frame: pd.DataFrame
    shares: np.ndarray
    """Rows x classes. The classes of a number are its fifths."""
    expected: np.ndarray | None
    places: np.ndarray
    """Rows x 3: each reason's place among the booster's columns, or -1 where there are fewer."""
    effects: np.ndarray

    def columns(self) -> dict[str, Any]:
        """Return ``share_<class>``, any ``expected``, and ``reason_1`` to ``reason_3``."""
        shares = zip(self.scorer.classes, self.shares.T, strict=True)
        columns: dict[str, Any] = {f"share_{label}": own for label, own in shares}
        if self.expected is not None:
            columns["expected"] = self.expected
        codes, reasons = self._reasons()
        texts = pd.array([*(text for _, _, text in reasons), ""], dtype="str")
        for rank, own in enumerate(codes.T, 1):
            columns[f"reason_{rank}"] = texts.take(own)
        return columns

    def records(self) -> Iterator[dict[str, Any]]:
        """Yield each row's ``shares``, ``expected`` and ``reasons``."""
        codes, reasons = self._reasons()
        stated = [{"column": name, "value": value, "text": text} for name, value, text in reasons]
        expected = [None] * len(codes) if self.expected is None else self.expected.tolist()
        rows = self.shares.tolist(), expected, codes.tolist(), self.effects.tolist()
        for shares, number, own, effects in zip(*rows, strict=True):
            pairs = zip(own, effects, strict=True)
            yield {
                "shares": dict(zip(self.scorer.classes, shares, strict=True)),
                "expected": number,
                "reasons": [stated[code] | {"effect": size} for code, size in pairs if code >= 0],
            }

    def _reasons(self) -> tuple[np.ndarray, list[tuple[str, str, str]]]:
        """Word each different reason once. Return rows x 3 codes into (column, value, text)."""
        if self.expected is None:
            leanings = [
                f"{way} likely {c}" for c in self.scorer.classes for way in ("less", "more")
            ]
            classes = self.scorer.explained_classes(self.shares)
            leaning = 2 * classes[:, None] + (self.effects > 0)
        else:
            leanings, leaning = ["lower", "higher"], (self.effects > 0).astype(int)
        codes = np.full(self.places.shape, -1)
        reasons: list[tuple[str, str, str]] = []
        for place in np.unique(self.places[self.places >= 0]).tolist():
            name = self.scorer.booster.columns[place]
            cells = np.nonzero(self.places == place)
            values, labels = factorize(_rounded(self.frame[name].take(cells[0])))
            labels.append(MISSING_LABEL.strip("()"))
            pairs, own = np.unique(
                values.astype(int) * len(leanings) + leaning[cells], return_inverse=True
            )
            codes[cells] = len(reasons) + own
            for value, way in zip(*np.divmod(pairs, len(leanings)), strict=True):
                label = labels[value].removesuffix(" 00:00:00")
                reasons.append((name, label, f"{name} is {label} ({leanings[way]})"))
        return codes, reasons


def _rounded(cells: pd.Series) -> pd.Series:
    """Keep six digits of computed numbers such as 1/3, but at least two decimals."""
    if cells.dtype != np.float64:
        return cells
    numbers = cells.to_numpy(copy=True)
    is_safe = (np.abs(numbers) > 1e-15) & (np.abs(numbers) < 1e12)  # Elsewhere this is inexact.
    scales = 10 ** np.maximum(5 - np.floor(np.log10(np.abs(numbers[is_safe]))), 2)
    numbers[is_safe] = np.round(numbers[is_safe] * scales) / scales
    return pd.Series(numbers, copy=False)


@exact_kernel
def _main_reasons(contributions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return rows x 6: the places of the columns with the largest effects, then those effects."""
    out = np.zeros((len(contributions), 2 * N_REASONS))
    for row in range(len(out)):
        places, effects = out[row, :N_REASONS], out[row, N_REASONS:]
        places[:] = -1
        for column in range(contributions.shape[1]):
            effect = 0.0
            for output in range(weights.shape[1]):
                effect += contributions[row, column, output] * weights[row, output]
            rank = N_REASONS
            while rank and abs(effect) > abs(effects[rank - 1]):
                rank -= 1
                if rank + 1 < N_REASONS:
                    places[rank + 1], effects[rank + 1] = places[rank], effects[rank]
                places[rank], effects[rank] = column, effect
    return out

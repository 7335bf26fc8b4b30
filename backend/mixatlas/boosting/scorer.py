"""Each row's predicted target, and the three columns that do most to explain it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas._core.archive import State
from mixatlas._core.compute import exact_kernel
from mixatlas._core.records import Record
from mixatlas.boosting import Booster, fit_booster
from mixatlas.data.coding import MISSING_LABEL, factorize
from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target

N_REASONS = 3

_TEXT = pa.large_string()
# The most cells (rows x columns x outputs) to learn from. It bounds the time of a long table.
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
    """Boosted trees that predict the target, and name the columns behind each prediction.

    Its shares are calibrated: of the rows that get 20% for a class, about 20% have that class.

    Examples
    --------
    >>> frame = pd.DataFrame({"age": np.arange(200) % 80})
    >>> target = Target.learn(frame["age"] > 60, "categorical")
    >>> scorer = Scorer.fit(frame, {"age": "numeric"}, target, seed=0)
    >>> scorer.score(pd.DataFrame({"age": [70]})).columns()["reason_1"][0]
    'age is 70 (more likely True)'
    """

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

    @property
    def columns(self) -> list[str]:
        """The columns that it uses."""
        return self.booster.columns

    def test(self, frame: pd.DataFrame, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """Return the predictions for some rows, and how wrong they are.

        The predictions are rows x classes of shares, or rows x 1 of numbers. The losses are
        2 x rows, the base rate's and then this model's: log losses, or a number's squared errors.
        """
        link, both = self.booster.link, [self.start[None], self.booster.outputs(frame)]
        if target.numbers is None:
            losses = [link.losses(each, link.responses(target)) for each in both]
            return link.shares(both[1]), np.array(losses)
        losses = [np.square(link.expected(each) - target.numbers) for each in both]
        return link.expected(both[1])[:, None], np.array(losses)

    def explaining(self, label: str | None) -> Self:
        return replace(self, about=label)

    def with_classes_scaled(self, factors: np.ndarray) -> Self:
        """Correct for a sample in which each row stands for its class's factor of rows."""
        link = self.booster.link
        shares = link.shares(self.start[None])[0] * factors
        start = link.outputs_for(shares / shares.sum())
        booster = replace(self.booster, base=self.booster.base + start - self.start)
        return replace(self, booster=booster, start=start)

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
        return Scores(self.classes, shares, expected, self, frame, places.astype(int), effects)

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
class Predictions:
    """The predicted target of some rows."""

    classes: list[str]
    shares: np.ndarray
    """Rows x classes. The classes of a number are its fifths."""
    expected: np.ndarray | None

    def columns(self) -> dict[str, Any]:
        """Return ``share_<class>`` and any ``expected``."""
        shares = zip(self.classes, self.shares.T, strict=True)
        columns: dict[str, Any] = {f"share_{label}": own for label, own in shares}
        return columns if self.expected is None else columns | {"expected": self.expected}

    def records(self) -> list[dict[str, Any]]:
        """Return each row's ``shares``, ``expected`` and ``reasons``, as plain values."""
        expected = [None] * len(self.shares) if self.expected is None else self.expected.tolist()
        rows = zip(self.shares.tolist(), expected, self._reason_records(), strict=True)
        return [
            {"shares": dict(zip(self.classes, shares, strict=True)), "expected": e, "reasons": why}
            for shares, e, why in rows
        ]

    def _reason_records(self) -> list[list[dict[str, Any]]]:
        return [[] for _ in self.shares]


@dataclass(frozen=True)
class Scores(Predictions):
    """A scorer's predictions, with the reasons for them."""

    scorer: Scorer
    frame: pd.DataFrame
    places: np.ndarray
    """Rows x 3: each reason's place among the booster's columns, or -1 where there are fewer."""
    effects: np.ndarray

    def columns(self) -> dict[str, Any]:
        """Return ``share_<class>``, any ``expected``, and ``reason_1`` to ``reason_3``."""
        columns, texts = super().columns(), self._reasons()[1]
        for rank in range(N_REASONS):
            own = texts.take(np.arange(rank, len(texts), N_REASONS))
            columns[f"reason_{rank + 1}"] = pd.array(own.fill_null(""), dtype="str")
        return columns

    def _reason_records(self) -> list[list[dict[str, Any]]]:
        names = self.scorer.booster.columns
        values, texts = (each.to_numpy(zero_copy_only=False).tolist() for each in self._reasons())
        slots = self.places.ravel().tolist(), values, self.effects.ravel().tolist(), texts
        stated = [
            {"column": names[place], "value": value, "effect": effect, "text": text}
            for place, value, effect, text in zip(*slots, strict=True)
            if place >= 0
        ]
        ends = np.count_nonzero(self.places >= 0, axis=1).cumsum().tolist()
        return [stated[start:stop] for start, stop in pairwise([0, *ends])]

    def _reasons(self) -> tuple[pa.Array, pa.Array]:
        """Return the cell and the wording of each row's three reasons in turn; null for none."""
        if self.expected is None:
            # "More likely 1" would seem to be about the cell.
            named = [f"class {c}" if c.isdecimal() else c for c in self.classes]
            ways = [f"{way} likely {c}" for c in named for way in ("less", "more")]
            classes = self.scorer.explained_classes(self.shares)
            way = 2 * classes[:, None] + (self.effects > 0)
        else:
            ways, way = ["lower", "higher"], (self.effects > 0).astype(int)
        names, places = self.scorer.booster.columns, self.places.ravel()
        is_empty = places < 0
        # The cells are worded column by column, and ``order`` then puts them back by row.
        order, parts = np.zeros(len(places), int), [pa.array([], _TEXT)]
        for place in np.flatnonzero(np.bincount(places[~is_empty])).tolist():
            slots = np.flatnonzero(places == place)
            order[slots] = sum(map(len, parts)) + np.arange(len(slots))
            parts.append(_cell_texts(self.frame[names[place]].take(slots // N_REASONS)))
        values = pa.concat_arrays(parts).take(pa.array(order, mask=is_empty))
        before = pa.array([f"{name} is " for name in names], _TEXT)
        after = pa.array([f" ({way})" for way in ways], _TEXT).take(way.ravel())
        pieces = before.take(pa.array(places, mask=is_empty)), values, after
        return values, pc.binary_join_element_wise(*pieces, pa.scalar("", _TEXT))


def _cell_texts(cells: pd.Series) -> pa.Array:
    """Word cells as ``factorize`` labels them, but with rounded numbers and no midnight."""
    if cells.dtype == np.float64:
        numbers = _rounded(cells.to_numpy(copy=True))
        # Arrow is much quicker than Python, and within these sizes it writes the same digits.
        is_plain = (np.abs(numbers) >= 1e-4) & (np.abs(numbers) < 1e10)
        texts = pa.array(numbers).cast(_TEXT)
        if is_plain.all():
            return texts
        return pc.replace_with_mask(texts, ~is_plain, _labels(pd.Series(numbers[~is_plain])))
    return _labels(cells)


def _labels(cells: pd.Series) -> pa.Array:
    codes, labels = factorize(cells)
    texts = [*(label.removesuffix(" 00:00:00") for label in labels), MISSING_LABEL.strip("()")]
    return pa.array(texts, _TEXT).take(codes.astype(int) % len(texts))


def _rounded(numbers: np.ndarray) -> np.ndarray:
    """Keep six digits of computed numbers such as 1/3, but at least two decimals. In place."""
    # Scaling by a power of ten is inexact outside this range, so other numbers are left alone.
    is_safe = (np.abs(numbers) > 1e-15) & (np.abs(numbers) < 1e12)
    scales = 10 ** np.maximum(5 - np.floor(np.log10(np.abs(numbers[is_safe]))), 2)
    numbers[is_safe] = np.round(numbers[is_safe] * scales) / scales
    return numbers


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

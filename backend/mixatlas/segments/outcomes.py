"""The target added up by unit: the sums from which claims and the target's layers are made."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats

from mixatlas._core.archive import State
from mixatlas._core.chance import FALSE_SEGMENTS
from mixatlas._core.stats import cross_counts, design_effects
from mixatlas._core.wording import amount, percent
from mixatlas.data.target import Target
from mixatlas.errors import TargetError
from mixatlas.segments.tallies import ratio

_PSEUDO_ROWS = 5


@dataclass(frozen=True)
class Outcomes:
    """The target of some rows, added up by unit."""

    target: Target
    counts: np.ndarray
    """Units x classes: the rows."""
    weighted: np.ndarray
    """Units x classes: what those rows weigh. Every share comes from this."""
    squares: np.ndarray
    """By unit, the sum of the rows' squared weights."""
    moments: np.ndarray | None
    """Units x 3, for a numeric target: weighted sums of deviations, of their squares, and of
    scaled ranks."""
    mean: float
    least: float
    most: float
    dependence: float
    """The design effect: how many rows are worth one independent row."""

    @classmethod
    def of(
        cls,
        target: Target,
        rows: np.ndarray,
        units: np.ndarray,
        n_units: int,
        dependence: float,
        ranks: np.ndarray | None = None,
    ) -> Self:
        """Add up the target of the rows under a mask, but for those that weigh nothing.

        A number is ranked among those rows, unless ``ranks`` gives every row's scaled rank.
        """
        rows = rows & target.counted
        target, units, n_classes = target.take(rows), units[rows], len(target.labels)
        counts = cross_counts(units, target.codes, n_units, n_classes)
        weights, weighted, squares = target.weights, counts, counts.sum(axis=1)
        if weights is not None:
            weighted = cross_counts(units, target.codes, n_units, n_classes, weights)
            squares = np.bincount(units, weights * weights, n_units)
        moments, mean, least, most = None, 0.0, 0.0, 0.0
        if target.numbers is not None and len(units):
            average = partial(np.average, weights=weights)
            mean = float(average(target.numbers))
            least, most = float(target.numbers.min()), float(target.numbers.max())
            if ranks is None:
                scaled = stats.rankdata(target.numbers) - (len(units) + 1) / 2
                scaled -= average(scaled)
                scaled /= np.sqrt(average(scaled * scaled)) or 1
            else:
                scaled = ranks[rows]
            terms = target.numbers - mean, (target.numbers - mean) ** 2, scaled
            each = 1 if weights is None else weights
            moments = np.column_stack([np.bincount(units, term * each, n_units) for term in terms])
        return cls(target, counts, weighted, squares, moments, mean, least, most, dependence)

    def plus(self, other: Self) -> Self:
        """Add the outcomes of other rows, whose ranks are on the same scale."""
        if not (self.rows.any() and other.rows.any()):
            return other if other.rows.any() else self
        both = self, other
        mean = float(np.average([o.mean for o in both], weights=[o.weights.sum() for o in both]))
        return replace(
            self,
            counts=self.counts + other.counts,
            weighted=self.weighted + other.weighted,
            squares=self.squares + other.squares,
            moments=None if self.moments is None else self._about(mean) + other._about(mean),
            mean=mean,
            least=min(self.least, other.least),
            most=max(self.most, other.most),
        )

    def _about(self, mean: float) -> np.ndarray:
        """Return the moments with deviations from another mean."""
        assert self.moments is not None
        (total, squares, ranks), shift = self.moments.T, self.mean - mean
        squares = squares + shift * (2 * total + shift * self.weights)
        return np.column_stack([total + shift * self.weights, squares, ranks])

    def centred(self) -> Self:
        """Shift ranks that were scaled on other rows, so that they add up to 0 as tests assume."""
        if self.moments is None:
            return self
        moments = self.moments.copy()
        moments[:, 2] -= self.weights * (moments[:, 2].sum() / self.weights.sum())
        return replace(self, moments=moments)

    def to_state(self) -> State:
        """Return the sums, and the target without its rows."""
        return vars(self) | {"target": vars(self.target.take(slice(0)))}

    @classmethod
    def from_state(cls, state: State) -> Self:
        parts: State = {"target": Target(**state["target"])}
        return cls(**state | parts)

    @property
    def rows(self) -> np.ndarray:
        """The rows in each unit."""
        return self.counts.sum(axis=1)

    @property
    def weights(self) -> np.ndarray:
        """What the rows in each unit weigh."""
        return self.weighted.sum(axis=1)

    def effective_rows(self, units: np.ndarray) -> float:
        """Return the effective sample size, (Σw)² / Σw², under a mask of units."""
        return float(self.weights[units].sum() ** 2 / (self.squares[units].sum() or 1))

    @property
    def overall(self) -> np.ndarray:
        """Each class's share of all rows."""
        return ratio(self.weighted.sum(axis=0), self.weighted.sum())

    @property
    def spread(self) -> float:
        """The standard deviation of a numeric target."""
        if self.moments is None:
            return 0.0
        return (self.moments[:, 1].sum() / self.weights.sum()) ** 0.5

    def focus(self, label: str | None = None) -> int:
        """Return a class's code; by default that of the class of interest."""
        labels = self.target.labels
        if label is None:  # A numeric target has no class of interest, so its top fifth is used.
            label = labels[-1] if self.target.positive is None else self.target.positive
        if label not in labels:
            raise TargetError(f"The target {self.target.name!r} has no class {label!r}.")
        return labels.index(label)

    def unit_shares(self, neighbours: np.ndarray) -> np.ndarray:
        """Estimate each unit's class shares (units x classes)."""
        return self._steadied(self.weighted, neighbours)

    def unit_means(self, neighbours: np.ndarray) -> np.ndarray | None:
        """Estimate each unit's mean of a numeric target."""
        if self.moments is None:
            return None
        return self.mean + self._steadied(self.moments[:, :1], neighbours)[:, 0]

    def _steadied(self, sums: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        """Average by unit, shrunk toward the neighbourhood's mean, and that toward the map's."""
        own = np.column_stack([sums, self.weights])
        around = own + sum(own[side] * (side >= 0)[:, None] for side in neighbours.T)
        estimate = ratio(sums.sum(axis=0), self.weights.sum())
        for totals in (around, own):
            estimate = (totals[:, :-1] + _PSEUDO_ROWS * estimate) / (totals[:, -1:] + _PSEUDO_ROWS)
        return estimate

    def write(self, value: float) -> str:
        """Write a headline's figure: a mean of a numeric target, or else a share."""
        if self.moments is None:
            return percent(value, fine=True)
        return amount(value, scale=self.spread)


def dependence_of(target: Target, rows: np.ndarray) -> float:
    """Return how many of the rows under a mask are worth one independent row.

    This is the design effect, raised by how unsure it is when it rests on few subjects. At most,
    a whole subject counts as one row.
    """
    subjects, _ = pd.factorize(target.subject_codes[rows])
    sizes = np.bincount(subjects)
    if len(sizes) < 2:
        return max(len(subjects), 1)
    effect = design_effects(target.codes[rows], subjects).max(initial=1)
    if target.numbers is not None and np.ptp(numbers := target.numbers[rows]):
        # The interval uses the numbers and the test uses their ranks, so allow for both.
        for values in (numbers, stats.rankdata(numbers)):
            deviations = values - values.mean()
            sums = np.bincount(subjects, deviations)
            effect = max(effect, sums @ sums / (deviations @ deviations))
    doubt = stats.t.isf(FALSE_SEGMENTS, len(sizes) - 1) / stats.norm.isf(FALSE_SEGMENTS)
    return float(min(effect * doubt**2, sizes @ sizes / len(subjects)))

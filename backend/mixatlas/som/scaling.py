"""Make columns comparable."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mixatlas._core.records import Record
from mixatlas.data.sample import SampledColumn
from mixatlas.errors import ColumnError
from mixatlas.hierarchy import Hierarchy
from mixatlas.hierarchy.distances.onehot import APART
from mixatlas.options.map import Scaling

# Squares of numbers beyond this, summed over columns, would overflow float32.
_LARGEST = 1e16
_SMALLEST = 1e-300  # A spread is divided by, so it must not be 0.
# Lower than the limit above, to leave room for multiplying by a column's weight.
_WIDEST_UNSCALED = 1e13
_ROWS_FOR_SHAPE = 10_000  # Enough to know a median and a deviation to about 1%.

# A column that is nearly all one value must not send its few other rows far away.
_LEAST_NUMBER_SPREAD = 0.3
_LEAST_CATEGORY_SPREAD = 0.5


class Scale(Record):
    """Turns a number into ``((x - centre) / spread)``, or its ``arcsinh`` over ``soft_spread``.

    The ``arcsinh`` is straight near the centre and a logarithm far from it. An outlier then
    cannot pull the map apart, yet a worse one still has the larger error.
    """

    centre: float = 0.0
    spread: float = 1.0
    soft_spread: float | None = None

    @classmethod
    def of_numbers(cls, column: SampledColumn, scaling: Scaling) -> Self:
        width = column.high - column.low
        if scaling == "none" and width > _WIDEST_UNSCALED:
            raise ColumnError(
                f"Column {column.name!r} spans {width:.3g}, which is too wide to map unscaled. "
                "Choose a scaling other than 'none'."
            )
        if scaling == "standard":
            mean, deviation = _moments(_known(column.all_values()), width)
            return cls(centre=mean, spread=deviation)
        median, tamed = _tame(column)
        if scaling != "auto":
            return cls(centre=median, spread=width if scaling == "range" else 1.0)
        deviation = _moments(tamed, np.ptp(tamed))[1]
        softened = np.arcsinh((tamed - median) / deviation)
        soft_spread = max(float(softened.std()), _LEAST_NUMBER_SPREAD)
        return cls(centre=median, spread=deviation, soft_spread=soft_spread)

    @classmethod
    def of_categories(cls, hierarchy: Hierarchy, scaling: Scaling) -> Self:
        """Return the scale of a categorical column, whose spread divides its tree's distances."""
        if scaling != "auto":
            return cls(spread=1 / APART if hierarchy.method == "onehot" else 1.0)
        shares = np.array(hierarchy.counts) / sum(hierarchy.counts)
        variance = (np.outer(shares, shares) * hierarchy.distances**2).sum() / 2
        return cls(spread=max(float(np.sqrt(variance)), _LEAST_CATEGORY_SPREAD))

    def undo(self, scaled: float) -> float:
        """Return the number that is scaled to ``scaled``, at weight 1."""
        straight = np.sinh(float(scaled) * self.soft_spread) if self.soft_spread else scaled
        return self.centre + self.spread * float(straight)


class Scales(NamedTuple):
    """The scales and weights of many columns, each field as columns x 1."""

    centres: np.ndarray
    spreads: np.ndarray
    is_soft: np.ndarray
    factors: np.ndarray

    @classmethod
    def of(cls, scales: Sequence[Scale], weights: Sequence[float]) -> Self:
        fields = [
            (scale.centre, scale.spread, scale.soft_spread or 0, weight / (scale.soft_spread or 1))
            for scale, weight in zip(scales, weights, strict=True)
        ]
        centres, spreads, soft, factors = np.array(fields, float).reshape(-1, 4).T[..., None]
        return cls(centres, spreads, soft > 0, factors.astype(np.float32))

    def apply(self, columns: list[np.ndarray]) -> list[np.ndarray]:
        """Return each column's scaled and weighted numbers, as ``float32``."""
        if not columns:
            return []
        scaled = np.array(columns, float)
        with np.errstate(over="ignore"):
            scaled -= self.centres
            scaled /= self.spreads
        out = scaled.clip(-_LARGEST, _LARGEST, out=np.empty(scaled.shape, np.float32))
        if self.is_soft.any():
            np.copyto(out, _arcsinh(out), where=self.is_soft)
        out *= self.factors
        return list(out.clip(-_LARGEST, _LARGEST, out=out))


def _arcsinh(numbers: np.ndarray) -> np.ndarray:
    """NumPy's own is vectorised only with AVX-512, and is otherwise eight times slower."""
    out = np.square(numbers)
    out += 1
    np.sqrt(out, out=out)
    out += np.abs(numbers)
    return np.copysign(np.log(out, out=out), numbers, out=out)


def skew(column: SampledColumn) -> float:
    """Return a numeric column's skewness without its extremes, and 0 for a categorical one."""
    if column.coding.is_categorical:
        return 0.0
    _, tamed = _tame(column)
    mean, deviation = _moments(tamed, np.ptp(tamed))
    scores = (tamed - mean) / deviation
    return float(np.mean(scores * scores * scores))


def _known(numbers: np.ndarray) -> np.ndarray:
    missing = np.isnan(numbers)
    return numbers[~missing] if missing.any() else numbers


def _moments(numbers: np.ndarray, width: float) -> tuple[float, float]:
    """Return the mean and the deviation, by way of fractions whose squares cannot overflow."""
    fractions = numbers - numbers[0]
    fractions /= width
    mean = fractions.mean()
    variance = np.einsum("i,i", fractions, fractions) / len(numbers) - mean**2
    return float(numbers[0] + mean * width), max(float(variance**0.5 * width), _SMALLEST)


def _tame(column: SampledColumn) -> tuple[float, np.ndarray]:
    """Return the median, and a sample of the numbers with its outliers pulled in.

    Nine in ten of the numbers that differ from the median lie within some distance of it. Any
    that lie over five times as far are moved to that limit.
    """
    numbers = _known(column.values)[:_ROWS_FOR_SHAPE]
    # The sampled rows are all equal, so take the spread from the whole column's range.
    if not numbers.size or not np.ptp(numbers):
        numbers = np.append(numbers, [column.low, column.high])
    median = float(np.sort(numbers)[len(numbers) // 2])
    gaps = np.sort(np.abs(numbers[numbers != median] - median))
    reach = 5 * gaps[int(0.9 * (len(gaps) - 1))]
    return median, numbers.clip(median - reach, median + reach)

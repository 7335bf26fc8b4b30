"""How a booster's outputs become predictions, and how wrong those are."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import scipy
from scipy.special import expit, softmax, xlogy

from mixatlas._core.stats import cross_counts
from mixatlas.data.target import Target

_MOST_KNOTS = 100  # More knots would not make the interpolated shares any smoother.


@dataclass(frozen=True)
class Link:
    """Two classes have one output, a logit. More have one each. A number has one.

    An amount, which is never negative and varies by more than its mean, is modelled by its
    logarithm under Poisson's loss. That suits a column of mostly zeros, and predicts no negatives.
    """

    kind: Literal["logit", "softmax", "identity", "log"]
    unit: float = 1.0
    """Numbers are fitted in this unit, so that neither huge nor tiny ones are lost to rounding."""
    knots: np.ndarray | None = None
    """For a number: rising outputs, between which ``band_shares`` are interpolated."""
    band_shares: np.ndarray | None = None
    """Knots x bands: how the rows with such an output spread over the target's fifths."""

    @classmethod
    def of(cls, target: Target) -> Self:
        """Choose the link for a target that is known in every row."""
        if target.numbers is None:
            return cls("logit" if len(target.labels) == 2 else "softmax")
        largest = float(np.abs(target.numbers).max()) or 1.0
        numbers = target.numbers / largest
        is_amount = numbers.min() >= 0 and numbers.std() > numbers.mean()
        return cls("log" if is_amount else "identity", largest * (float(numbers.std()) or 1.0))

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("identity", "log")

    def responses(self, target: Target) -> np.ndarray:
        """Return the target as rows x classes of 0 and 1, or rows x 1 of numbers in ``unit``."""
        if target.numbers is None:
            return np.eye(len(target.labels), dtype=np.float32)[target.codes]
        return target.numbers[:, None] / self.unit

    def base_rate(self, target: Target) -> np.ndarray:
        """Return the outputs that predict the target's mean or its classes' overall shares.

        A class with no rows counts as having half a row, so that its logit is finite.
        """
        if target.numbers is not None:
            return self.outputs_for(np.average(self.responses(target), 0, target.weights))
        counts = np.maximum(np.bincount(target.codes, target.weights, len(target.labels)), 0.5)
        return self.outputs_for(counts / counts.sum())

    def outputs_for(self, means: np.ndarray) -> np.ndarray:
        """Return the outputs that predict these mean responses."""
        if self.kind == "identity":
            return means
        return np.diff(np.log(means)) if self.kind == "logit" else np.log(means)

    def losses(self, outputs: np.ndarray, responses: np.ndarray) -> np.ndarray:
        """Return each row's log loss or, for a number, half its deviance."""
        if self.kind == "logit":
            return np.logaddexp(0, outputs[:, 0] * (responses[:, 0] - responses[:, 1]))
        means = self._means(outputs)
        if self.kind == "identity":
            return np.square(means - responses)[:, 0] / 2
        if self.kind == "log":
            return (xlogy(responses, responses / means) - responses + means)[:, 0]
        return -np.log(np.einsum("rc,rc->r", responses, means))

    def expected(self, outputs: np.ndarray) -> np.ndarray:
        """Return each row's predicted number."""
        return self._means(outputs)[:, 0] * self.unit

    def shares(self, outputs: np.ndarray) -> np.ndarray:
        """Return rows x classes of predicted shares. A number's classes are its bands."""
        if self.knots is None or self.band_shares is None:
            return self._means(outputs)
        bands = [np.interp(outputs[:, 0], self.knots, shares) for shares in self.band_shares.T]
        return np.column_stack(bands)

    def with_bands(self, outputs: np.ndarray, target: Target) -> Self:
        """Learn which share of rows falls in each band at each output, from held-out rows."""
        codes, n_bands = target.codes, len(target.labels)
        size = int(np.clip(len(codes) ** 0.5, 1, _MOST_KNOTS))
        knots = np.unique(np.quantile(outputs[:, 0], (np.arange(size) + 0.5) / size))
        nearest = np.searchsorted((knots[1:] + knots[:-1]) / 2, outputs[:, 0])
        counts = cross_counts(nearest, codes, len(knots), n_bands, target.weights).astype(float)
        counts = scipy.ndimage.gaussian_filter1d(counts, 1, axis=0) + 0.5 * counts.sum(
            axis=0
        ) / len(codes)
        return replace(self, knots=knots, band_shares=counts / counts.sum(axis=1, keepdims=True))

    def _means(self, outputs: np.ndarray) -> np.ndarray:
        if self.kind == "logit":
            return expit(np.hstack([-outputs, outputs]))
        if self.kind == "softmax":
            return softmax(outputs, axis=1)
        return np.exp(outputs) if self.kind == "log" else outputs

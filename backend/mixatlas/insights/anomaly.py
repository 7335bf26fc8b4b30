"""How unusual a row is: the share of training rows that lie closer to their unit."""

from typing import NamedTuple, Self

import numpy as np

_DECIMALS = 6


class Calibration(NamedTuple):
    """Points on the distribution of the training rows' errors."""

    errors: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, errors: np.ndarray) -> Self:
        ordered = np.sort(errors)
        # Points crowd towards the top, where the order of rows matters most.
        from_top = np.geomspace(1, len(ordered), 500)
        ranks = np.concatenate([np.linspace(1, len(ordered), 1000), from_top]).astype(int)
        points = np.unique(ordered[-ranks])
        return cls(points, np.searchsorted(ordered, points) / len(ordered))

    def score(self, errors: np.ndarray) -> np.ndarray:
        """Return 0 to 1 for each squared distance; 1 is further out than any training row."""
        return np.interp(errors, self.errors, self.shares, right=1).round(_DECIMALS)

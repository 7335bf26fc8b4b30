"""How unusual a row is: the share of training rows with a smaller misfit."""

from typing import NamedTuple, Self

import numpy as np

_DECIMALS = 6


class Calibration(NamedTuple):
    """Points on the distribution of the training rows' misfits."""

    errors: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, misfits: np.ndarray) -> Self:
        ordered = np.sort(misfits)
        # Points crowd towards the top, where the order of rows matters most.
        from_top = np.geomspace(1, len(ordered), 500)
        ranks = np.concatenate([np.linspace(1, len(ordered), 1000), from_top]).astype(int)
        points = np.unique(ordered[-ranks])
        return cls(points, np.searchsorted(ordered, points) / len(ordered))

    def score(self, misfits: np.ndarray) -> np.ndarray:
        """Return 0 to 1 for each misfit; 1 is further out than any training row."""
        return np.interp(misfits, self.errors, self.shares, right=1).round(_DECIMALS)

"""Predictions by unit, for a map that was stored without a model of its target."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixatlas._core.archive import State
from mixatlas.boosting.scorer import Predictions
from mixatlas.som import FittedMap


@dataclass(frozen=True)
class UnitScorer:
    """Gives a row what the held-out rows of its unit had. It is used like a ``Scorer``."""

    som: FittedMap
    classes: list[str]
    shares: np.ndarray
    """Units x classes."""
    means: np.ndarray | None
    """Each unit's mean of a numeric target."""

    @property
    def columns(self) -> list[str]:
        return self.som.columns_

    def score(self, frame: pd.DataFrame) -> Predictions:
        units = self.som.predict(frame) if len(frame) else np.empty(0, int)
        expected = None if self.means is None else self.means[units]
        return Predictions(self.classes, self.shares[units], expected)

    def to_state(self) -> State:
        """Return all but the map, which the model holds."""
        return {"classes": self.classes, "shares": self.shares, "means": self.means}

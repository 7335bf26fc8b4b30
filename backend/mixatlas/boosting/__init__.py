"""Boosted trees of the target: how they are fitted, and how they predict and explain a row."""

from mixatlas.boosting.booster import Booster
from mixatlas.boosting.fitting import Fitted, fit_booster

__all__ = ["Booster", "Fitted", "fit_booster"]

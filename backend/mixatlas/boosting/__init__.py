"""Boosted trees of the target: fitted by scikit-learn, then kept and run as plain arrays."""

from mixatlas.boosting.booster import Booster
from mixatlas.boosting.fitting import Fitted, fit_booster

__all__ = ["Booster", "Fitted", "fit_booster"]

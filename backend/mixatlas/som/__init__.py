"""The self-organising map for mixed data."""

from mixatlas.som.estimator import GMixSOM
from mixatlas.som.fitted import Assignment
from mixatlas.som.quality import Quality, held_out_information
from mixatlas.som.training import Epoch

__all__ = ["Assignment", "Epoch", "GMixSOM", "Quality", "held_out_information"]

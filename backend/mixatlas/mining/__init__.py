"""Visual mining: plots of the chosen columns, and a decision tree that a person builds in them."""

from mixatlas.mining.splits import Line, Threshold, ValueSet
from mixatlas.mining.tree import ROOT, Tree
from mixatlas.mining.views import Range
from mixatlas.mining.workspace import Workspace

__all__ = ["ROOT", "Line", "Range", "Threshold", "Tree", "ValueSet", "Workspace"]

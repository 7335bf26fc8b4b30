"""Distances between a column's values, and the trees that hold them."""

from mixatlas.hierarchy.learn import learn_hierarchy, value_distances
from mixatlas.hierarchy.tree import Hierarchy

__all__ = ["Hierarchy", "learn_hierarchy", "value_distances"]

from .learn import value_distances as value_distances
from .value_tree import Hierarchy as Hierarchy

from .learn import learn_hierarchy as learn_hierarchy
from .learn import value_distances as value_distances
from .value_tree import Hierarchy as Hierarchy

"""A distance hierarchy: a tree whose leaves are a column's values, each 0.5 from the root."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mixatlas._core.records import Record


class Node(NamedTuple):
    """The leaves ``order[start:stop]``, which lie at most ``width`` apart."""

    start: int
    stop: int
    width: float
    parent: int
    """An index into :meth:`Hierarchy.nodes`; the root's is its own."""


class Hierarchy(Record):
    """The values of one categorical column, as a tree in which alike values are close.

    A map learns one for each categorical column, and keeps them in ``hierarchies_``. The distance
    between two values is the height, from 0 to 1, at which their branches join.

    Examples
    --------
    >>> from mixatlas import GMixSOM, examples
    >>> tree = GMixSOM().fit(examples.drink(), "Class").hierarchies_["Drink"]
    >>> between = dict(zip(tree.labels, tree.distances[tree.labels.index("Coke")]))
    >>> bool(between["Pepsi"] < between["Latte"])
    True
    """

    column: str
    method: str
    """The distance that it was learned by, or "expert"."""
    labels: list[str]
    """The text of each value. Counts and matrices follow this order."""
    counts: list[int]
    """Rows with each value."""
    order: list[int]
    """The leaves from left to right, as indexes into labels."""
    joins: list[float]
    """The distance, from 0 to 1, between each leaf and the next. It fixes the whole tree."""
    context: list[str]
    """The columns that it was learned from, the most informative first."""

    @property
    def distances(self) -> np.ndarray:
        """Path lengths between values: the widest join between their leaves."""
        size = len(self.labels)
        upper = np.maximum.accumulate(np.triu(np.tile([0.0, *self.joins], (size, 1)), 1), axis=1)
        place = np.argsort(self.order)
        return (upper + upper.T)[np.ix_(place, place)]

    @property
    def cpm(self) -> np.ndarray:
        """The depth of each two values' lowest common ancestor, 0.5 on the diagonal."""
        return (1 - self.distances) / 2

    def nodes(self) -> list[Node]:
        """Return every node, parents before their children. Equal joins make one node."""
        spans = [(0, len(self.labels), 0)]
        nodes, joins = [], np.array(self.joins)
        # Children are appended to ``spans`` as their parents are visited.
        for index, (start, stop, parent) in enumerate(spans):
            width = 0.0
            if stop - start > 1:
                inner = joins[start : stop - 1]
                width = inner.item(inner.argmax())
                cuts = [start + 1 + join for join in (inner == width).nonzero()[0].tolist()]
                spans += [(*span, index) for span in pairwise([start, *cuts, stop])]
            nodes.append(Node(start, stop, width, parent))
        return nodes

    def groups(self, levels: int = 2) -> list[list[str]]:
        """Return rows of value, group, supergroup, for an expert to edit and give back.

        The tree is cut at ``levels`` evenly spaced heights, and each group is named after its
        commonest value. A cell is empty where a value stands alone.
        """
        rows = [[self.labels[value]] for value in self.order]
        for level in range(1, levels + 1):
            height = (level + 0.5) / (levels + 1)
            cuts = [leaf + 1 for leaf, join in enumerate(self.joins) if join > height]
            for start, stop in pairwise([0, *cuts, len(rows)]):
                commonest = max(self.order[start:stop], key=self.counts.__getitem__)
                name = f"like {self.labels[commonest]}" if stop - start > 1 else ""
                for row in rows[start:stop]:
                    row.append(name)
        return rows

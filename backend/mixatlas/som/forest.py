"""All of a map's trees as one Euclidean space.

Each node is an axis, on which the values beneath it lie at ``sqrt((parent's width ** 2 - width
** 2) / 2)`` and the others at 0. The squares along a path then add up to the squared distance
between its two leaves. A unit lies at the mean of its values, so its distances to all ``k`` of a
column's values cost two walks over the tree, not ``k ** 2`` products.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas._core.compute import kernel
from mixatlas.hierarchy import Hierarchy


@dataclass(frozen=True)
class Forest:
    """The nodes of every tree, parents before their children."""

    parents: np.ndarray
    """A root is its own parent."""
    edges: np.ndarray
    """Nodes x 1: each axis's squared length."""
    leaves: np.ndarray
    """The node of each value."""

    @classmethod
    def of(cls, trees: list[Hierarchy], factors: list[float]) -> Self:
        """Join trees, each with its distances multiplied by a factor."""
        parents: list[int] = []
        edges, leaves = [], []
        for tree, factor in zip(trees, factors, strict=True):
            nodes, root = tree.nodes(), len(parents)
            parents += [root + node.parent for node in nodes]
            edges += [factor**2 * (nodes[n.parent].width ** 2 - n.width**2) / 2 for n in nodes]
            alone = {tree.order[n.start]: i for i, n in enumerate(nodes) if n.stop - n.start == 1}
            leaves += [root + alone[value] for value in range(len(alone))]
        return cls(
            np.array(parents, np.int64), np.array(edges, np.float32)[:, None], np.array(leaves, int)
        )

    def points(self, shares: np.ndarray) -> np.ndarray:
        """Turn units x values of shares into units x axes of coordinates."""
        return (np.sqrt(self.edges) * self._beneath(shares))[self.edges[:, 0] > 0].T

    def table(self, shares: np.ndarray) -> np.ndarray:
        """Return values x units of squared distances."""
        beneath = self._beneath(shares)
        roots = self.parents == np.arange(len(self.parents))
        lengths = self.edges * beneath**2
        _walk(self.parents, lengths, True)
        along_path = self.edges * (1 - 2 * beneath)
        along_path[roots] = lengths[roots]
        _walk(self.parents, along_path, False)
        return np.maximum(along_path[self.leaves], 0)

    def _beneath(self, shares: np.ndarray) -> np.ndarray:
        """Return nodes x units: the share of each unit's rows that lies beneath each node."""
        beneath = np.zeros((len(self.parents), len(shares)), np.float32)
        beneath[self.leaves] = shares.T
        _walk(self.parents, beneath, True)
        return beneath


@kernel
def _walk(parents: np.ndarray, values: np.ndarray, upward: bool) -> None:
    """Add each node's line to its ancestors' lines, or else to its descendants'."""
    for step in range(len(parents)):
        node = len(parents) - 1 - step if upward else step
        if parents[node] != node:
            source, target = values[node], values[parents[node]]
            if not upward:
                source, target = target, source
            for unit in range(len(source)):
                target[unit] += source[unit]

"""All of a map's trees as one Euclidean space.

Each node is an axis, on which the values beneath it lie at ``sqrt((parent's width ** 2 - width
** 2) / 2)`` and the others at 0. The squares along a path then add up to the squared distance
between its two leaves. A unit lies at the mean of its values, so its distances to all ``k`` of a
column's values cost two walks over the tree, not ``k ** 2`` products.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas._core.compute import kernel, row_blocks, thread_map
from mixatlas.hierarchy import Hierarchy

_CACHED_CELLS = 50_000  # Values x units whose nodes fit in a core's cache.


@dataclass(frozen=True)
class Forest:
    """The nodes of every tree, parents before their children."""

    parents: np.ndarray
    """A root is its own parent."""
    edges: np.ndarray
    """Each node's squared length as an axis."""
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
        return cls(np.array(parents, int), np.array(edges, np.float32), np.array(leaves, int))

    def points(self, shares: np.ndarray) -> np.ndarray:
        """Turn units x values of shares into units x axes of coordinates."""
        beneath = _beneath(self.parents, self.leaves, np.ascontiguousarray(shares, np.float32))
        return (np.sqrt(self.edges)[:, None] * beneath)[self.edges > 0].T

    def table(self, shares: np.ndarray) -> np.ndarray:
        """Return values x units of squared distances."""
        shares = np.ascontiguousarray(shares, np.float32)
        out = np.empty(shares.shape[::-1], np.float32)

        def fill(units: slice) -> None:
            _distances(self.parents, self.edges, self.leaves, shares[units], units.start, out)

        thread_map(fill, row_blocks(len(shares), max(_CACHED_CELLS // (len(out) + 1), 32)))
        return out


@kernel
def _beneath(parents: np.ndarray, leaves: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return nodes x units: the share of each unit's rows that lies beneath each node."""
    beneath = np.zeros((len(parents), len(shares)), np.float32)
    for value in range(len(leaves)):
        for unit in range(len(shares)):
            beneath[leaves[value], unit] = shares[unit, value]
    for node in range(len(parents) - 1, -1, -1):
        if parents[node] != node:
            own, above = beneath[node], beneath[parents[node]]
            for unit in range(len(own)):
                above[unit] += own[unit]
    return beneath


@kernel
def _distances(
    parents: np.ndarray,
    edges: np.ndarray,
    leaves: np.ndarray,
    shares: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Fill the columns of ``out`` from ``first``, one for each line of ``shares``.

    A unit's squared distance to a value is the unit's squared length, plus ``edge * (1 - 2 *
    share beneath)`` for each node on the value's path. The sums replace the shares in one array.
    """
    sums, length = _beneath(parents, leaves, shares), np.zeros(len(shares), np.float32)
    for node in range(len(parents) - 1, -1, -1):
        own, edge = sums[node], edges[node]
        for unit in range(len(own)):
            length[unit] += edge * own[unit] * own[unit]
        if parents[node] == node:
            for unit in range(len(own)):
                own[unit], length[unit] = length[unit], 0
    for node in range(len(parents)):
        if parents[node] != node:
            own, above, edge = sums[node], sums[parents[node]], edges[node]
            for unit in range(len(own)):
                own[unit] = above[unit] + (edge - (edge + edge) * own[unit])
    for value in range(len(leaves)):
        own, line = sums[leaves[value]], out[value, first:]
        for unit in range(len(own)):
            line[unit] = max(own[unit], np.float32(0))

"""A decision tree as plain data. It holds no rows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mixatlas._core.records import Record
from mixatlas._core.stats import cross_counts
from mixatlas.errors import MixatlasError
from mixatlas.mining.axes import TreeColumns
from mixatlas.mining.splits import Side, Split
from mixatlas.som import FittedMap
from mixatlas.tables import Table

if TYPE_CHECKING:
    from mixatlas.analysis import Analysis

ROOT = 1
MAX_SPLITS = 200
MAX_DEPTH = 30

_PSEUDO_ROWS = 2


class Tree(Record):
    """A decision tree over a map's columns, as a :class:`Workspace` builds and edits it.

    The root is node 1. Node ``n`` sends "yes" to node ``2n`` and "no" to node ``2n + 1``.

    Examples
    --------
    >>> Tree(splits={}, leaves={1: "No"}).path(1)  # A tree of one leaf asks nothing.
    []
    """

    splits: dict[int, Split]
    """By node."""
    leaves: dict[int, str]
    """The class that each of the other nodes predicts."""

    def path(self, node: int) -> list[tuple[Split, Side]]:
        """Return the answers that lead from the root to a node."""
        if node not in self.splits and node not in self.leaves:
            raise MixatlasError(f"The tree has no node {node}.")
        steps = [node >> up for up in reversed(range(depth_of(node)))]
        return [(self.splits[step // 2], side_of(step)) for step in steps]

    def route(
        self, columns: TreeColumns, rows: np.ndarray, node: int = ROOT
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each leaf under a node, "yes" first, with those of ``rows`` that reach it."""
        if node not in self.splits:
            yield node, rows
            return
        passing = self.splits[node].passes(columns, rows)
        yield from self.route(columns, rows.compress(passing), 2 * node)
        yield from self.route(columns, rows.compress(~passing), 2 * node + 1)

    def place(self, som: FittedMap, frame: pd.DataFrame) -> np.ndarray:
        """Return the leaf of each row of a frame that is typed like the map's table."""
        columns = TreeColumns.read(som, frame, self._names())
        leaves = np.empty(len(frame), np.int64)
        for leaf, rows in self.route(columns, np.arange(len(frame))):
            leaves[rows] = leaf
        return leaves

    def _names(self) -> set[str]:
        return {name for split in self.splits.values() for name in split.names}

    def shares(self, analysis: "Analysis", table: Table) -> dict[int, dict[str, float]]:
        """Return each leaf's probability of each class, from the analysed table's training rows."""
        target, leaves = analysis.target, sorted(self.leaves)
        assert target
        codes = target.withhold(analysis.unbiased).codes
        frame = table.take(slice(None), self._names()).frame
        places = np.searchsorted(leaves, self.place(analysis.som, frame))
        weighted = cross_counts(places, codes, len(leaves), len(target.labels), target.weights)
        by_leaf = zip(leaves, leaf_shares(weighted).tolist(), strict=True)
        return {leaf: dict(zip(target.labels, own, strict=True)) for leaf, own in by_leaf}


def leaf_shares(weighted: np.ndarray) -> np.ndarray:
    """Turn leaves x classes of training rows into probabilities.

    Two more rows, in the proportions of the whole tree, keep a small leaf from being certain.
    """
    steadied = weighted + _PSEUDO_ROWS * weighted.sum(axis=0) / weighted.sum()
    return steadied / steadied.sum(axis=1, keepdims=True)


def depth_of(node: int) -> int:
    return node.bit_length() - 1


def side_of(node: int) -> Side:
    return "no" if node % 2 else "yes"


def is_under(node: int, top: int) -> bool:
    """Say whether a node is ``top`` or one of its descendants."""
    return node >= top and node >> (depth_of(node) - depth_of(top)) == top

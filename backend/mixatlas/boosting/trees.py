"""Many small trees as arrays, and what each column adds to their sum for a row."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from mixatlas._core.compute import exact_kernel

MAX_BINS = 512  # Room for a category's 500 values, and one each for pooled and missing ones.
# The bins and sums of this many rows stay in the processor's cache while every tree is applied.
_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one list. Each tree adds to one output, such as a class's logit.

    A node's value is the mean of its leaves over the training rows. Each step down changes the
    value, and the change is credited to the column that was tested. A row's prediction is the
    roots' values plus those credits, so they explain it exactly (Saabas's path contributions).
    """

    roots: np.ndarray
    """By tree, as are the next two."""
    outputs: np.ndarray
    depths: np.ndarray
    columns: np.ndarray
    """By node, as are all that follow: the column tested. A leaf repeats its parent's."""
    children: np.ndarray
    """Nodes x 2. A leaf is both of its own children."""
    goes_right: np.ndarray
    """Nodes x 64 bytes, with a bit for each bin."""
    right_shares: np.ndarray
    """The share of the node's training rows that went right."""
    values: np.ndarray

    @classmethod
    def none(cls) -> Self:
        whole, real = np.empty(0, np.int32), np.empty(0, np.float32)
        bits = np.empty((0, MAX_BINS // 8), np.uint8)
        return cls(whole, whole, whole, whole, whole.reshape(0, 2), bits, real, real)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        offsets = np.cumsum([0, *(len(part.values) for part in parts)], dtype=np.int32)
        moved = [
            replace(part, roots=part.roots + offset, children=part.children + offset)
            for part, offset in zip(parts, offsets, strict=False)
        ]
        names = [field.name for field in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in moved]) for name in names))

    def contributions(self, bins: np.ndarray, n_outputs: int) -> np.ndarray:
        """Return rows x columns x outputs, given columns x rows of bins.

        Where a bin is negative, the value is unknown: the row goes both ways, in the proportions
        that the training rows did, and that column is credited with nothing.
        """
        out = np.zeros((bins.shape[1], len(bins), n_outputs), np.float32)
        nodes = self.columns, self.children, self.goes_right, self.right_shares, self.values
        _credit(np.ascontiguousarray(bins.T), self.roots, self.outputs, self.depths, nodes, out)
        return out


@exact_kernel
def _credit(
    bins: np.ndarray,
    roots: np.ndarray,
    outputs: np.ndarray,
    depths: np.ndarray,
    nodes: tuple[np.ndarray, ...],
    out: np.ndarray,
) -> None:
    """Add to ``out`` the change in a tree's value at each split, under the split's column."""
    columns, children, goes_right, _, values = nodes
    waiting, weights = np.empty(64, np.uint32), np.empty(64, np.float32)
    reached = np.empty(_ROWS_AT_ONCE, np.uint32)
    for first in range(0, len(bins), _ROWS_AT_ONCE):
        some, sums = bins[first : first + _ROWS_AT_ONCE], out[first : first + _ROWS_AT_ONCE]
        has_unknown = (some < 0).any()
        for tree in range(len(roots)):
            output = np.uint32(outputs[tree])
            reached[: len(some)] = roots[tree]
            # Move all rows one level at a time, so that the processor can overlap their steps. A
            # row stays put at its leaf, or at a test of a value that it lacks.
            for _ in range(depths[tree]):
                for row in range(len(some)):
                    node = reached[row]
                    column = np.uint32(columns[node])
                    value = some[row, column]
                    if value >= 0:
                        side = goes_right[node, np.uint32(value >> 3)] >> (value & 7) & 1
                        reached[row] = child = np.uint32(children[node, np.uint32(side)])
                        sums[row, column, output] += values[child] - values[node]
            for row in range(len(some) if has_unknown else 0):
                if children[reached[row], 0] != reached[row]:
                    _credit_both_ways(
                        some, row, reached[row], output, nodes, waiting, weights, sums
                    )


@exact_kernel
def _credit_both_ways(
    bins: np.ndarray,
    row: int,
    start: int,
    output: np.uint32,
    nodes: tuple[np.ndarray, ...],
    waiting: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """Finish a row's way down from ``start``, keeping a stack of the branches yet to follow."""
    columns, children, goes_right, right_shares, values = nodes
    waiting[0], weights[0], top = start, 1, 0
    while top >= 0:
        node, weight = waiting[top], weights[top]
        value = bins[row, columns[node]]
        if children[node, 0] == node:
            top -= 1
        elif value < 0:
            waiting[top], weights[top] = children[node, 0], weight * (1 - right_shares[node])
            top += 1
            waiting[top], weights[top] = children[node, 1], weight * right_shares[node]
        else:
            waiting[top] = children[node, goes_right[node, value >> 3] >> (value & 7) & 1]
            out[row, columns[node], output] += weight * (values[waiting[top]] - values[node])

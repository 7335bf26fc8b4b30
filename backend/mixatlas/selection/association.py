"""How strongly columns go with each other, whatever their kinds."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixatlas._core.compute import row_blocks, thread_map
from mixatlas.selection.expert_sample import ExpertSample

MAX_LEVELS = 32  # Rarer values of a category are pooled, since each costs as much as a column.
_COLUMNS_PER_BLOCK = 500  # Bounds the memory of a wide table.


@dataclass(frozen=True)
class ColumnVectors:
    """Columns as blocks of centred vectors, scaled so that each spans orthonormal directions.

    The squared products of two blocks sum to r² for two numbers, to η² for a number and a
    category, and to φ² for two categories.
    """

    vectors: np.ndarray
    """Vectors x rows: one for a numeric column, and one for each value of a categorical one."""
    starts: np.ndarray
    """Each column's first vector."""
    ranks: np.ndarray
    """The number of directions of each column, at least 1."""

    @classmethod
    def of(cls, sample: ExpertSample, weights: np.ndarray) -> Self:
        centred = sample.values - (sample.values * weights).sum(axis=1, keepdims=True)
        centred *= np.sqrt(weights)
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
        if not sample.categorical.any():
            ranks = np.ones(sample.n_columns, int)
            return cls(centred.astype(np.float32), np.arange(sample.n_columns), ranks)
        return cls._stack(
            [
                _indicators(bins, weights) if categorical else vector[None]
                for categorical, bins, vector in zip(
                    sample.categorical, sample.bins, centred, strict=True
                )
            ]
        )

    @classmethod
    def of_classes(cls, sample: ExpertSample) -> Self:
        return cls._stack([_indicators(sample.classes, sample.weights, sample.n_classes)])

    @classmethod
    def _stack(cls, blocks: list[np.ndarray]) -> Self:
        sizes = np.array([len(block) for block in blocks])
        vectors = np.concatenate(blocks, dtype=np.float32)
        return cls(vectors, np.cumsum(sizes) - sizes, np.maximum(sizes - 1, 1))

    def column(self, position: int) -> Self:
        stop = self.starts[position + 1] if position + 1 < len(self.starts) else None
        return self._stack([self.vectors[self.starts[position] : stop]])

    def shared_with(self, other: Self) -> np.ndarray:
        """Return the variance that each of these columns shares with each of the others."""
        squares = np.square(self.vectors @ other.vectors.T)
        for axis, starts in enumerate((self.starts, other.starts)):
            if len(starts) < squares.shape[axis]:
                squares = np.add.reduceat(squares, starts, axis)
        return squares.astype(np.float64)


def similarities(sample: ExpertSample, columns: np.ndarray | list[int]) -> np.ndarray:
    """Return |r|, η or Cramér's V, less what chance gives, from some columns to all."""
    weights = np.full(sample.n_rows, 1 / sample.n_rows)
    some = ColumnVectors.of(sample.take_columns(columns), weights)

    def to_block(block: slice) -> np.ndarray:
        others = ColumnVectors.of(sample.take_columns(block), weights)
        most = np.minimum.outer(some.ranks, others.ranks)
        chance = np.outer(some.ranks, others.ranks) / sample.n_rows
        excess = (some.shared_with(others) - chance) / np.maximum(most - chance, 1e-9)
        return np.sqrt(excess.clip(0, 1), dtype=np.float32)

    return np.hstack(thread_map(to_block, row_blocks(sample.n_columns, _COLUMNS_PER_BLOCK)))


def _indicators(codes: np.ndarray, weights: np.ndarray, limit: int = MAX_LEVELS) -> np.ndarray:
    """Return a vector for each of the commonest values, and one for all the rest."""
    counts = np.bincount(codes)
    by_count = np.argsort(np.argsort(-counts, kind="stable"))
    levels = np.minimum(by_count, limit - 1)[codes]
    shares = np.bincount(levels, weights)[:, None]
    present = levels == np.arange(len(shares))[:, None]
    return ((present - shares) * np.sqrt(weights / shares)).astype(np.float32)

"""The KNN wrapper."""

import math

import numpy as np

from mixatlas._core.compute import kernel
from mixatlas.selection.class_weights import class_weights
from mixatlas.selection.experts.base import TRUE_SHARE, Wrapper, signs_of

# A smooth vote falls as (SOFTNESS + squared distance) ** -8: gently among very near rows, and then
# by the ratio of distances, so that it suits two columns and twenty alike.
SOFTNESS = np.float32(0.2)

# Rows are classified a block at a time. A block is padded to a whole number of SIMD vectors.
_MAX_BLOCK, _VECTOR = 512, 32


class NearestNeighbours(Wrapper):
    """The three nearest rows in the other folds vote; those tied for the last places share them.

    Smoothly, every row in the other folds votes, the nearer with more weight.
    """

    label = "KNN"
    smooth_criterion = TRUE_SHARE

    def votes(
        self, subset: list[int], columns: np.ndarray, rows: np.ndarray | None = None
    ) -> np.ndarray:
        weights = class_weights(self.sample.classes)
        votes = self.unweighted_votes(subset, columns, rows)
        votes *= (weights / weights.max()).astype(np.float32)[:, None]
        return votes

    def unweighted_votes(
        self, subset: list[int], columns: np.ndarray, rows: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the votes for ``rows``, all by default, with no regard for the classes' sizes."""
        sample, signs = self.sample, signs_of(subset, columns)
        rows = np.arange(sample.n_rows) if rows is None else rows
        n_blocks = math.ceil(len(rows) / _MAX_BLOCK)
        width = _VECTOR * math.ceil(len(rows) / n_blocks / _VECTOR)
        blocks = np.resize(rows, (n_blocks, width))
        values = sample.values.take(np.concatenate([subset, columns]).astype(np.intp), axis=0)
        distances = np.empty((sample.n_rows, width), np.float32)
        work = np.empty((4 + 2 * sample.n_classes, width), np.float32)
        out = np.empty((*blocks.shape, sample.n_classes, len(columns)), np.float32)
        k, count = len(subset), _count_smoothly if self.smooth else _count_nearest
        for block, votes in zip(blocks, out, strict=True):
            queries = values.take(block, axis=1)
            _subset_distances(queries[:k], sample.folds[block], values[:k], sample.folds, distances)
            count(queries[k:], values[k:], sample.classes, signs, distances, work, votes)
        return out.reshape(-1, *out.shape[2:])[: len(rows)]


@kernel
def _term(a: np.float32, b: np.float32) -> np.float32:
    square = (a - b) * (a - b)
    return square if square < np.float32(1) else np.float32(1)


@kernel
def _subset_distances(
    queries: np.ndarray,
    query_folds: np.ndarray,
    values: np.ndarray,
    folds: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Fill ``distances``, rows by queries. A row in the query's own fold is infinitely far."""
    width = len(query_folds)
    for j in range(len(folds)):
        fold = folds[j]
        for i in range(width):
            distances[j, i] = np.float32(np.inf) if query_folds[i] == fold else np.float32(0)
        for s in range(len(values)):
            value = values[s, j]
            for i in range(width):
                distances[j, i] += _term(queries[s, i], value)


@kernel
def _count_smoothly(
    queries: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    signs: np.ndarray,
    distances: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    width = len(out)
    for b in range(len(signs)):
        sign = signs[b]
        for c in range(out.shape[1]):
            for i in range(width):
                work[c, i] = 0
        for j in range(len(classes)):
            value, c = values[b, j], classes[j]
            for i in range(width):
                distance = distances[j, i] + sign * _term(queries[b, i], value)
                vote = np.float32(1) / (distance + SOFTNESS)
                vote *= vote
                vote *= vote
                work[c, i] += vote * vote
        for c in range(out.shape[1]):
            for i in range(width):
                out[i, c, b] = work[c, i]


@kernel
def _count_nearest(
    queries: np.ndarray,
    values: np.ndarray,
    classes: np.ndarray,
    signs: np.ndarray,
    distances: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """Count the classes of each query's three nearest rows, with each column toggled in turn.

    ``signs`` is 1 to add a column and -1 to drop it. Rows that tie for third place share the vote.
    """
    width, n_classes = out.shape[:2]
    first, second, third, n_tied = work[0], work[1], work[2], work[3]
    nearer, tied = work[4 : 4 + n_classes], work[4 + n_classes :]
    for b in range(len(signs)):
        sign, query = signs[b], queries[b]
        for r in range(len(work)):
            for i in range(width):
                work[r, i] = np.float32(1e30) if r < 3 else np.float32(0)
        for j in range(len(classes)):
            value = values[b, j]
            for i in range(width):
                d = distances[j, i] + sign * _term(query[i], value)
                d1, d2, d3 = first[i], second[i], third[i]
                first[i] = d if d < d1 else d1
                d = d if d > d1 else d1
                second[i] = d if d < d2 else d2
                d = d if d > d2 else d2
                third[i] = d if d < d3 else d3
        for j in range(len(classes)):
            value, c = values[b, j], classes[j]
            for i in range(width):
                d, limit = distances[j, i] + sign * _term(query[i], value), third[i]
                nearer[c, i] += np.float32(d < limit)
                tied[c, i] += np.float32(d == limit)
        for c in range(n_classes):
            for i in range(width):
                n_tied[i] += tied[c, i]
        for i in range(width):
            places = 3 - int(first[i] < third[i]) - int(second[i] < third[i])
            share = places / max(n_tied[i], 1)
            for c in range(n_classes):
                out[i, c, b] = nearer[c, i] + share * tied[c, i]


EXPERT = NearestNeighbours

"""The KNN wrapper."""

import numpy as np

from mixatlas.compute import kernel
from mixatlas.selection.experts.base import Wrapper, signs_of
from mixatlas.selection.rows import class_weights
from mixatlas.selection.sample import Sample

_BLOCK = 128  # Rows classified at once: they lie along the vector axis.
_FAR = np.float32(1e30)


class NearestNeighbours(Wrapper):
    """The three nearest rows in the other folds vote. Those tied for the last places share them."""

    label = "KNN"

    def votes(self, subset: list[int], columns: np.ndarray) -> np.ndarray:
        rows = np.arange(self.sample.n_rows)
        counts = count_neighbours(self.sample, subset, columns, rows, rows)
        counts *= class_weights(self.sample.classes).astype(np.float32)[:, None]
        return counts


def count_neighbours(
    sample: Sample, subset: list[int], columns: np.ndarray, rows: np.ndarray, among: np.ndarray
) -> np.ndarray:
    """Return ``rows`` by classes by toggled columns: the neighbours outside a row's own fold."""
    values = sample.values[[*subset, *columns]]
    padded = np.resize(rows, -(-len(rows) // _BLOCK) * _BLOCK).reshape(-1, _BLOCK)
    out = np.empty((len(padded), _BLOCK, sample.n_classes, len(columns)), np.float32)
    known = (values.take(among, axis=1), sample.folds[among], sample.classes[among])
    signs = signs_of(subset, columns)
    kept = np.empty((len(among), _BLOCK), np.float32)
    work = np.empty((4 + 2 * sample.n_classes, _BLOCK), np.float32)
    for block, counts in zip(padded, out, strict=True):
        _count(values.take(block, axis=1), sample.folds[block], *known, signs, kept, work, counts)
    return out.reshape(-1, *out.shape[2:])[: len(rows)]


@kernel
def _term(a: float, b: float) -> float:
    square = (a - b) * (a - b)
    return square if square < np.float32(1) else np.float32(1)


@kernel
def _count(
    queries: np.ndarray,
    query_folds: np.ndarray,
    values: np.ndarray,
    folds: np.ndarray,
    classes: np.ndarray,
    signs: np.ndarray,
    kept: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    k, n_classes = len(values) - len(signs), out.shape[1]
    for j in range(len(folds)):
        fold = folds[j]
        for i in range(_BLOCK):
            kept[j, i] = _FAR if query_folds[i] == fold else np.float32(0)
        for s in range(k):
            value = values[s, j]
            for i in range(_BLOCK):
                kept[j, i] += _term(queries[s, i], value)

    first, second, third, n_tied = work[0], work[1], work[2], work[3]
    nearer, tied = work[4 : 4 + n_classes], work[4 + n_classes :]
    for b in range(len(signs)):
        sign, query = signs[b], queries[k + b]
        for r in range(len(work)):
            for i in range(_BLOCK):
                work[r, i] = _FAR / np.float32(2) if r < 3 else np.float32(0)
        for j in range(len(folds)):
            value = values[k + b, j]
            for i in range(_BLOCK):
                d = kept[j, i] + sign * _term(query[i], value)
                d1, d2, d3 = first[i], second[i], third[i]
                first[i] = d if d < d1 else d1
                d = d if d > d1 else d1
                second[i] = d if d < d2 else d2
                d = d if d > d2 else d2
                third[i] = d if d < d3 else d3
        for j in range(len(folds)):
            value, c = values[k + b, j], classes[j]
            for i in range(_BLOCK):
                d, limit = kept[j, i] + sign * _term(query[i], value), third[i]
                nearer[c, i] += np.float32(d < limit)
                tied[c, i] += np.float32(d == limit)
        for c in range(n_classes):
            for i in range(_BLOCK):
                n_tied[i] += tied[c, i]
        for i in range(_BLOCK):
            places = 3 - int(first[i] < third[i]) - int(second[i] < third[i])
            share = places / max(n_tied[i], 1)
            for c in range(n_classes):
                out[i, c, b] = nearer[c, i] + share * tied[c, i]


EXPERT = NearestNeighbours

"""Find pairs of columns that tell the classes apart only together.

Neither screening one column at a time nor adding one column at a time would meet such a pair.
"""

import numpy as np

from mixatlas._core.stats import design_effect
from mixatlas.selection.class_weights import FULL_CLASS
from mixatlas.selection.expert_sample import ExpertSample
from mixatlas.selection.screening import threshold, z_score

N_PAIRS = 10  # The most pairs to return: one for each bag of a short table to start from.
# Every pair of splits is tested within each class, so splits and classes are limited.
_MAX_SPLITS = 1_000
_MAX_CLASSES = 10
# The least share of the rows on each side of a split. The test needs both sides well filled.
_MIN_SHARE = 0.15


def interacting_pairs(sample: ExpertSample, alone: np.ndarray) -> list[tuple[int, int]]:
    """Return pairs whose correlation clearly differs between classes, the clearest first.

    Columns are cut in two, which keeps the test valid whatever their tails. A pair is left out
    if both its columns are marked in ``alone``, as informative by themselves.
    """
    counts = np.bincount(sample.classes)
    labels = [
        c for c in np.argsort(-counts, kind="stable")[:_MAX_CLASSES] if counts[c] >= FULL_CLASS
    ]
    if len(labels) < 2 or alone.all():
        return []
    owners, splits = _splits(sample)
    if len(owners) < 2:
        return []

    sums, squares = np.zeros((2, len(owners), len(owners)), np.float32)
    for label in labels:
        part = splits[:, sample.classes == label].astype(np.float32)
        part -= part.mean(axis=1, keepdims=True)
        part /= np.maximum(np.linalg.norm(part, axis=1, keepdims=True), 1e-6)
        correlations = part @ part.T
        sums += int(counts[label]) * correlations
        squares += int(counts[label]) * correlations**2
    chi_square = (squares - sums**2 / int(counts[labels].sum())).clip(0)
    z = z_score(chi_square / design_effect(sample.classes, sample.groups), len(labels) - 1)

    first, second = np.nonzero(z > threshold(len(owners) ** 2 // 2))
    order = np.argsort(-z[first, second].round(3), kind="stable")
    a, b = owners[first[order]], owners[second[order]]
    wanted = (a < b) & ~(alone[a] & alone[b])
    return list(dict.fromkeys(zip(a[wanted].tolist(), b[wanted].tolist(), strict=True)))[:N_PAIRS]


def _splits(sample: ExpertSample) -> tuple[np.ndarray, np.ndarray]:
    """Return two-way splits of the rows, and the column of each: a median, or a common value."""
    owners, splits = [], []
    for column, bins in enumerate(sample.bins[:_MAX_SPLITS]):
        shares = np.bincount(bins) / len(bins)
        if sample.categorical[column]:
            cuts = [bins == value for value in np.flatnonzero(shares >= _MIN_SHARE)]
        else:
            cuts = [bins <= abs(shares.cumsum() - 0.5).argmin()]
        even = [cut for cut in cuts if _MIN_SHARE <= cut.mean() <= 1 - _MIN_SHARE]
        splits += even
        owners += [column] * len(even)
    return np.array(owners[:_MAX_SPLITS], int), np.array(splits[:_MAX_SPLITS])

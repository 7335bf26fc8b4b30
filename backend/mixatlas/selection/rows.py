"""Draw and weigh rows, with regard for rare classes."""

import numpy as np

N_FOLDS = 10

# Classes weigh the same, except that one with fewer rows than this weighs by its rows: two or
# three rows are too little evidence to steer a search.
FULL_CLASS = 30


def class_weights(classes: np.ndarray) -> np.ndarray:
    """Return the weight of one row of each class, such that all rows sum to 1."""
    counts = np.bincount(classes)
    weights = 1 / np.maximum(counts, FULL_CLASS)
    return weights / (weights * counts).sum()


def draw_evenly(classes: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Return up to ``size`` positions, as many from each class as its rows allow."""
    if len(classes) <= size:
        return np.arange(len(classes))
    counts = np.bincount(classes)
    order = np.argsort(classes, kind="stable")
    quotas = np.zeros_like(counts)
    for rank, label in enumerate(np.argsort(counts, kind="stable")):
        quotas[label] = min(counts[label], (size - quotas.sum()) // (len(counts) - rank))
    members = np.split(order, np.cumsum(counts)[:-1])
    drawn = [rng.choice(rows, n, replace=False) for rows, n in zip(members, quotas, strict=True)]
    return np.sort(np.concatenate(drawn))

"""Draw, weigh and deal rows, with regard for rare classes and for groups."""

import numpy as np

from mixatlas.stats import design_effects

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


def deal_folds(
    classes: np.ndarray, groups: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Return each row's fold. Groups stay whole, and are dealt in turn, class by class.

    Unlike scikit-learn's splitters, this accepts classes with fewer rows than there are folds.
    A group counts as the rarest class that it holds.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(group_of.max() + 1, len(rarity))
    np.minimum.at(rarest, group_of, rarity[classes])
    fold_of = np.empty(len(rarest), np.int32)
    fold_of[np.lexsort((rng.random(len(rarest)), rarest))] = np.arange(len(rarest)) % n_folds
    return fold_of[group_of]


def design_effect(classes: np.ndarray, groups: np.ndarray) -> float:
    """Return how many rows are worth one independent row, on average over the classes."""
    names, groups = np.unique(groups, return_inverse=True)
    if len(names) == len(groups) or classes.min() == classes.max():
        return 1.0
    shares = np.bincount(classes) / len(classes)
    return max(1.0, np.average(design_effects(classes, groups), weights=shares * (1 - shares)))

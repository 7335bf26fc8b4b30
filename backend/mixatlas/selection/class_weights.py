"""Weigh rows, with regard for rare classes."""

import numpy as np

N_FOLDS = 10  # The folds of the wrappers' cross-validation.

# Classes weigh the same, except that one with fewer rows than this weighs by its rows: two or
# three rows are too little evidence to steer a search.
FULL_CLASS = 30


def class_weights(classes: np.ndarray) -> np.ndarray:
    """Return the weight of one row of each class, such that all rows sum to 1."""
    counts = np.bincount(classes)
    weights = 1 / np.maximum(counts, FULL_CLASS)
    return weights / (weights * counts).sum()

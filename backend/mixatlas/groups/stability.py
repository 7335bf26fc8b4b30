"""The stability of segments: how well they are reproduced in resamples of the rows."""

import numpy as np


def stabilities(overlaps: np.ndarray, ties: np.ndarray) -> np.ndarray:
    """Return each segment's Jaccard index with its match in a refit, averaged over the refits.

    Its match is the refit's most similar group or, for a segment that joins several groups, as
    many of the most similar together.

    Parameters
    ----------
    overlaps
        Refits x their groups x the first fit's groups: the rows in both.
    ties
        The first fit's groups x segments: the share of each group's rows in each segment.

    Examples
    --------
    Ten of the second group's fifty rows change sides:

    >>> stabilities(np.array([[[50, 10], [0, 40]]]), np.eye(2)).round(2).tolist()
    [0.83, 0.8]
    """
    both = np.einsum("rag,gs->ras", overlaps, ties)
    own, theirs = both.sum(axis=1), both.sum(axis=2, keepdims=True)
    alike = both / np.maximum(own[:, None] + theirs - both, 1e-9)
    ranks = np.argsort(np.argsort(-alike, axis=1, kind="stable"), axis=1)
    matched = ranks < np.maximum(np.count_nonzero(ties > 0.5, axis=0), 1)
    shared = (both * matched).sum(axis=1)
    return (shared / np.maximum(own + (theirs * matched).sum(axis=1) - shared, 1e-9)).mean(axis=0)

"""Give units that have no label one of their neighbours'."""

from collections.abc import Callable

import numpy as np


def filled(
    labels: np.ndarray, neighbours: np.ndarray, gaps: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> np.ndarray:
    """Replace each label of -1 by the nearest one on offer around it, ring by ring.

    ``gaps`` is given some units and a label for each, and returns how far each lies from it.

    Examples
    --------
    >>> in_a_row = np.array([[1, -1], [2, 0], [3, 1], [-1, 2]])
    >>> filled(np.array([0, -1, -1, 3]), in_a_row, lambda units, own: abs(units - own)).tolist()
    [0, 0, 3, 3]
    """
    labels = labels.copy()
    while len(waiting := np.flatnonzero(labels < 0)):
        offers = np.where(neighbours[waiting] < 0, -1, labels[neighbours[waiting]]).T
        best = np.where(offers < 0, np.inf, [gaps(waiting, side) for side in offers]).argmin(axis=0)
        labels[waiting] = offers[best, np.arange(len(waiting))]
    return labels


def nearest_with_rows(points: np.ndarray, neighbours: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Return for each unit itself or, if it is empty, the most similar unit nearby with rows."""
    return filled(
        np.where(hits > 0, np.arange(len(hits)), -1),
        neighbours,
        lambda units, others: np.square(points[others] - points[units]).sum(axis=1),
    )

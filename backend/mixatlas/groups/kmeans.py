"""k-means, for the many short runs that start the mixtures, and for smoothing segments' borders.

scikit-learn's spends longer on checking its input than these runs take, and its rounding depends on
the number of threads.
"""

import numpy as np

from mixatlas._core.compute import kernel
from mixatlas._core.linear import one_blas_thread

_MOST_STEPS = 20  # After this many steps, only a few points on the borders still move.


def k_means(points: np.ndarray, count: int, n_starts: int, rng: np.random.Generator) -> np.ndarray:
    """Return each point's cluster in the tightest of several runs from greedy k-means++ starts.

    Examples
    --------
    >>> labels = k_means(np.array([[0], [1], [8], [9]]), 2, 3, np.random.default_rng(0))
    >>> (labels == labels[0]).tolist()
    [True, True, False, False]
    """
    points = np.ascontiguousarray(points, np.float32)
    columns = points.T.copy()
    draws = rng.random((n_starts, count, 2 + int(np.log(count))))
    starts, weights = (points[_spread_out(columns, drawn)] for drawn in draws), np.ones(len(points))
    runs = (_lloyd(points, columns, weights, centres) for centres in starts)
    return max(runs, key=lambda run: run[0])[1]


def k_means_from(points: np.ndarray, weights: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return each weighted point's cluster in one run from given centres. One may end up empty."""
    points, centres = (np.array(each, np.float32, order="C") for each in (points, centres))
    with one_blas_thread():
        return _lloyd(points, points.T.copy(), weights.astype(float), centres)[1]


def memberships(labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Turn rows x cuts of labels into rows x (every cut's ``counts`` clusters) of 0 and 1."""
    members = np.zeros((len(labels), counts.sum()), np.float32)
    np.put_along_axis(members, labels + counts.cumsum() - counts, 1, axis=1)
    return members


@kernel
def _spread_out(columns: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Pick a row for each line of ``draws``: the best of a few, drawn by their squared distance."""
    n_coordinates, n_rows = columns.shape
    picked = np.empty(len(draws), np.int64)
    nearest = np.ones(n_rows, np.float32)
    for cluster in range(len(draws)):
        running = np.cumsum(nearest)
        least, best = np.float32(np.inf), nearest
        for draw in draws[cluster, : len(draws[0]) if cluster else 1]:
            pick = min(np.searchsorted(running, draw * running[-1]), n_rows - 1)
            distances = np.zeros(n_rows, np.float32)
            for coordinate in range(n_coordinates):
                centre = columns[coordinate, pick]
                for row in range(n_rows):
                    gap = columns[coordinate, row] - centre
                    distances[row] += gap * gap
            cost = np.float32(0)
            for row in range(n_rows):
                if cluster and nearest[row] < distances[row]:
                    distances[row] = nearest[row]
                cost += distances[row]
            if cost < least:
                least, best, picked[cluster] = cost, distances, pick
        nearest = best
    return picked


@kernel
def _lloyd(
    points: np.ndarray, columns: np.ndarray, weights: np.ndarray, centres: np.ndarray
) -> tuple[float, np.ndarray]:
    """Move the centres until no point changes cluster. ``columns`` is ``points`` transposed.

    Returns a figure that rises as the squared error falls, and each point's cluster.
    """
    n_rows, n_coordinates = points.shape
    sums, sizes = np.zeros(centres.shape), np.zeros(len(centres))
    labels, nearest = np.full(n_rows, -1, np.int32), np.zeros(n_rows, np.int32)
    best = np.empty(n_rows, np.float32)
    for _ in range(_MOST_STEPS):
        products = np.dot(centres, columns)
        for cluster in range(len(centres)):
            half = np.float32(0)
            for coordinate in range(n_coordinates):
                half += centres[cluster, coordinate] ** 2 / np.float32(2)
            for row in range(n_rows):
                score = products[cluster, row] - half
                is_better = (cluster == 0) | (score > best[row])
                nearest[row] = cluster if is_better else nearest[row]
                best[row] = score if is_better else best[row]
        has_moved = False
        for row in range(n_rows):
            old, new = labels[row], nearest[row]
            if old != new:
                has_moved, labels[row] = True, new
                for cluster, weight in ((new, weights[row]), (old, -weights[row])):
                    if cluster >= 0:
                        sizes[cluster] += weight
                        for coordinate in range(n_coordinates):
                            sums[cluster, coordinate] += weight * points[row, coordinate]
        if not has_moved:
            break
        for cluster in range(len(centres)):
            if sizes[cluster] > 1e-9:  # An empty cluster keeps its centre.
                for coordinate in range(n_coordinates):
                    centres[cluster, coordinate] = sums[cluster, coordinate] / sizes[cluster]
    total = 0.0
    for row in range(n_rows):
        total += weights[row] * best[row]
    return total, labels

"""Linear algebra whose rounding depends neither on the number of threads nor on other rows."""

from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from mixatlas._core.compute import exact_kernel, kernel

# The settings that Halko, Martinsson and Tropp (2011) advise for a randomised decomposition.
_SPARE_DIRECTIONS = 8
_POWER_STEPS = 3


def one_blas_thread() -> AbstractContextManager:
    """Keep matrix products to one thread within a ``with`` block.

    More threads add in another order, so the result would depend on the machine's cores.
    """
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the BLAS libraries that are loaded. This takes milliseconds, so it is done once."""
    import_module("scipy.linalg")  # Load SciPy's own BLAS first, or it would not be found.
    return ThreadpoolController()


def principal_components(
    centred: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the directions in which some centred points vary most, and the variance along each.

    The directions are coordinates x components, the widest first. There are at most ``count``, and
    none along which the points do not vary, unless they are all one point. Points with very many
    coordinates are first reduced by power iteration, whose time is linear in the coordinates.

    Examples
    --------
    >>> on_a_line = np.array([[-3.0, -4.0], [3.0, 4.0]])
    >>> directions, variances = principal_components(on_a_line, 2, np.random.default_rng(0))
    >>> abs(directions).round(2).tolist(), variances.round(2).tolist()
    ([[0.6], [0.8]], [25.0])
    """
    n_coordinates = centred.shape[1]
    with one_blas_thread():
        # With so few coordinates, the exact decomposition is as quick as the randomised one.
        if n_coordinates <= 8 * count:
            basis = np.eye(n_coordinates, dtype=np.float32)
        else:
            basis = rng.standard_normal((n_coordinates, count + _SPARE_DIRECTIONS), np.float32)
            for _ in range(_POWER_STEPS):
                basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
        scores = centred @ basis
        squares, directions = np.linalg.eigh((scores.T @ scores).astype(float))
        count = min(count, int(np.count_nonzero(squares > 1e-6 * squares[-1])) or 1)
        widest = directions[:, ::-1][:, :count].astype(centred.dtype)
        return basis @ widest, squares[::-1][:count] / len(centred)


def squared_distances(points: np.ndarray) -> np.ndarray:
    """Return SciPy's ``pdist(points, "sqeuclidean")``, several times faster for long points.

    Examples
    --------
    >>> squared_distances(np.array([[0, 0], [3, 4], [0, 1]])).tolist()
    [25.0, 1.0, 18.0]
    """
    return _squared_distances(np.ascontiguousarray(points, float))


@kernel
def _squared_distances(points: np.ndarray) -> np.ndarray:
    out, pair = np.empty(len(points) * (len(points) - 1) // 2), 0
    for first in range(len(points)):
        for second in range(first + 1, len(points)):
            total = 0.0
            for coordinate in range(points.shape[1]):
                total += (points[first, coordinate] - points[second, coordinate]) ** 2
            out[pair] = total
            pair += 1
    return out


@exact_kernel
def project(rows: np.ndarray, centre: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Return ``(rows - centre) @ directions`` as ``float32``.

    BLAS would round a row by its place in the batch, and a row must score the same alone.
    """
    out = np.zeros((len(rows), directions.shape[1]), np.float32)
    for row in range(len(rows)):
        for coordinate in range(len(centre)):
            gap = rows[row, coordinate] - centre[coordinate]
            for direction in range(directions.shape[1]):
                out[row, direction] += gap * directions[coordinate, direction]
    return out

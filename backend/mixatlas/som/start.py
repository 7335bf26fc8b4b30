"""Where training starts: a first unit for each of some rows."""

import numpy as np

from mixatlas.som.lattice import Lattice

_POWER_STEPS = 8  # Training only needs a rough plane to start from.


def along_principal_plane(
    points: np.ndarray, lattice: Lattice, rng: np.random.Generator
) -> np.ndarray:
    """Lay points over the lattice by rank, with their widest direction along its longer side."""
    ranks = _principal_scores(points, rng).argsort(axis=1).argsort(axis=1)
    extent = np.ptp(lattice.positions, axis=0)
    if extent[1] > extent[0]:
        ranks = ranks[::-1]
    x, y = lattice.positions.min(axis=0)[:, None] + (ranks + 0.5) / len(points) * extent[:, None]
    x, y, positions = x.astype(np.float32), y.astype(np.float32), lattice.positions.astype("f4")
    return ((x[:, None] - positions[:, 0]) ** 2 + (y[:, None] - positions[:, 1]) ** 2).argmin(1)


def _principal_scores(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return 2 x points, by power iteration. einsum, unlike BLAS, ignores the thread count."""
    centred = points - points.mean(axis=0, dtype=float)
    scores = rng.normal(size=(2, len(points)))
    for _ in range(_POWER_STEPS):
        scores = np.einsum("kd,nd->kn", np.einsum("kn,nd->kd", scores, centred), centred)
        scores /= np.sqrt((scores**2).sum(axis=1, keepdims=True)) + np.finfo(float).tiny
        scores[1] -= scores[0] * (scores[0] * scores[1]).sum()
    # Either sign is a solution. Taking the long tail as positive makes seeds agree on one.
    return scores * np.where((scores**3).sum(axis=1, keepdims=True) < 0, -1, 1)

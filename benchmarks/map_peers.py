"""The other SOM libraries, and one yardstick for their maps and ours."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mixatlas._core.compute import n_threads, row_blocks


def ready_matrix(frame: pd.DataFrame, train: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Prepare a table as users do for a numeric SOM: 0/1 columns and standardised numbers."""
    numbers = frame.select_dtypes("number")
    seen = numbers.iloc[train]
    parts = [((numbers - seen.mean()) / seen.std(ddof=0).replace(0, 1)).fillna(0)]
    for name in frame.columns.difference(numbers.columns, sort=False):
        parts.append(pd.get_dummies(frame[name], dummy_na=frame[name].hasnans))
    return np.ascontiguousarray(np.hstack(parts), np.float32)


def fastersom(matrix: np.ndarray, side: int, epochs: int, seed: int = 0) -> np.ndarray:
    import torch
    from fastersom import SOM

    torch.set_num_threads(n_threads())
    return SOM(side, side, n_epochs=epochs, random_state=seed, device="cpu").fit(matrix).weights_


def xpysom(matrix: np.ndarray, side: int, epochs: int, seed: int = 0) -> np.ndarray:
    from xpysom import XPySom

    som = XPySom(side, side, matrix.shape[1], random_seed=seed, xp=np)
    som.train(matrix, epochs)
    return som.get_weights().reshape(side * side, -1)


def minisom(matrix: np.ndarray, side: int, epochs: int, seed: int = 0) -> np.ndarray:
    """MiniSom learns a row at a time, so it gets one epoch whatever the others get."""
    from minisom import MiniSom

    som = MiniSom(side, side, matrix.shape[1], sigma=side / 8, random_seed=seed)
    som.train(matrix, len(matrix), random_order=True)
    return som.get_weights().reshape(side * side, -1)


PEERS: dict[str, Callable[..., np.ndarray]] = {
    "fastersom": fastersom,
    "XPySom": xpysom,
    "MiniSom": minisom,
}


def two_nearest(matrix: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Return rows x 2: each row's nearest unit, then its second nearest."""
    lengths = (prototypes**2).sum(axis=1).astype(np.float32)
    factors = -2 * prototypes.T.astype(np.float32)
    nearest = np.empty((len(matrix), 2), int)
    for block in row_blocks(len(matrix), 1024):
        scores = matrix[block] @ factors + lengths
        nearest[block, 0] = scores.argmin(axis=1)
        np.put_along_axis(scores, nearest[block, :1], np.inf, axis=1)
        nearest[block, 1] = scores.argmin(axis=1)
    return nearest


def within_unit_error(matrix: np.ndarray, units: np.ndarray) -> float:
    """Return the mean squared distance from a row to the mean of its unit's rows."""
    frame = pd.DataFrame(matrix)
    return float(((frame - frame.groupby(units).transform("mean")) ** 2).sum(axis=1).mean())


def topographic_error(nearest: np.ndarray, side: int, diagonals: bool) -> float:
    """Return the share of rows whose two nearest units do not touch on a square grid."""
    steps = np.abs(np.diff(np.divmod(nearest, side), axis=2))
    return float(np.mean((steps.max(axis=0) if diagonals else steps.sum(axis=0)) > 1))

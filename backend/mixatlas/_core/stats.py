"""Small statistics that several parts of the library need."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy


def cross_counts(
    first: np.ndarray,
    second: np.ndarray,
    n_first: int,
    n_second: int,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Count the rows by two codes, as ``n_first`` x ``n_second``. A ``second`` of -1 is skipped."""
    cells = (np.asarray(first, np.int64) * n_second + second)[second >= 0]
    weights = None if weights is None else weights[second >= 0]
    return np.bincount(cells, weights, n_first * n_second).reshape(n_first, n_second)


def total_entropy(counts: np.ndarray) -> np.ndarray:
    """Return the entropy in nats times the number of rows, with classes on the last axis."""
    rows = counts.sum(axis=-1)
    return xlogy(rows, rows) - xlogy(counts, counts).sum(axis=-1)


def wilson(shares: ArrayLike, n_rows: float, z: float = 1.96) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's interval for shares of independent rows; by default 95%."""
    shares = np.asarray(shares)
    centres = (shares * n_rows + z * z / 2) / (n_rows + z * z)
    margins = z * np.sqrt(shares * (1 - shares) * n_rows + z * z / 4) / (n_rows + z * z)
    return np.clip(centres - margins, 0, shares), np.clip(centres + margins, shares, 1)


def effective_size(weights: np.ndarray) -> float:
    """Return how many equally weighted rows some weighted ones are worth: Kish's (Σw)² / Σw².

    Examples
    --------
    >>> effective_size(np.array([1.0, 1.0, 4.0]))
    2.0
    """
    return float(weights.sum() ** 2 / (np.square(weights).sum() or 1))


def design_effects(codes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return for each class how many rows are worth one independent row.

    This is the variance of the class's count when whole groups are drawn, over that when rows
    are. It is 1 if each row is its own group, and the groups' size if their rows always agree.
    Both arrays hold codes from 0. A class with no rows, or all of them, gives 0.
    """
    counts, sizes = np.bincount(codes), np.bincount(groups)
    cells = groups.astype(np.int64) * len(counts) + codes
    _, cell_of, cell_sizes = np.unique(cells, return_inverse=True, return_counts=True)
    shares = counts / len(codes)
    # The sum over groups of (the class's rows - its share of the group's rows)², multiplied out.
    by_group = np.bincount(codes, cell_sizes[cell_of] - 2 * shares[codes] * sizes[groups])
    by_group += shares**2 * (sizes @ sizes)
    return by_group / np.maximum(counts * (1 - shares), 1e-9)


def design_effect(classes: np.ndarray, groups: np.ndarray) -> float:
    """Return how many rows are worth one independent row, on average over the classes."""
    names, groups = np.unique(groups, return_inverse=True)
    if len(names) == len(groups) or classes.min() == classes.max():
        return 1.0
    shares = np.bincount(classes) / len(classes)
    return max(1.0, np.average(design_effects(classes, groups), weights=shares * (1 - shares)))


def sample_rows(n_rows: int, size: int = 20_000) -> np.ndarray:
    """Return the same random rows every time, in order; all of them if there are few."""
    return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, size), replace=False))


def draw_by_weight(weights: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Return ``size`` positions in random order, each as often as its weight asks, to within one.

    Plain averages over this systematic sample are close to weighted averages over all the rows.

    Examples
    --------
    >>> np.bincount(draw_by_weight(np.array([1, 0, 3]), 8, np.random.default_rng(0))).tolist()
    [2, 0, 6]
    """
    order = rng.permutation(np.flatnonzero(weights))
    ends = weights[order].cumsum()
    marks = (np.arange(size) + rng.random()) * (ends[-1] / size)
    return rng.permutation(order[ends[:-1].searchsorted(marks, "right")])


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

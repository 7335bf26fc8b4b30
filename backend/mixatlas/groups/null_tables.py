"""Null tables: how well rows with no groups can be clustered, as a baseline for real segments.

Any cloud of rows can be cut into regions, and the more regions, the more of its variation they
explain. So segments are compared with the best cuts of tables that have no groups by
construction, yet are as skewed and as correlated as the real one.
"""

from collections.abc import Callable, Iterator

import numpy as np
import scipy
from scipy.special import ndtri

from mixatlas._core.peaks import FEW_VALUES
from mixatlas.data.tally import Rows
from mixatlas.groups.embedding import principal_axes
from mixatlas.groups.kmeans import k_means, memberships

# Enough null tables for a mean and a rough deviation. Each is clustered at every count.
_NULL_TABLES = 5
_STARTS = 2
_KNOTS = 21  # A column's shape is judged at its quantiles 0%, 5%... 100%.


def explained(points: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Return the share of the points' variance that lies between regions, for each of some cuts.

    ``regions`` is points x cuts, each numbered from 0.
    """
    centred = points - points.mean(axis=0)
    counts = regions.max(axis=0) + 1
    members = memberships(regions, counts)
    between = np.square(members.T @ centred).sum(axis=1) / members.sum(axis=0).clip(1)
    shares = np.add.reduceat(between, counts.cumsum() - counts) / (np.square(centred).sum() or 1)
    return shares.astype(float).round(5)  # Rounding makes a share that should be 1 exactly 1.


def explained_by_chance(
    rows: Rows, embed: Callable[[Rows], np.ndarray], counts: np.ndarray
) -> np.ndarray:
    """Return null tables x counts: the share that so many clusters of k-means explain in each."""
    rng, shares = np.random.default_rng(0), []
    for null in null_tables(rows, _NULL_TABLES):
        points = embed(null)
        reduced = points @ principal_axes(points, counts[-1], rng)
        clusters = [k_means(reduced, count, _STARTS, rng) for count in counts]
        shares.append(explained(points, np.column_stack(clusters)))
    return np.array(shares)


def null_tables(rows: Rows, n_tables: int) -> Iterator[Rows]:
    """Draw tables like ``rows`` that have no groups.

    Categories are shuffled. Numbers, ranked answers among them, keep their rank correlations (a
    Gaussian copula) and their distributions, except that valleys between peaks are filled in.
    """
    rng = np.random.default_rng(0)
    n_rows, n_numeric = rows.numbers.shape
    unknown = np.isnan(rows.numbers)
    n_known = n_rows - unknown.sum(axis=0)
    ranks = scipy.stats.rankdata(np.where(unknown, np.inf, rows.numbers), axis=0).reshape(
        n_rows, n_numeric
    )
    scores = ndtri(np.where(unknown, 0.5, ranks / (n_known + 1))).astype(np.float32)
    # Only ``scores.T @ scores`` matters, and the R of a QR decomposition gives it with fewer rows.
    if n_numeric < n_rows:
        scores = np.linalg.qr(scores, "r")
    ordered = np.sort(rows.numbers, axis=0)
    for column, count in zip(ordered.T, n_known, strict=True):
        column[:count] = _one_peak(column[:count])

    for _ in range(n_tables):
        latent = rng.standard_normal((n_rows, len(scores)), np.float32) @ scores
        latent[rng.permuted(unknown, axis=0)] = np.inf
        numbers = np.empty_like(ordered)
        np.put_along_axis(numbers, latent.argsort(axis=0), ordered, axis=0)
        yield Rows(numbers, rng.permuted(rows.codes, axis=0), rows.starts)


def _one_peak(ordered: np.ndarray) -> np.ndarray:
    """Make sorted numbers unimodal: the gaps between their quantiles only fall and then rise."""
    if np.count_nonzero(np.diff(ordered)) < FEW_VALUES:
        return ordered
    places = np.linspace(0, len(ordered) - 1, min(_KNOTS, len(ordered) // 4))
    knots = np.interp(places, np.arange(len(ordered)), ordered)
    gaps = np.diff(knots)
    padded = np.concatenate([gaps[:1], gaps, gaps[-1:]])
    peak = int((padded[:-2] + gaps + padded[2:]).argmin())
    falling = scipy.optimize.isotonic_regression(gaps[:peak], increasing=False).x
    fit = np.concatenate([[0], falling, scipy.optimize.isotonic_regression(gaps[peak:]).x])
    moved = np.interp(ordered, knots, fit.cumsum())
    return (moved - moved.mean()) * ordered.std() / (moved.std() or 1) + ordered.mean()

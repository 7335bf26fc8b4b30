"""Cut a guided map into regions, and suggest how many."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mixatlas.groups.kmeans import k_means_from
from mixatlas.groups.verdict import MAX_SUGGESTED, Grouping
from mixatlas.segments.filling import filled
from mixatlas.segments.ward import EMPTY_WEIGHT, cut, ward_merges
from mixatlas.som import GMixSOM

_SEGMENT_COST = 0.025
"""The share of the map's variance that one more segment must explain to be worth reading."""


def guided_merges(
    som: GMixSOM, hits: np.ndarray, n_segments: int | None, target: str
) -> tuple[np.ndarray, Grouping]:
    """Return a tree of the units, as :func:`ward_merges` does, and the suggested count.

    That is the count after which a further segment explains little of the map's variance. Ward's
    method never takes a merge back, so its borders are rough. They are polished for the count that
    is shown first, and the tree is then rebuilt around those regions.
    """
    points, neighbours = som.prototypes_, som.neighbours_
    weights = np.maximum(hits, EMPTY_WEIGHT)
    merges, n_filled = ward_merges(points, hits, neighbours), int(np.count_nonzero(hits))
    cuts = [cut(merges, count + 1) for count in range(min(MAX_SUGGESTED, n_filled))]
    between = np.array([_square_of_means(points, weights, each) for each in cuts])
    within = np.einsum("ud,ud->u", points, points) @ weights - between
    suggested = 1 + int(np.argmin(within / within[0] + _SEGMENT_COST * np.arange(len(cuts))))

    regions = cut(merges, min(n_segments or suggested, n_filled))
    regions = _polished(regions, points, weights, neighbours)
    sentence = (
        f"Rows share a segment if they are alike in predicted “{target}” and in the reasons for it."
    )
    grouping = Grouping(suggested=suggested, clear=False, sentence=sentence, cuts=[])
    return ward_merges(points, hits, neighbours, regions), grouping


def _polished(
    regions: np.ndarray, points: np.ndarray, weights: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    """Move the borders by rounds of k-means, keeping every region filled and in one piece."""
    moved = k_means_from(points, weights, _centres(points, weights, regions))
    if np.bincount(moved, weights, regions.max() + 1).min() >= 1:
        regions = moved
    return _without_islands(regions, _gaps(points, weights, regions), weights, neighbours)


def _centres(points: np.ndarray, weights: np.ndarray, regions: np.ndarray) -> np.ndarray:
    members = sparse.csr_array((weights, (regions, np.arange(len(regions)))))
    return members @ points / members.sum(axis=1)[:, None]


def _square_of_means(points: np.ndarray, weights: np.ndarray, regions: np.ndarray) -> float:
    """Return what the points' weighted sum of squares would be if each lay at its region's mean."""
    return np.square(_centres(points, weights, regions)).sum(axis=1) @ np.bincount(regions, weights)


def _gaps(points: np.ndarray, weights: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Return units x regions of squared distance to each region's mean."""
    centres = _centres(points, weights, regions)
    products = np.einsum("ud,rd->ur", points, centres)
    return np.square(points).sum(axis=1)[:, None] - 2 * products + np.square(centres).sum(axis=1)


def _without_islands(
    regions: np.ndarray, gaps: np.ndarray, weights: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    """Make each region connected: keep its heaviest patch, and give other units to a neighbour."""
    units, sides = np.nonzero((neighbours >= 0) & (regions[neighbours] == regions[:, None]))
    links = np.ones(len(units)), (units, neighbours[units, sides])
    _, patches = connected_components(sparse.coo_array(links, (len(regions),) * 2), directed=False)
    by_weight = np.argsort(-np.bincount(patches, weights)[patches], kind="stable")
    heaviest = patches[by_weight[np.unique(regions[by_weight], return_index=True)[1]]]
    kept = np.where(patches == heaviest[regions], regions, -1)
    return filled(kept, neighbours, lambda units, offered: gaps[units, offered])

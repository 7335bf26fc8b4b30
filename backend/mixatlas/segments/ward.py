"""Ward's clustering of a map's units, weighted by their rows, joining only regions that touch."""

import heapq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

# An empty unit gets a tiny weight, so it joins its most similar neighbour and moves no border.
EMPTY_WEIGHT = 1e-6


def ward_merges(
    prototypes: np.ndarray,
    hits: np.ndarray,
    neighbours: np.ndarray,
    within: np.ndarray | None = None,
) -> np.ndarray:
    """Return the merges in order, each as one unit from either region (units - 1 x 2).

    Each merge is the one that adds least to the row-weighted squared distance from prototypes
    to their region's mean. Given each unit's region as ``within``, those regions are completed
    before any two of them merge.
    """
    centres = prototypes.astype(np.float64)
    weights = np.maximum(hits, EMPTY_WEIGHT)
    touching = [set(around[around >= 0].tolist()) for around in neighbours]
    changed = [0] * len(centres)  # The step at which each region last grew or was absorbed.
    home = [0] * len(centres) if within is None else within.tolist()
    queue: list[tuple[bool, float, int, int, int]] = []

    def offer(region: int, others: list[int], step: int) -> None:
        gaps = np.square(centres[others] - centres[region]).sum(axis=1)
        costs = gaps / (1 / weights[others] + 1 / weights[region])
        for cost, other in zip(costs.tolist(), others, strict=True):
            crosses = home[region] != home[other]
            heapq.heappush(queue, (crosses, cost, min(region, other), max(region, other), step))

    for unit, around in enumerate(touching):
        offer(unit, [other for other in around if other > unit], 0)

    merges: list[tuple[int, int]] = []
    while queue:
        _, _, kept, absorbed, step = heapq.heappop(queue)
        if step < max(changed[kept], changed[absorbed]):
            continue
        merges.append((kept, absorbed))
        changed[kept] = changed[absorbed] = len(merges)
        weights[kept] += weights[absorbed]
        centres[kept] += (centres[absorbed] - centres[kept]) * weights[absorbed] / weights[kept]
        for other in touching[absorbed]:
            touching[other].remove(absorbed)
            touching[other].add(kept)
        touching[kept] = (touching[kept] | touching[absorbed]) - {kept}
        offer(kept, list(touching[kept]), len(merges))
    return np.array(merges, np.int32).reshape(-1, 2)


def cut(merges: np.ndarray, count: int) -> np.ndarray:
    """Return each unit's region, from 0, when the last ``count - 1`` merges are left undone."""
    n_units = len(merges) + 1
    done = merges[: n_units - count]
    graph = sparse.coo_array((np.ones(len(done)), tuple(done.T)), (n_units, n_units))
    return connected_components(graph, directed=False)[1]

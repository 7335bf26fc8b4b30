"""Cut a map that no target guides into segments, and judge whether they are real groups."""

import numpy as np

from mixatlas._core.linear import one_blas_thread
from mixatlas._core.stats import cross_counts, sample_rows
from mixatlas.groups.embedding import Embedding
from mixatlas.groups.lens import Groups
from mixatlas.groups.verdict import (
    JUDGED_ROWS,
    MAX_SUGGESTED,
    MIN_ROWS_A_SEGMENT,
    TOO_FEW,
    Grouping,
    judge,
)
from mixatlas.segments.ward import EMPTY_WEIGHT, cut, ward_merges
from mixatlas.som import GMixSOM
from mixatlas.tables import Table


def groups_of_units(groups: Groups, som: GMixSOM, table: Table, units: np.ndarray) -> np.ndarray:
    """Return mixtures x units: the commonest group among each unit's rows.

    A unit that has no sampled row takes after the most similar unit that has.
    """
    rows = sample_rows(len(units))
    labels, units = (
        groups.labels(table.frame.reindex(columns=groups.columns).take(rows)),
        units[rows],
    )
    points, seen = som.prototypes_, np.unique(units)
    nearest = np.arange(som.n_units_)
    for unit in np.setdiff1d(nearest, seen):
        nearest[unit] = seen[np.square(points[seen] - points[unit]).sum(axis=1).argmin()]
    tables = (cross_counts(units, each, som.n_units_, each.max() + 1) for each in labels.T)
    return np.array([counts.argmax(axis=1)[nearest] for counts in tables], np.int16)


def cuts_by_groups(unit_groups: np.ndarray, points: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Return counts x units: each unit's region for 1, 2... segments, as far as groups go.

    Each count is served by the first mixture that has enough groups on the map. If it has more,
    Ward's method merges some, whether or not they touch.
    """
    cuts = [np.zeros(len(hits), int)]
    for labels in unit_groups:
        regions = np.unique(labels, return_inverse=True)[1]
        count = regions.max() + 1
        if count > len(cuts) + 1:
            sizes = np.maximum(np.bincount(regions, hits), EMPTY_WEIGHT)
            sums = np.zeros((count, points.shape[1]))
            np.add.at(sums, regions, points * hits[:, None])
            others = np.array([np.delete(np.arange(count), own) for own in range(count)])
            merges = ward_merges(sums / sizes[:, None], sizes, others)
            cuts += [cut(merges, fewer)[regions] for fewer in range(len(cuts) + 1, count)]
        if count > len(cuts):
            cuts.append(regions)
    return np.array(cuts, np.int16)


def judge_ward_tree(som: GMixSOM, table: Table, units: np.ndarray, merges: np.ndarray) -> Grouping:
    """Judge the Ward tree ``merges`` of a map that was not laid out around groups."""
    drawn = sample_rows(len(units), JUDGED_ROWS)
    most = min(MAX_SUGGESTED, len(drawn) // MIN_ROWS_A_SEGMENT, len(np.unique(units[drawn])))
    if most < 2:
        return TOO_FEW
    rows = som.space_.encode(table.frame[som.space_.columns].take(drawn))
    regions = np.column_stack([cut(merges, count)[units[drawn]] for count in range(2, most + 1)])
    with one_blas_thread():
        return judge(rows, Embedding.of(som.space_, rows).points, regions)

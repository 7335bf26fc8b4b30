"""Grow the rest of a branch."""

import math

import numpy as np

from mixatlas._core.progress import Progress
from mixatlas.mining.axes import TreeColumns
from mixatlas.mining.best_splits import BestSplit, Group, best_splits
from mixatlas.mining.splits import Split
from mixatlas.mining.tree import MAX_DEPTH, depth_of

MAX_GROWN_SPLITS = 40


def grow(
    columns: TreeColumns, leaves: dict[int, Group], room: int, progress: Progress
) -> dict[int, Split]:
    """Return at most ``room`` splits under some leaves, each on one column.

    The split that gains most is made first, for as long as one gains more than luck would. It need
    not change the class that is predicted: with a rare class few splits do, yet they tell a
    chance of 30% from one of 2%.
    """
    offers: dict[int, tuple[BestSplit, Group]] = {}
    splits: dict[int, Split] = {}

    def consider(node: int, group: Group) -> None:
        if group.counts.sum() - group.counts.max() > 1 and depth_of(node) < MAX_DEPTH:
            # The gain to expect by chance rises with the number of columns tried, and of classes.
            luck = math.log(len(columns)) + np.count_nonzero(group.counts) / 2
            for found in best_splits(columns, group)[:1]:
                if found.worth > luck:
                    offers[node] = found, group

    for node, group in leaves.items():
        consider(node, group)
    while offers and len(splits) < min(room, MAX_GROWN_SPLITS):
        node = max(offers, key=lambda offered: offers[offered][0].worth)
        found, group = offers.pop(node)
        splits[node], passing = found.split, found.split.passes(columns, group.rows)
        consider(2 * node, group.where(passing))
        consider(2 * node + 1, group.where(~passing))
        progress(len(splits) / min(room, MAX_GROWN_SPLITS))
    return splits

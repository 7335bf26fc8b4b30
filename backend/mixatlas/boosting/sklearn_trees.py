"""Copy scikit-learn's fitted trees into our arrays.

scikit-learn has no public way to read them. This is the one place that knows its layout, and a
test compares the copy's outputs with the original's.
"""

from typing import Any

import numpy as np

from mixatlas.boosting.features import MISSING, Features
from mixatlas.boosting.trees import MAX_BINS, Trees


def trees_of(model: Any, features: Features, outputs: np.ndarray, n_rounds: int) -> Trees:
    """Return the trees of the first rounds. A round has one for each of ``outputs``."""
    grown = [
        (output, predictor.nodes)
        for predictors in model._predictors[:n_rounds]
        for output, predictor in zip(outputs, predictors, strict=True)
        if len(predictor.nodes) > 1
    ]
    if not grown:
        return Trees.none()
    sizes = np.array([len(nodes) for _, nodes in grown])
    nodes = np.frombuffer(b"".join(nodes.tobytes() for _, nodes in grown), grown[0][1].dtype)
    roots, inner = sizes.cumsum() - sizes, np.flatnonzero(nodes["is_leaf"] == 0)
    splits = nodes[inner]

    children = np.arange(len(nodes)).repeat(2).reshape(-1, 2)
    children[inner] = np.c_[splits["left"], splits["right"]] + roots.repeat(sizes)[inner, None]
    columns = features.columns[nodes["feature_idx"]]
    leaves = np.ones(len(nodes), bool)
    leaves[inner] = False
    for side in children[inner].T:
        columns[side[leaves[side]]] = columns[inner[leaves[side]]]

    levels = features.levels[splits["feature_idx"]]
    missing_right = splits["missing_go_to_left"][:, None] == 0
    right = np.where(levels == MISSING, missing_right, levels > splits["num_threshold"][:, None])
    goes_right = np.zeros((len(nodes), MAX_BINS // 8), np.uint8)
    goes_right[inner] = np.packbits(right, axis=1, bitorder="little")

    right_shares = nodes["count"][children[:, 1]] / nodes["count"]
    values = np.where(leaves, nodes["value"], 0)
    for _ in range(nodes["depth"].max()):  # Each pass settles one more level above the leaves.
        values = (1 - right_shares) * values[children[:, 0]] + right_shares * values[children[:, 1]]
    return Trees(
        roots=roots.astype(np.int32),
        outputs=np.array([output for output, _ in grown], np.int32),
        depths=np.maximum.reduceat(nodes["depth"], roots).astype(np.int32),
        columns=columns.astype(np.int32),
        children=children.astype(np.int32),
        goes_right=goes_right,
        right_shares=right_shares.astype(np.float32),
        values=values.astype(np.float32),
    )

"""Grow one round of gradient-boosted trees, from histograms of the loss's derivatives.

This is the method of LightGBM and of scikit-learn's histogram boosting, and a test checks that it
grows the same trees as the latter. An analysis needs thousands of small trees, and on those
scikit-learn spends most of its time in Python, holding the GIL.
"""

from typing import Any

import numpy as np

from mixatlas._core.compute import exact_kernel

MISSING = 255
"""The level of a missing number. A feature's other levels count from 0."""

LOSSES = {"identity": 0, "log": 1, "logit": 2, "softmax": 3}
"""The number that :func:`fill_derivatives` knows each kind of link by."""
_IDENTITY, _LOG, _, _SOFTMAX = LOSSES.values()

NODE = np.dtype(
    [
        ("output", np.int32),
        ("depth", np.int32),
        ("start", np.int32),  # Its training rows are order[start:stop].
        ("stop", np.int32),
        ("gradient", np.float64),  # Both are sums over those rows.
        ("hessian", np.float64),
        ("value", np.float64),  # What it adds to its output, if it is a leaf.
        ("to_left", np.int32),  # How many nodes later its left child comes; 0 for a leaf.
        # Its best split, whether or not it was made. Levels above the threshold go right.
        ("feature", np.int32),
        ("threshold", np.int32),
        ("missing_right", np.bool_),
        ("gain", np.float64),
        ("left_gradient", np.float64),
        ("left_hessian", np.float64),
    ],
    align=True,
)

# Chosen on the tuning tables of `benchmarks.answers`, where nearby values do about as well.
LEARNING_RATE = 0.2
MIN_LEAF_ROWS = 8
L2_PENALTY = 2.0

_MIN_HESSIAN = 1e-3  # Rows with less than this are predicted with certainty already.


@exact_kernel
def fill_derivatives(
    loss: int, outputs: np.ndarray, responses: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Fill ``out``, outputs x training rows x 2, with the loss's gradient and its hessian.

    Under each loss the gradient is the prediction less the response, and the hessian is the
    variance that such a prediction implies.
    """
    n_outputs = len(out)
    means = np.empty(n_outputs)
    for row in range(out.shape[1]):
        top = total = outputs[row, 0]
        if loss == _SOFTMAX:
            total = 0.0
            for output in range(n_outputs):
                top = max(top, outputs[row, output])
            for output in range(n_outputs):
                means[output] = np.exp(outputs[row, output] - top)
                total += means[output]
        for output in range(n_outputs):
            if loss == _IDENTITY:
                mean, variance = top, 1.0
            elif loss == _LOG:
                mean = variance = np.exp(top)
            else:
                mean = means[output] / total if loss == _SOFTMAX else 1 / (1 + np.exp(-top))
                variance = mean * (1 - mean)
            out[output, row, 0] = weights[row] * (mean - responses[row, output])
            out[output, row, 1] = weights[row] * variance


@exact_kernel
def grow_round(
    cells: np.ndarray,
    n_levels: np.ndarray,
    derivatives: np.ndarray,
    grown_for: np.ndarray,
    max_depth: int,
    draws: np.ndarray,
    nodes: np.ndarray,
    outputs: np.ndarray,
) -> int:
    """Grow a tree for each output in ``grown_for``, and add its values to every row's ``outputs``.

    The leaf whose split gains most is split first. The trees are written to ``nodes``, one after
    another, and the number of their nodes is returned.

    ``cells`` is rows x features of levels. Its first rows, which have ``derivatives``, are learned
    from, and the others are only predicted. ``draws`` holds uniform random numbers, and its shape
    sets two limits: it is trees x the most nodes in a tree x the features that a split may try.
    """
    n_training, n_features = derivatives.shape[1], cells.shape[1]
    order, spare = np.empty(n_training, np.uint32), np.empty(n_training, np.uint32)
    features = np.empty(n_features, np.uint32)
    for feature in range(n_features):
        features[feature] = feature
    histograms = np.zeros((draws.shape[2], MISSING + 1, 3))
    root = 0
    for tree in range(len(grown_for)):
        output = grown_for[tree]
        own = derivatives[output]
        gradient = hessian = 0.0
        for row in range(n_training):
            order[row] = row
            gradient += own[row, 0]
            hessian += own[row, 1]
        _open(nodes[root], output, 0, 0, n_training, gradient, hessian)

        searched, end = root, root + 1
        while end - root < draws.shape[1]:
            for at in range(searched, end):
                node = nodes[at]
                if node.depth < max_depth and node.stop - node.start >= 2 * MIN_LEAF_ROWS:
                    _shuffle_front(features, draws[tree, at - root])
                    _find_split(node, cells, n_levels, own, order, features, histograms)
            searched, best, gain = end, -1, 0.0
            for at in range(root, end):
                if nodes[at].to_left == 0 and nodes[at].gain > gain:
                    best, gain = at, nodes[at].gain
            if best < 0:
                break
            node = nodes[best]
            node.to_left, middle = end - best, _partition(node, cells, order, spare)
            depth, gradient, hessian = node.depth + 1, node.left_gradient, node.left_hessian
            _open(nodes[end], output, depth, node.start, middle, gradient, hessian)
            gradient, hessian = node.gradient - gradient, node.hessian - hessian
            _open(nodes[end + 1], output, depth, middle, node.stop, gradient, hessian)
            end += 2
        if end - root == 1:  # Nothing was worth a split, so there is no tree.
            continue

        for at in range(root, end):
            if nodes[at].to_left == 0:
                value = nodes[at].value
                for position in range(nodes[at].start, nodes[at].stop):
                    outputs[order[position], output] += value
        for row in range(n_training, len(cells)):
            at = root
            while nodes[at].to_left:
                at += nodes[at].to_left + _goes_right(nodes[at], cells[row, nodes[at].feature])
            outputs[row, output] += nodes[at].value
        root = end
    return root


@exact_kernel
def _open(
    node: Any, output: int, depth: int, start: int, stop: int, gradient: float, hessian: float
) -> None:
    """Make a node a leaf, whose value is one damped step of Newton's method."""
    node.output, node.depth, node.start, node.stop = output, depth, start, stop
    node.gradient, node.hessian = gradient, hessian
    node.value = -LEARNING_RATE * gradient / (hessian + L2_PENALTY)
    node.to_left = node.feature = node.gain = 0


@exact_kernel
def _shuffle_front(features: np.ndarray, draws: np.ndarray) -> None:
    """Bring a random feature to the front for each draw, as Fisher and Yates's shuffle does."""
    for place in range(len(draws)):
        other = place + int(draws[place] * (len(features) - place))
        features[place], features[other] = features[other], features[place]


@exact_kernel
def _find_split(
    node: Any,
    cells: np.ndarray,
    n_levels: np.ndarray,
    derivatives: np.ndarray,
    order: np.ndarray,
    features: np.ndarray,
    histograms: np.ndarray,
) -> None:
    """Give a node its best split on one of the first features, one for each of ``histograms``.

    A histogram is levels x (gradient, hessian, rows). They hold zeros before and after.
    """
    for position in range(node.start, node.stop):
        row = order[position]
        gradient, hessian = derivatives[row, 0], derivatives[row, 1]
        for place in range(len(histograms)):
            level = cells[row, features[place]]
            histograms[place, level, 0] += gradient
            histograms[place, level, 1] += hessian
            histograms[place, level, 2] += 1

    n_rows, all_gradient, all_hessian = node.stop - node.start, node.gradient, node.hessian
    unsplit = best = all_gradient**2 / (all_hessian + L2_PENALTY)
    filled = np.empty(MISSING + 1, np.uint32)
    for place in range(len(histograms)):
        histogram, n_filled = histograms[place], 0
        for level in range(n_levels[features[place]]):
            filled[n_filled] = level
            n_filled += histogram[level, 2] > 0
        filled[n_filled] = MISSING
        has_missing = histogram[MISSING, 2] > 0
        for missing_left in range(1 + has_missing):
            gradient = missing_left * histogram[MISSING, 0]
            hessian = missing_left * histogram[MISSING, 1]
            n_left = missing_left * histogram[MISSING, 2]
            for at in range(n_filled):
                gradient += histogram[filled[at], 0]
                hessian += histogram[filled[at], 1]
                n_left += histogram[filled[at], 2]
                right_gradient, right_hessian = all_gradient - gradient, all_hessian - hessian
                score = gradient**2 / (hessian + L2_PENALTY)
                score += right_gradient**2 / (right_hessian + L2_PENALTY)
                if (
                    score > best
                    and min(n_left, n_rows - n_left) >= MIN_LEAF_ROWS
                    and min(hessian, right_hessian) >= _MIN_HESSIAN
                ):
                    best, node.gain = score, score - unsplit
                    node.left_gradient, node.left_hessian = gradient, hessian
                    # Levels that these rows lack go with the nearer side, and missing numbers,
                    # if they have none, with the larger.
                    node.feature, node.threshold = features[place], MISSING - 1
                    if at + 1 < n_filled:
                        node.threshold = (int(filled[at]) + int(filled[at + 1]) - 1) // 2
                    node.missing_right = not missing_left if has_missing else 2 * n_left <= n_rows
        for at in range(n_filled + 1):
            for entry in range(3):
                histogram[filled[at], entry] = 0


@exact_kernel
def _partition(node: Any, cells: np.ndarray, order: np.ndarray, spare: np.ndarray) -> int:
    """Put a node's left rows before its right ones, and return where the right ones begin."""
    middle, n_right = np.int64(node.start), 0
    for position in range(node.start, node.stop):
        # Writing each row to both sides spares a branch that the processor could not predict.
        order[middle] = spare[n_right] = row = order[position]
        is_right = _goes_right(node, cells[row, node.feature])
        middle += 1 - is_right
        n_right += is_right
    for position in range(n_right):
        order[middle + position] = spare[position]
    return middle


@exact_kernel
def _goes_right(node: Any, level: int) -> bool:
    return (level > node.threshold) & (node.missing_right | (level != MISSING))

"""The default distance: values are alike if the rows that hold them are alike.

It compares P(context | value), so a value's frequency plays no part, and it trusts a difference
only as far as the difference exceeds sampling noise.
"""

import numpy as np

from mixatlas._core.linear import squared_distances
from mixatlas.hierarchy.evidence import Evidence, Measured, common_height

# A value's shares are shrunk by adding this many imaginary rows with the table's shares.
PSEUDO_ROWS = 10
SIGNIFICANCE = 0.01  # The chance that some unrelated column is taken as context.
# The most values and bins of context. Every pair of values is compared on all of them.
MOST_LEVELS = 600
FLOOR = 0.04  # The least squared distance, so that two values never coincide.


def measure(evidence: Evidence) -> Measured:
    """Return distances from 0 to 1, by Hellinger's distance between the values' profiles.

    A value's profile is how its rows spread over the levels of the columns that are clearly related
    to this one. What sampling noise would add to a distance is taken off it.
    """
    others = evidence.others
    if not others.any():
        return evidence.flat()
    crosstab = evidence.crosstab
    context = others & (crosstab.p_values() < SIGNIFICANCE / others.sum())
    if not context.any():
        return evidence.flat()

    ranked = np.argsort(-crosstab.information * context, kind="stable")
    context[ranked[1:][np.cumsum(crosstab.n_levels[ranked])[1:] > MOST_LEVELS]] = False

    levels, sizes = crosstab.levels_of(context), crosstab.sizes
    overall = crosstab.totals[levels] / sizes.sum()
    padded = (sizes + PSEUDO_ROWS)[:, None]
    profiles = (crosstab.counts[:, levels] + PSEUDO_ROWS * overall) / padded
    hellinger = squared_distances(np.sqrt(profiles))

    # The square root of a share p of n rows has variance (1 - p) / 4n, or less if few rows are
    # expected.
    expected = sizes[:, None] * profiles
    wobble = ((1 - profiles) * expected / (expected + PSEUDO_ROWS * overall + 1e-12)) / (4 * padded)
    wobble = np.minimum(wobble, profiles).sum(axis=1)
    first, second = np.triu_indices(evidence.n_values, 1)
    noise = wobble[first] + wobble[second]
    signal = np.maximum(hellinger - noise, 0)
    height = common_height(signal, sizes)
    if not height:
        return evidence.flat()

    # Two values count as alike only as far as both have the rows to show it.
    known = sizes**2 / (sizes**2 + PSEUDO_ROWS**2)
    trust = (1 - FLOOR) * known[first] * known[second] * height / (height + noise)
    squared = trust * np.minimum(signal / height, 1) + 1 - trust
    return Measured(np.sqrt(squared), evidence.names(context))

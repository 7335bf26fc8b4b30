"""DILCA (Ienco, Pensa and Meo): compare P(value | context) over the most related columns."""

import numpy as np

from mixatlas._core.linear import squared_distances
from mixatlas.hierarchy.evidence import Evidence, Measured


def measure(evidence: Evidence) -> Measured:
    """Take as context the columns with at least the mean symmetric uncertainty."""
    others, crosstab = evidence.others, evidence.crosstab
    if not others.any():
        return evidence.flat()
    entropies = np.maximum(crosstab.entropies + crosstab.group_entropy, 1e-12)
    uncertainty = 2 * crosstab.information / entropies
    # The margin keeps equal columns, whose mean can round to just above each of them.
    context = others & (uncertainty >= uncertainty[others].mean() - 1e-12)
    levels = crosstab.levels_of(context)
    given_level = crosstab.counts[:, levels] / crosstab.totals[levels]
    return Measured(np.sqrt(squared_distances(given_level) / levels.sum()), evidence.names(context))

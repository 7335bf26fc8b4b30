"""DCUL (Hsu and Kung, Eq. 2): the mean of one term for each other column, the class left out."""

import numpy as np
from scipy.spatial.distance import pdist

from mixatlas._core.linear import squared_distances
from mixatlas.data.tally import tally
from mixatlas.hierarchy.evidence import Evidence, Measured


def measure(evidence: Evidence) -> Measured:
    """Compare two values by each other column: by its mean, or by how its categories divide."""
    context, sample = evidence.others, evidence.sample
    if not context.any():
        return evidence.flat()
    categorical = np.array([column.coding.is_categorical for column in sample.columns])
    means = tally(sample.fractions, evidence.column.values, evidence.n_values).means()
    total = pdist(means[:, context[~categorical]], "cityblock")
    for table, counted in zip(evidence.crosstab.tables(), context & categorical, strict=True):
        if counted:
            total += np.sqrt(squared_distances(table / table.sum(axis=0)) / table.shape[1])
    return Measured(total / context.sum(), evidence.names(context))

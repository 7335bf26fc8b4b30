"""From rows to distances between values, and from those to a tree."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.sample import Sample, SampledColumn, draw_sample
from mixatlas.errors import ColumnError
from mixatlas.hierarchy.distances import measure
from mixatlas.hierarchy.evidence import Evidence, common_height
from mixatlas.hierarchy.value_tree import Hierarchy
from mixatlas.options.map import Categories, Linkage
from mixatlas.tables.accept import split_inputs


def value_distances(
    X: Any, column: str, method: Categories = "profile", y: Any = None
) -> pd.DataFrame:
    """Return the distance between each two values of a column, before any tree is built.

    Parameters
    ----------
    X : Table or DataFrame
    column : str
        The column to measure. It is read as categorical; the others are its context.
    method : {"profile", "dcul", "cofc", "dilca", "onehot"}
    y : array or str, optional
        The class. COFC needs it, and the other methods leave it out of the context.

    Examples
    --------
    >>> frame = pd.DataFrame({"A1": list("aaabbb"), "Class": list("YNNYYN")})
    >>> round(float(value_distances(frame, "A1", "cofc", y="Class").loc["a", "b"]), 4)
    0.3333
    """
    inputs = split_inputs(X, y)
    if column not in inputs.frame:
        raise ColumnError(no_such_column(str(column), inputs.frame))
    inputs = Inputs(inputs.frame, inputs.kinds | {column: "categorical"}, inputs.target)
    sample = draw_sample(inputs, np.arange(len(inputs.frame)))
    measured = next(candidate for candidate in sample.columns if candidate.name == column)
    distances = measure(method, Evidence(measured, sample)).distances
    labels = measured.coding.labels
    return pd.DataFrame(scipy.spatial.distance.squareform(distances), index=labels, columns=labels)


def learn_hierarchy(
    column: SampledColumn, sample: Sample, method: Categories, linkage: Linkage
) -> Hierarchy:
    """Measure a column's values against the rest of the sample, and join them into a tree."""
    evidence = Evidence(column, sample)
    distances, context = measure(method, evidence) if evidence.n_values > 2 else evidence.flat()
    order, joins = _cluster(distances, column.counts, linkage)
    return Hierarchy(
        column=column.name,
        method=method,
        labels=column.coding.labels,
        counts=column.counts.tolist(),
        order=order,
        joins=joins,
        context=context,
    )


def _cluster(
    distances: np.ndarray, counts: np.ndarray, linkage: Linkage
) -> tuple[list[int], list[float]]:
    if np.ptp(distances) > 0:
        merges = scipy.cluster.hierarchy.linkage(distances, linkage)
        in_tree = scipy.cluster.hierarchy.cophenet(merges)
        height = common_height(in_tree, counts)
        if height > 1e-12:
            order = scipy.cluster.hierarchy.leaves_list(merges)
            joins = np.minimum(
                scipy.spatial.distance.squareform(in_tree)[order[:-1], order[1:]] / height, 1
            )
            return order.tolist(), joins.round(9).tolist()
    return np.argsort(-counts, kind="stable").tolist(), [1.0] * (len(counts) - 1)

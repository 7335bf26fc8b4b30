"""COFC (Hsu and Kung, Eq. 1): values are alike if they go with the same classes."""

from scipy.spatial.distance import pdist

from mixatlas._core.stats import cross_counts
from mixatlas.errors import TargetError
from mixatlas.hierarchy.evidence import Evidence, Measured


def measure(evidence: Evidence) -> Measured:
    """Return the mean, over the classes, of the gap between two values' shares of that class."""
    target = evidence.sample.target
    if target is None:
        raise TargetError("COFC compares values by their classes, so it needs a target.")
    values, n_classes = evidence.column.values, len(target.labels)
    counts = cross_counts(values, target.codes, evidence.n_values, n_classes)
    if not counts.any():
        return evidence.flat()
    # A value that was never seen with a class is taken to be like all rows.
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    confidence = counts / counts.sum(axis=1, keepdims=True)
    return Measured(pdist(confidence, "cityblock") / n_classes, [target.name])

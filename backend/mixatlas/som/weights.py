"""How much each column counts."""

import numpy as np

from mixatlas.hierarchy.evidence import Crosstab
from mixatlas.sample import Sample


def guided_weights(sample: Sample) -> np.ndarray:
    """Weigh each column by the root of its mutual information with the class."""
    target = sample.target
    crosstab = Crosstab.of(sample.levels, target.codes, len(target.labels))
    chance = crosstab.freedom / (2 * crosstab.sizes.sum())
    information = np.maximum(crosstab.information - chance, 0) + 1e-4
    return np.sqrt(information / information.mean())

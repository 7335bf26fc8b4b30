"""A first look at each column alone, which orders the columns for every later step."""

import numpy as np
from scipy.special import ndtri

from mixatlas._core.compute import kernel
from mixatlas._core.stats import design_effect
from mixatlas.selection.expert_sample import ExpertSample


def evidence_of(sample: ExpertSample) -> np.ndarray:
    """Return for each column a z-score against its having nothing to do with the class.

    It is the stronger of two tests: of the bins against the classes, which sees any shape and
    missing values, and of the classes' means, which needs fewer rows.
    """
    table = np.zeros((sample.bins.max() + 1, sample.n_classes))
    statistics = np.zeros((3, sample.n_columns))
    class_sizes = np.bincount(sample.classes).astype(np.float64)
    sums = np.zeros(sample.n_classes)
    _test_columns(sample.values, sample.bins, sample.classes, class_sizes, table, sums, statistics)
    of_bins, n_bins, of_means = statistics
    inflation, freedom = design_effect(sample.classes, sample.groups), sample.n_classes - 1
    by_bins = z_score(of_bins / inflation, np.maximum(n_bins - 1, 1) * freedom)
    by_means = z_score(of_means / inflation, freedom)
    return np.where(sample.categorical, by_bins, np.maximum(by_bins, by_means))


def informative(evidence: np.ndarray) -> np.ndarray:
    """Mark the columns that are clearly related to the class."""
    return evidence > threshold(len(evidence))


def threshold(n_tests: int) -> float:
    """Return the z-score that the best of so many noise columns reaches once in a hundred."""
    return float(-ndtri(0.01 / n_tests))


def z_score(chi_square: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """Wilson and Hilferty's approximation, which does not underflow as a p-value would."""
    variance = 2 / (9 * np.maximum(freedom, 1))
    return (np.cbrt(chi_square / np.maximum(freedom, 1)) - 1 + variance) / np.sqrt(variance)


def canonical_order(sample: ExpertSample, evidence: np.ndarray, pinned: np.ndarray) -> np.ndarray:
    """Return the pinned columns, then the rest by evidence, whatever order they came in."""
    fingerprints = np.einsum("cr,r->c", sample.bins, np.arange(sample.n_rows) ** 2)
    return np.lexsort((sample.names, fingerprints, -evidence.round(9), ~pinned))


@kernel
def _test_columns(
    values: np.ndarray,
    bins: np.ndarray,
    classes: np.ndarray,
    class_sizes: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out`` with each column's chi-square of bins, bins in use, and chi-square of means."""
    n, n_classes = len(classes), len(class_sizes)
    for column in range(len(bins)):
        total, squares, top = 0.0, 0.0, 0
        for row in range(n):
            value = np.float64(values[column, row])
            table[bins[column, row], classes[row]] += 1
            sums[classes[row]] += value
            total += value
            squares += value * value
            top = max(top, bins[column, row])

        pearson, likelihood = 0.0, 0.0
        for level in range(top + 1):
            size = 0.0
            for c in range(n_classes):
                size += table[level, c]
            out[1, column] += size > 0
            for c in range(n_classes):
                if table[level, c] > 0:
                    ratio = table[level, c] * n / (size * class_sizes[c])
                    pearson += table[level, c] * ratio
                    likelihood += 2 * table[level, c] * np.log(ratio)
                    table[level, c] = 0
        # In a sparse table either statistic can be inflated, but seldom both.
        out[0, column] = max(min(pearson - n, likelihood), 0)

        between = -total * total / n
        for c in range(n_classes):
            between += sums[c] * sums[c] / max(class_sizes[c], 1)
            sums[c] = 0
        out[2, column] = (n - 1) * max(between, 0) / max(squares - total * total / n, 1e-12)

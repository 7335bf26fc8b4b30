import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from mixatlas._core.linear import squared_distances
from mixatlas._core.stats import cross_counts, design_effects, total_entropy, wilson

rng = np.random.default_rng(0)
GROUPS = rng.integers(40, size=300)
CODES = np.where(rng.random(300) < 0.6, GROUPS % 3, rng.integers(3, size=300))


def test_counts_and_their_entropy_agree_with_pandas_and_scipy():
    counts = cross_counts(np.append(GROUPS, 0), np.append(CODES, -1), 40, 3)
    assert np.array_equal(counts, pd.crosstab(GROUPS, CODES))
    assert total_entropy(counts) == pytest.approx(stats.entropy(counts, axis=1) * counts.sum(1))


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_wilsons_interval_agrees_with_scipy(hits):
    expected = stats.binomtest(hits, 20).proportion_ci(method="wilson")
    assert wilson(hits / 20, 20) == pytest.approx(expected, abs=1e-4)


def test_design_effects_agree_with_a_naive_twin():
    deviations = pd.get_dummies(CODES, dtype=float).pipe(lambda each: each - each.mean())
    expected = (deviations.groupby(GROUPS).sum() ** 2).sum() / (deviations**2).sum()
    assert design_effects(CODES, GROUPS) == pytest.approx(expected)
    assert design_effects(CODES, np.arange(300)) == pytest.approx(1)
    assert design_effects(0 * CODES, GROUPS) == [0]


@pytest.mark.parametrize("shape", [(1, 3), (6, 0), (9, 37)])
def test_squared_distances_are_scipys_and_zero_between_copies(shape):
    points = np.random.default_rng(0).normal(size=shape)
    points[-1] = points[0]
    np.testing.assert_allclose(squared_distances(points), pdist(points, "sqeuclidean"), 1e-12)

"""The kernels behind groups, each against a slow and obvious twin."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from mixatlas._core.linear import project
from mixatlas._core.peaks import peakedness
from mixatlas.data.tally import Rows
from mixatlas.groups import mixtures
from mixatlas.groups.kmeans import k_means
from mixatlas.groups.mixtures import Emphasis, Fitter
from mixatlas.groups.null_tables import explained, null_tables
from mixatlas.groups.stability import stabilities
from mixatlas.hierarchy import Hierarchy


def flat_tree(counts):
    size = len(counts)
    return Hierarchy(
        column="c",
        method="onehot",
        labels=[*map(str, range(size))],
        counts=counts,
        order=[*range(size)],
        joins=[1.0] * (size - 1),
        context=[],
    )


def naive_probabilities(numbers, codes, labels):
    """Fit one mixture to given clusters by the formulas of the manual, and apply it."""
    n_rows, width = numbers.shape
    members = [labels == label for label in range(labels.max() + 1)]
    own = [np.cov(numbers[rows].T, bias=True) for rows in members]
    pooled = np.average(own, axis=0, weights=[rows.sum() for rows in members])
    sphere = (mixtures._ROUNDNESS * np.trace(pooled) / width + 1e-3) * np.eye(width)
    overall = (np.bincount(codes[codes >= 0]) + 0.1) / n_rows
    scores = []
    for rows, covariance in zip(members, own, strict=True):
        share = mixtures._OWN_COVARIANCE * rows.sum() / (rows.sum() + width)
        blend = (1 - mixtures._ROUNDNESS) * (share * covariance + (1 - share) * pooled) + sphere
        seen = np.bincount(codes[rows & (codes >= 0)], minlength=3)
        shares = (seen + mixtures._PSEUDO_ROWS * overall) / (rows.sum() + mixtures._PSEUDO_ROWS)
        density = multivariate_normal(numbers[rows].mean(axis=0), blend).logpdf(numbers)
        scores.append(np.log(rows.mean()) + density + np.where(codes < 0, 0, np.log(shares[codes])))
    return softmax(scores, axis=0).T


def test_mixtures_side_by_side_agree_with_their_twin():
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(90, 3)), rng.integers(-1, 3, 90)
    labels = np.column_stack([numbers[:, 0] > 0, np.digitize(numbers[:, 1], [-0.5, 0.5])])
    rows = Rows.stack(90, [*numbers.T], [codes], [3])
    fitter = Fitter(rows, Emphasis.of([flat_tree([1, 1, 1])], np.ones(4)))
    fitted = fitter.start(labels, np.array([2, 3]))
    expected = [naive_probabilities(numbers, codes, each) for each in labels.T]
    assert fitted.probabilities(rows) == pytest.approx(np.hstack(expected), abs=1e-4)
    likeliest = np.column_stack([each.argmax(axis=1) for each in expected])
    assert (fitted.labels(rows) == likeliest).all()
    assert (fitter.labels(fitted) == likeliest).all()
    assert (fitted.take([1]).scores(rows[7:8]) == fitted.scores(rows)[7, 2:]).all()


def test_components_are_a_matrix_product():
    numbers, basis = np.random.default_rng(0).normal(size=(2, 5, 5)).astype(np.float32)
    expected = (numbers - numbers[0]) @ basis
    assert project(numbers, numbers[0], basis) == pytest.approx(expected, abs=1e-5)


def test_k_means_ends_with_each_point_nearest_to_the_mean_of_its_cluster():
    rng = np.random.default_rng(0)
    planted = rng.integers(5, size=200)
    points = 9 * np.eye(5)[planted] + rng.normal(size=(200, 5))
    labels = k_means(points, 5, 3, rng)
    means = np.array([points[labels == label].mean(axis=0) for label in range(5)])
    assert (np.square(points[:, None] - means).sum(axis=2).argmin(axis=1) == labels).all()
    assert len({*zip(labels, planted, strict=True)}) == 5


def test_k_means_leaves_clusters_empty_where_points_are_too_few():
    labels = k_means(np.repeat([[0.0], [1.0]], 4, axis=0), 5, 2, np.random.default_rng(0))
    assert len({*labels[:4]}) == len({*labels[4:]}) == 1
    assert labels[0] != labels[-1]


def test_explained_variance_agrees_with_its_twin():
    rng = np.random.default_rng(0)
    points, regions = rng.normal(size=(40, 3)), rng.integers(0, [2, 4], (40, 2))
    for share, labels in zip(explained(points, regions), regions.T, strict=True):
        within = sum(points[labels == at].var(0).sum() * (labels == at).mean() for at in {*labels})
        assert share == pytest.approx(1 - within / points.var(axis=0).sum(), abs=1e-4)


def test_a_null_table_keeps_correlations_and_gaps_but_no_valley():
    rng = np.random.default_rng(0)
    first = rng.normal(size=600) + 8 * rng.integers(2, size=600)
    second = np.where(rng.random(600) < 0.2, np.nan, first + rng.normal(size=600))
    rows = Rows.stack(600, [first, second], [], [])
    (null,) = null_tables(rows, 1)
    known = ~np.isnan(null.numbers[:, 1])
    assert known.sum() == np.isfinite(second).sum()
    assert np.corrcoef(null.numbers[known].T)[0, 1] > 0.7
    assert peakedness(rows.numbers).min() > 0.5
    assert peakedness(null.numbers).max() < 0.25


def test_a_segment_that_joins_two_groups_is_as_stable_as_they_are():
    overlaps = np.array([np.diag([30, 20, 50])])
    assert stabilities(overlaps, np.array([[1, 0], [1, 0], [0, 1]])).tolist() == [1, 1]
    halved = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, 0.5]])
    assert stabilities(overlaps, halved).tolist() == [1, 1, 0.5, 0.5]

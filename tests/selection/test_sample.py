"""Encoding, drawing and screening."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixatlas._core.stats import design_effect, draw_evenly
from mixatlas.data.holdout import deal_folds
from mixatlas.selection.association import similarities
from mixatlas.selection.class_weights import class_weights
from mixatlas.selection.screening import evidence_of


def test_numbers_are_scaled_to_their_range_and_binned_by_rank(sample_of):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "gaps": np.where(rng.random(201) < 0.2, np.nan, rng.normal(size=201)),
            "mostly the top": np.where(rng.random(201) < 0.9, 999, rng.integers(20, size=201)),
        }
    )
    sample = sample_of(frame, np.arange(201) % 2)
    median = frame.quantile(0.5, interpolation="higher")
    scaled = (frame.fillna(median) - frame.min()) / (frame.max() - frame.min())
    np.testing.assert_allclose(sample.values.T, scaled, atol=0.5 / 256 + 1e-9)
    bins = ((frame.rank() - 1) * 5 // frame.count()).fillna(5)
    np.testing.assert_array_equal(sample.bins.T, bins)


def test_a_wild_number_does_not_flatten_the_rest(sample_of):
    sample = sample_of(pd.DataFrame({"x": [*range(99), 1e12]}), np.arange(100) % 2)
    assert len(np.unique(sample.values)) == 100


def test_draws_keep_every_row_of_a_rare_class():
    classes = np.repeat([0, 1, 2], [5000, 700, 12])
    rows = draw_evenly(classes, 300, np.random.default_rng(0))
    assert np.bincount(classes[np.unique(rows)]).tolist() == [144, 144, 12]


def test_classes_weigh_the_same_unless_tiny():
    counts = np.array([900, 60, 3])
    mass = class_weights(np.repeat([0, 1, 2], counts)) * counts
    assert mass == pytest.approx(np.array([1, 1, 0.1]) / 2.1)


def test_folds_are_stratified_and_keep_groups_whole():
    classes, groups = np.repeat([0, 1, 2], [120, 60, 6]), np.arange(186) // 3
    folds = deal_folds(classes, groups, 10, np.random.default_rng(0))
    assert (pd.Series(folds).groupby(groups).nunique() == 1).all()
    table = pd.crosstab(folds, classes)
    assert (table[0] == 12).all()
    assert (table[1] == 6).all()
    assert table[2].max() == 3


def test_rows_that_repeat_their_group_count_once():
    groups = np.arange(400) // 4
    assert design_effect(groups % 2, groups) == pytest.approx(4)
    assert design_effect(np.arange(400) % 2, groups) == 1


def test_evidence_agrees_with_scipys_tests(planted, sample_of):
    frame = planted(n_noise=2)
    sample, y = sample_of(frame.drop(columns="y"), frame["y"]), frame["y"]
    for column, evidence in enumerate(evidence_of(sample)):
        table = pd.crosstab(sample.bins[column], y)
        tests = [
            min(
                (stats.chi2_contingency(table, False, power)[0], len(table) - 1) for power in (0, 1)
            )
        ]
        if not sample.categorical[column]:
            tests.append((399 * stats.pearsonr(sample.values[column], y)[0] ** 2, 1))
        expected = max(
            ((x / k) ** (1 / 3) - 1 + 2 / (9 * k)) / (2 / (9 * k)) ** 0.5 for x, k in tests
        )
        assert evidence == pytest.approx(expected, abs=1e-3)


def test_similarity_is_correlation_or_cramers_v(planted, sample_of):
    frame = planted(n_rows=4000, n_noise=0)
    frame["label"] = frame["y"].astype(str)
    sample = sample_of(frame[["weak", "y", "kind", "label"]], frame["y"])
    similar = similarities(sample, [0, 2])
    correlation = frame["weak"].corr(frame["y"])
    cramers_v = stats.contingency.association(pd.crosstab(sample.bins[2], frame["y"]))
    assert similar[0, [1, 3]] == pytest.approx([correlation] * 2, abs=0.003)
    assert similar[1, [1, 3]] == pytest.approx([cramers_v] * 2, abs=0.003)

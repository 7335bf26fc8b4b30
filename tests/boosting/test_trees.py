"""The boosted trees' kernels against slow twins, and their growth against scikit-learn's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from mixatlas.boosting import Booster
from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.fitting import _training
from mixatlas.boosting.member import BOLD, Fold, Member
from mixatlas.boosting.scorer import _main_reasons
from mixatlas.data.target import Target
from mixatlas.som.guide import _multiply

KINDS = {"x": "numeric", "gappy": "numeric", "few": "categorical", "many": "categorical"}


def fitted(kind, style=BOLD, weights=None):
    rng = np.random.default_rng(0)
    x, gappy, few, many = *rng.normal(size=(2, 600)), rng.integers(4, size=600), np.arange(600) % 30
    number = x * (few - 1) + (gappy > 1) + many % 3 + rng.normal(0, 0.3, 600)
    frame = pd.DataFrame(
        {"x": x, "gappy": np.where(gappy > 1, np.nan, gappy), "few": few, "many": many}
    )
    y = {
        "logit": number > 1,
        "softmax": np.digitize(number, [0, 2]),
        "identity": number,
        "log": np.maximum(number - 2, 0),
    }[kind]
    target = Target.learn(pd.Series(y * 1, name="y"), "numeric")
    training = _training(frame, KINDS, replace(target, weights=weights), rng)
    assert training.link.kind == kind
    return frame, training, Member.fit(training, Fold.of(training, 0), style, rng)


@pytest.mark.parametrize("weights", [None, np.linspace(0.2, 1.8, 600)])
@pytest.mark.parametrize("kind", ["logit", "softmax", "identity", "log"])
def test_the_trees_are_those_that_scikit_learn_grows(kind, weights):
    _, training, member = fitted(kind, BOLD._replace(features=1, depth=5), weights)
    link, fold = training.link, member.fold
    model, y = HistGradientBoostingClassifier(), training.target.codes
    if link.is_numeric:
        model = HistGradientBoostingRegressor("poisson" if kind == "log" else "squared_error")
        y = training.responses[:, 0]
    model.set_params(learning_rate=0.2, min_samples_leaf=8, l2_regularization=2, max_iter=6)
    model.set_params(max_leaf_nodes=13, max_depth=5)
    cells = fold.cells[: len(fold.learned)]
    numbers = np.where(cells == 255, np.nan, cells)
    model.fit(numbers, y[fold.learned], training.target.take(fold.learned).weights)
    theirs = model.predict(numbers) if link.is_numeric else model.decision_function(numbers)
    theirs = (np.log(theirs) if kind == "log" else theirs).reshape(len(cells), -1)

    # Stored trees test bins, so here each feature is taken for a column and its levels for bins.
    columns, levels = np.indices(fold.features.levels.shape, np.uint8)
    features = replace(fold.features, columns=columns[:, 0], levels=levels)
    trees = replace(member, fold=replace(fold, features=features)).trees(6)
    ours = trees.contributions(cells.T.astype(np.int16), theirs.shape[1]).sum(axis=1)
    assert ours.std() > 0.3
    np.testing.assert_allclose(ours - ours[0], theirs - theirs[0], atol=1e-4)


@pytest.mark.parametrize("kind", ["logit", "softmax", "identity", "log"])
def test_the_stored_trees_have_the_loss_that_stopped_their_growth(kind):
    frame, training, member = fitted(kind)
    fold, link = member.fold, training.link
    start = link.base_rate(training.target.take(fold.learned))
    booster = Booster.of(training.table, member.trees(len(member.rounds)), start, link)
    losses = link.losses(booster.outputs(frame.take(fold.tested)), training.responses[fold.tested])
    assert losses.sum() == pytest.approx(member.tested_losses[-1], rel=1e-4)
    assert losses.sum() < 0.6 * member.tested_losses[0]


def naive_credits(trees, row, node):
    left, right = trees.children[node]
    if left == node:
        return np.zeros(len(row))
    column = trees.columns[node]
    if row[column] < 0:
        share = trees.right_shares[node]
        both = naive_credits(trees, row, left), naive_credits(trees, row, right)
        return (1 - share) * both[0] + share * both[1]
    child = right if np.unpackbits(trees.goes_right[node], bitorder="little")[row[column]] else left
    credits = naive_credits(trees, row, child)
    credits[column] += trees.values[child] - trees.values[node]
    return credits


def test_contributions_follow_the_path_and_both_ways_past_an_unknown_value():
    _, training, member = fitted("softmax")
    trees, bins = member.trees(8), training.table.bins[:, :140].copy()
    bins[np.random.default_rng(0).random(bins.shape) < 0.3] = -1
    expected = np.zeros((140, 4, 3))
    for root, output in zip(trees.roots, trees.outputs, strict=True):
        expected[..., output] += [naive_credits(trees, row, root) for row in bins.T]
    found = trees.contributions(bins, 3)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert not found[(bins < 0).T].any()


@pytest.mark.parametrize("n_values", [1, 2, 127, 128, 129, 5000])
def test_a_number_is_binned_by_the_edges_below_it(n_values):
    numbers = np.random.default_rng(0).integers(n_values, size=6000).astype(float)
    table = BinnedTable.learn(pd.DataFrame({"x": numbers}), {"x": "numeric"})
    binned, bins = table[0], table.bins[0]
    assert bins.tolist() == [sum(edge < x for edge in binned.edges) for x in numbers]
    assert len(set(bins)) == binned.n_bins >= min(n_values, 64)
    assert binned.bins(pd.DataFrame({"x": [np.nan, 1e20]})).tolist() == [-1, binned.n_bins - 1]


def test_a_column_of_mostly_zeros_keeps_the_detail_of_its_other_rows():
    numbers = np.r_[np.zeros(9000), np.arange(1, 1001), np.nan]
    table = BinnedTable.learn(pd.DataFrame({"x": numbers}), {"x": "numeric"})
    assert np.diff(np.r_[0, table[0].edges, 1000]).max() <= 16
    assert table.bins[0, -1] == table[0].n_bins - 1 == table.bins[0, -2] + 1


@pytest.mark.parametrize("n_columns", [0, 2, 7])
def test_main_reasons_are_the_largest_effects(n_columns):
    rng = np.random.default_rng(0)
    contributions = rng.integers(-2, 3, (50, n_columns, 2)).astype(np.float32)
    weights = rng.integers(-1, 2, (50, 2)).astype(float)
    found = _main_reasons(contributions, weights)
    for row, effects in zip(found, np.einsum("rco,ro->rc", contributions, weights), strict=True):
        best = sorted(np.flatnonzero(effects), key=lambda column: -abs(effects[column]))[:3]
        assert row[:3].tolist() == best + [-1] * (3 - len(best))
        assert row[3 : 3 + len(best)].tolist() == effects[best].tolist()


def test_the_guides_product_is_a_matrix_product():
    rows, matrix = np.random.default_rng(0).normal(size=(2, 9, 9)).astype(np.float32)
    np.testing.assert_allclose(_multiply(rows, matrix), rows @ matrix, atol=1e-5)

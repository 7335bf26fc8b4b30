"""The boosted trees' kernels against slow twins, and our copy of them against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest

from mixatlas.boosting import Booster
from mixatlas.boosting.binning import BinnedTable
from mixatlas.boosting.features import MISSING
from mixatlas.boosting.fitting import _training
from mixatlas.boosting.member import BOLD, Fold, Member
from mixatlas.boosting.scorer import _main_reasons
from mixatlas.data.target import Target

KINDS = {"x": "numeric", "gappy": "numeric", "few": "categorical", "many": "categorical"}


def fitted(kind):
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
    training = _training(frame, KINDS, target, rng)
    assert training.link.kind == kind
    return frame, training, Member.fit(training, Fold.of(training, 0), BOLD, 0)


@pytest.mark.parametrize("kind", ["logit", "softmax", "identity", "log"])
def test_the_copied_trees_predict_as_scikit_learns_do(kind):
    frame, training, member = fitted(kind)
    model, levels = member.model, member.fold.features.of(training.table, np.arange(len(frame)))
    cells = np.where(levels == MISSING, np.nan, levels)
    theirs = model.predict(cells) if training.link.is_numeric else model.decision_function(cells)
    theirs = (np.log(theirs) if kind == "log" else theirs).reshape(len(frame), -1)
    trees, start = member.trees(model.n_iter_), np.zeros(theirs.shape[1])
    ours = Booster.of(training.table, trees, start, training.link).outputs(frame)
    assert ours.std() > 0.3
    np.testing.assert_allclose(ours - ours[0], theirs - theirs[0], atol=1e-4)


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

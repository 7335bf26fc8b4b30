"""The kernels of both views, against slow twins."""

import numpy as np
import pytest
from scipy.special import logsumexp

from mixatlas.data.tally import Rows
from mixatlas.unusual.crowds import FEWEST_ROWS, Crowds
from mixatlas.unusual.relations import Relations

SIZES = [3, 4]


def draw(n_rows, n_numeric, sizes, gaps, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=n_rows)
    numbers = [hidden + 0.4 * rng.normal(size=n_rows) for _ in range(n_numeric)]
    codes = [(hidden + rng.random(n_rows) + 1).clip(0, size - 1).astype(int) for size in sizes]
    rows = Rows.stack(n_rows, numbers, codes, sizes)
    rows.numbers[rng.random(rows.numbers.shape) < gaps] = np.nan
    rows.codes[rng.random(rows.codes.shape) < gaps] = -1
    return rows


def fit_crowds(rows, sizes):
    overall = np.array([1 / size for size in sizes for _ in range(size)])
    return Crowds.fit(rows, overall, np.random.default_rng(0))


@pytest.mark.parametrize(("n_numeric", "sizes"), [(4, SIZES), (0, SIZES), (1, [])])
def test_crowds_score_the_soft_minimum_of_their_costs(n_numeric, sizes):
    crowds = fit_crowds(draw(300, n_numeric, sizes, gaps=0), sizes)
    rows = draw(40, n_numeric, sizes, gaps=0.3, seed=1)
    expected = []
    for numbers, codes in zip(rows.numbers, rows.codes, strict=True):
        gaps = numbers[:, None] - crowds.centres
        costs = np.nansum(crowds.sharpness[:, None] * gaps**2, axis=0)
        costs += crowds.table[(rows.starts[:-1] + codes)[codes >= 0]].sum(axis=0)
        width = np.sqrt(n_numeric + len(sizes))
        stand_ins = crowds.usual[np.append(np.isnan(numbers), codes < 0)].sum()
        expected.append(stand_ins - width * logsumexp(-costs / width - crowds.rarity))
    np.testing.assert_allclose(crowds.score(rows), expected, atol=0.15)


@pytest.mark.parametrize(("n_numeric", "sizes"), [(4, SIZES), (0, SIZES), (1, [])])
def test_relations_cost_a_cells_residual_under_the_normal_model(n_numeric, sizes):
    relations = Relations.fit(draw(300, n_numeric, sizes, gaps=0), np.random.default_rng(0))
    loadings = relations.loadings.astype(float)
    precision = np.eye(len(loadings)) - loadings @ loadings.T
    rows = draw(40, n_numeric, sizes, gaps=0.4, seed=1)
    for at, (numbers, codes) in enumerate(zip(rows.numbers, rows.codes, strict=True)):
        indicators = [
            np.arange(size) == code if code >= 0 else np.full(size, np.nan)
            for size, code in zip(sizes, codes, strict=True)
        ]
        point = np.concatenate([numbers, *indicators]) - relations.means
        gap = np.isnan(point)
        point[gap] = -np.linalg.solve(precision[gap][:, gap], precision[gap][:, ~gap] @ point[~gap])
        lines = np.append(np.arange(n_numeric), n_numeric + rows.starts[:-1] + codes.clip(0))
        costs = np.where(gap, np.nan, abs(precision @ point) / np.diag(precision) ** 0.5)[lines]
        row = rows[at : at + 1]
        np.testing.assert_allclose(relations.cell_costs(row)[0], costs, atol=5e-3)
        total = np.where(np.isnan(costs), relations.usual, costs).sum()
        assert relations.score(row)[0] == pytest.approx(total, abs=0.01)


def test_no_crowd_is_the_mean_of_a_few_rows():
    rows = draw(200, 3, SIZES, gaps=0)
    rows.numbers[:20] *= np.arange(20)[:, None]
    crowds = fit_crowds(rows, SIZES)
    assert np.round(200 * np.exp(-crowds.rarity)).min() >= FEWEST_ROWS
    assert not np.isclose(rows.numbers[:, :, None], crowds.centres).all(axis=1).any()

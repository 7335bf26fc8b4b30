"""Each kernel against a slow, obvious twin."""

import pickle
import sys

import numpy as np
import pytest

from mixatlas.data.tally import Rows, tally
from mixatlas.som import online, search
from mixatlas.som.forest import Forest
from mixatlas.som.lattice import Lattice
from mixatlas.som.scaling import Scale, Scales
from mixatlas.som.search import Codebook


def random_rows(rng, n_rows, n_numeric, sizes):
    numbers = [
        np.where(rng.random(n_rows) < 0.2, np.nan, rng.normal(size=n_rows))
        for _ in range(n_numeric)
    ]
    return Rows.stack(n_rows, numbers, [rng.integers(-1, k, n_rows) for k in sizes], sizes)


def naive_distances(rows, codebook):
    out = np.zeros((len(rows), len(codebook.means)))
    for row, (numbers, codes) in enumerate(zip(rows.numbers, rows.codes, strict=True)):
        known = codebook.importance[np.concatenate([~np.isnan(numbers), codes >= 0])].sum()
        squares = np.nansum((codebook.means - numbers) ** 2, axis=1)
        squares += codebook.table[(rows.starts[:-1] + codes)[codes >= 0]].sum(axis=0)
        out[row] = squares * codebook.importance.sum() / known if known else 0
    return out


@pytest.mark.parametrize(("n_rows", "n_units"), [(1, 2), (6, 32), (203, 77)])
@pytest.mark.parametrize(("n_numeric", "sizes"), [(5, []), (0, [3, 9]), (3, [2, 4])])
@pytest.mark.parametrize("by_vectors", [True, False])
def test_search_finds_the_two_nearest(n_rows, n_units, n_numeric, sizes, by_vectors, monkeypatch):
    assert search._vectors_work()
    monkeypatch.setattr(search, "_vectors_work", lambda: by_vectors)
    rng = np.random.default_rng(n_rows)
    rows = random_rows(rng, n_rows, n_numeric, sizes)
    table = rng.random((sum(sizes), n_units), np.float32)
    means = rng.standard_normal((n_units, n_numeric), np.float32)
    codebook = Codebook(means, table.T, table, rng.random(n_numeric + len(sizes), np.float32) + 1)
    expected = naive_distances(rows, codebook)

    first = codebook.search(rows)
    second = codebook.search(rows, excluded=first.units)
    everything = np.zeros(expected.shape, np.float32)
    codebook.add_squared_distances(rows, everything)

    assert (first.units != second.units).all()
    both = np.column_stack([first.errors, second.errors])
    np.testing.assert_allclose(both, np.sort(expected)[:, :2], atol=1e-4)
    np.testing.assert_allclose(everything, expected, rtol=1e-5)


def test_a_numba_that_breaks_the_vector_search_is_noticed(monkeypatch):
    monkeypatch.setitem(sys.modules, "mixatlas.som.simd", None)  # Importing it now fails.
    with pytest.warns(RuntimeWarning, match="Maps will be slower"):
        assert not search._vectors_work.__wrapped__()


def test_ties_go_to_the_first_unit():
    means = np.ones((100, 1), np.float32)
    means[[37, 38, 69, 90]] = 0
    codebook = Codebook(means, means[:, :0], means.T[:0], np.ones(1, np.float32))
    assert codebook.search(Rows.stack(1, [np.zeros(1)], [], [])).units.tolist() == [37]


def test_a_codebook_pickled_on_another_processor_finds_the_same_units(monkeypatch):
    rng = np.random.default_rng(0)
    rows, means = random_rows(rng, 200, 3, []), rng.standard_normal((37, 3), np.float32)
    codebook = Codebook(means, means[:, :0], means.T[:0], np.ones(3, np.float32))
    with monkeypatch.context() as narrower:
        narrower.setattr(search, "_WIDEST_VECTOR", 8)
        codebook.search(rows[:0])  # It prepares for that processor, and reads nothing.
        pickled = pickle.dumps(codebook)
    here = Codebook(means, means[:, :0], means.T[:0], np.ones(3, np.float32))
    assert pickle.loads(pickled).search(rows).units.tolist() == here.search(rows).units.tolist()


def test_tally_sums_known_cells_by_group():
    rng = np.random.default_rng(0)
    rows, groups = random_rows(rng, 300, 2, [3, 2]), rng.integers(-1, 4, 300)
    sums = tally(rows, groups, 4)
    for group in range(4):
        own = rows[groups == group]
        counts = [np.sum(own.codes[:, c] == v) for c, k in enumerate([3, 2]) for v in range(k)]
        assert (sums.sizes[group], sums.counts[group].tolist()) == (len(own), counts)
        np.testing.assert_allclose(sums.means()[group], np.nanmean(own.numbers, 0), atol=1e-6)


@pytest.mark.parametrize("kind", ["hex", "rect"])
@pytest.mark.parametrize(("n_known", "radius"), [(35, 1.3), (3, 0.5)])
@pytest.mark.parametrize("width", [3, 1100])
def test_smoothing_is_a_gaussian_of_lattice_distance(kind, n_known, radius, width):
    lattice, values = Lattice.grid(kind, 5, 7), np.random.default_rng(0).random((n_known, width))
    squares = ((lattice.positions[:, None] - lattice.positions[:n_known]) ** 2).sum(axis=2)
    smoothed = lattice.smooth(values, radius)
    np.testing.assert_allclose(smoothed, np.exp(-squares / 2 / radius**2) @ values, atol=1e-4)
    assert smoothed.all()


@pytest.mark.parametrize("n_units", [5, 70])
def test_tree_walks_match_the_matrix_formula(som, n_units, monkeypatch):
    monkeypatch.setattr("mixatlas.som.forest._CACHED_CELLS", 0)
    trees = list(som.hierarchies_.values())
    rng = np.random.default_rng(0)
    shares = [rng.dirichlet(np.ones(len(tree.labels)), n_units) for tree in trees]
    expected = []
    for tree, p in zip(trees, shares, strict=True):
        squares = (2 * tree.distances) ** 2
        expected.append(squares @ p.T - np.diag(p @ squares @ p.T) / 2)
    table = Forest.of(trees, [2, 2]).table(np.hstack(shares))
    np.testing.assert_allclose(table, np.vstack(expected), atol=1e-5)


def test_online_kernel_follows_the_published_rule(som):
    rng, cpm = np.random.default_rng(0), som.hierarchies_["kind"].cpm
    numbers, codes = rng.normal(size=(60, 1)), rng.integers(6, size=(60, 1), dtype=np.int16)
    state = rng.normal(size=(1, 4)), rng.integers(6, size=(1, 4), dtype=np.int32), np.zeros((1, 4))
    positions, rates = Lattice.grid("rect", 2, 2).positions, np.linspace(0.95, 0, 60)
    means, anchors, offsets = (part[0].copy() for part in state)
    for (x,), (v,), rate in zip(numbers, codes, rates, strict=True):
        shared = np.minimum(offsets, cpm[anchors, v])
        distance = offsets + 0.5 - 2 * shared
        winner = np.argmin((x - means) ** 2 + distance**2)
        pull = rate * np.exp(-((positions - positions[winner]) ** 2).sum(axis=1) / 2)
        means += pull * (x - means)
        step = pull * distance
        stays = step <= offsets - shared
        anchors = np.where(stays, anchors, v)
        offsets = np.where(stays, offsets - step, 2 * shared - offsets + step)

    starts = np.zeros(1, np.int64)
    online._train(numbers, codes, starts, cpm, np.ones(1), state, positions, rates, np.zeros(4))
    np.testing.assert_allclose(np.vstack(state), [means, anchors, offsets], atol=1e-9)


def test_many_scales_do_what_each_describes():
    numbers = np.array([-1e300, -3e7, -2, 0, 5, 5.00001, 1e12, np.nan])
    scales = [Scale(centre=5, spread=2, soft_spread=0.5), Scale(centre=-1, spread=4)]
    soft, straight = Scales.of(scales, [3, 1]).apply([numbers, numbers])
    expected = 3 * np.arcsinh(np.clip((numbers - 5) / 2, -1e16, 1e16)) / 0.5
    np.testing.assert_allclose(soft, expected, rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(straight, np.clip((numbers + 1) / 4, -1e16, 1e16), rtol=1e-6)

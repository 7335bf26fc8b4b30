"""The searches, against trying everything."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from mixatlas.mining.axes import TreeColumn, TreeColumns
from mixatlas.mining.best_splits import Group, best_line, best_split


def naive_gain(codes, passing):
    def doubt(some):
        return -sum(n * math.log(n / len(some)) for n in Counter(some.tolist()).values())

    return doubt(codes) - doubt(codes[passing]) - doubt(codes[~passing])


def group_of(codes):
    rows = np.argsort(codes, kind="stable")
    return Group(rows, codes[rows].astype(np.int16), codes.max() + 1)


def gain_made(found, columns, codes):
    return naive_gain(codes, found.split.passes(columns, np.arange(len(codes))))


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(4, size=rng.integers(8, 120)) * 2  # Some classes have no rows.
    numbers = (rng.normal(size=len(codes)) + codes / 4).round(seed % 3) * 10.0 ** (seed - 10)
    numbers[rng.random(len(codes)) < seed % 4 / 8] = np.nan
    column = TreeColumn("v", "numeric", numbers, [])
    sides = (False, np.isnan(numbers))
    best = max(naive_gain(codes, (numbers < edge) | side) for edge in numbers for side in sides)
    found = best_split(column, group_of(codes))
    assert found.gain == pytest.approx(best)
    assert gain_made(found, TreeColumns(v=column), codes) == pytest.approx(best)


def test_a_threshold_among_many_rows_is_exact_and_round():
    numbers = np.random.default_rng(0).normal(40, 10, 200_000).round(3)
    found = best_split(TreeColumn("v", "numeric", numbers, []), group_of((numbers < 43.2) * 1))
    assert found.split.under == 43.2


@pytest.mark.parametrize("numbers", [[1.0] * 4, [np.nan] * 4])
def test_a_column_that_does_not_vary_has_no_split(numbers):
    column = TreeColumn("v", "numeric", np.array(numbers), [])
    assert best_split(column, group_of(np.array([0, 1, 0, 1]))) is None


@pytest.mark.parametrize("seed", range(5))
def test_the_set_of_values_is_the_best_of_all_for_two_classes(seed):
    rng = np.random.default_rng(seed)
    places = rng.integers(6, size=3000).astype(np.float32)
    codes = (rng.random(3000) < rng.permutation(6)[places.astype(int)] / 5) * 1
    column = TreeColumn("v", "categorical", places, list("abcdef"))
    sets = (chosen for size in range(1, 4) for chosen in combinations(range(6), size))
    best = max(naive_gain(codes, np.isin(places, chosen)) for chosen in sets)
    found = best_split(column, group_of(codes))
    assert gain_made(found, TreeColumns(v=column), codes) == pytest.approx(best)


@pytest.mark.parametrize("slope", [-40, -0.5, 0.1, 3])
def test_a_line_is_found_whatever_the_scales(slope):
    x, y = np.random.default_rng(0).normal(size=(2, 30_000))
    codes = (y < slope * x + 0.4) * 1
    columns = TreeColumns(
        x=TreeColumn("x", "numeric", 1e4 * x + 1e6, []), y=TreeColumn("y", "numeric", y, [])
    )
    found = best_line(columns, group_of(codes), "x", "y")
    assert gain_made(found, columns, codes) == pytest.approx(found.gain)
    assert found.gain > 0.97 * naive_gain(codes, codes == 1)

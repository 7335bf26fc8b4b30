"""Ward's tree, the suggested count, and edits."""

import gc
import weakref
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from mixatlas import MixatlasError, examples
from mixatlas.segments import Segmentation
from mixatlas.segments.ward import cut, ward_merges
from mixatlas.som.lattice import Lattice


def naive_ward(prototypes, hits, neighbours):
    """Yield the partition after each merge, trying every pair of regions that touch."""

    def scatter(region):
        points, weights = prototypes[list(region)], hits[list(region)]
        return weights @ np.square(points - np.average(points, 0, weights)).sum(axis=1)

    regions = {frozenset([unit]) for unit in range(len(hits))}
    while len(regions) > 1:
        pairs = [(a, b) for a, b in combinations(regions, 2) if b & {*neighbours[list(a)].flat}]
        a, b = min(pairs, key=lambda p: scatter(p[0] | p[1]) - scatter(p[0]) - scatter(p[1]))
        regions = regions - {a, b} | {a | b}
        yield regions


@pytest.mark.parametrize("kind", ["hex", "rect"])
def test_ward_agrees_with_its_twin_at_every_count(kind):
    rng = np.random.default_rng(0)
    neighbours = Lattice.grid(kind, 5, 4).neighbours
    prototypes, hits = rng.normal(size=(20, 3)), rng.integers(1, 200, 20)
    merges = ward_merges(prototypes, hits, neighbours)
    for expected in naive_ward(prototypes, hits, neighbours):
        regions = cut(merges, len(expected))
        assert {frozenset(np.flatnonzero(regions == r)) for r in regions} == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_segments_of_drink_are_its_classes_found_without_the_class(explore, seed):
    frame = examples.drink(seed)
    explorer = explore(frame.drop(columns="Class"), random_state=seed)
    found = np.array(explorer.segmentation.units)[explorer.analysis.units]
    assert sorted(pd.crosstab(found, frame["Class"]).to_numpy().flat) == [0] * 12 + [400] * 4
    assert explorer.digest.grouping.clear
    assert all(min(s.rule.precision, s.rule.coverage) > 0.98 for s in explorer.segments())


CLOUDS = {
    "normal": lambda rng: rng.normal(size=(600, 4)),
    "uniform": lambda rng: rng.random((600, 2)),
    "correlated": lambda rng: 2 * rng.normal(size=(600, 1)) + rng.normal(size=(600, 6)),
    "skewed": lambda rng: rng.lognormal(size=(600, 3)),
    "categories": lambda rng: rng.choice([*"abc"], (600, 4)),
}


@pytest.mark.parametrize("cloud", CLOUDS)
def test_one_cloud_has_no_clear_groups(explore, cloud):
    grouping = explore(pd.DataFrame(CLOUDS[cloud](np.random.default_rng(1)))).digest.grouping
    assert not grouping.clear
    assert "no clear groups" in grouping.sentence


@pytest.mark.parametrize("n_groups", [2, 3, 6])
def test_planted_groups_are_counted(explore, n_groups):
    rng = np.random.default_rng(2)
    points = 6 * rng.normal(size=(n_groups, 6))[rng.integers(n_groups, size=600)]
    grouping = explore(pd.DataFrame(points + rng.normal(size=points.shape))).digest.grouping
    assert (grouping.clear, grouping.suggested) == (True, n_groups)


def test_a_recut_keeps_ids_colours_names_and_notes(subscribers):
    three = subscribers.recut(3)
    first = three.segmentation.segments[0].id
    three = three.edited(three.segmentation.rename(first, "Ours").annotate(first, "Call them"))
    four = three.recut(4).segmentation
    for old in three.segmentation.segments:
        assert four.segment(old.id).colour == old.colour
        assert not (four.mask(old.id) & ~three.segmentation.mask(old.id)).any()
    assert (four.segment(first).name, four.segment(first).note) == ("Ours", "Call them")
    assert len({segment.colour for segment in four.segments}) == 4


def test_every_count_can_be_cut_and_described(subscribers):
    for count in (1, 2, subscribers.max_segments):
        segments = subscribers.recut(count).segments(1)
        assert len({segment.name for segment in segments}) == count
        assert min(segment.rows for segment in segments) > 0
        assert sum(segment.rows for segment in segments) == 1500
    with pytest.raises(MixatlasError, match="can be cut into 1 to"):
        subscribers.recut(subscribers.max_segments + 1)


def test_merging_and_splitting_never_reuse_an_id():
    start = Segmentation.of(np.array([0, 0, 1, 1, 2, 2]), np.array([1, 1, 9, 9, 5, 5]))
    assert start.units == [3, 3, 1, 1, 2, 2]
    merged = start.rename(3, "Small").annotate(3, "a").annotate(1, "b").merge([1, 3])
    assert merged.units == [1, 1, 1, 1, 2, 2]
    assert (merged.segment(1).name, merged.segment(1).note) == ("Small", "b\n\na")
    split = merged.split([0, 4, 5])
    assert split.units == [4, 1, 1, 1, 4, 4]
    assert [segment.id for segment in split.segments] == [1, 4]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.merge([1, 1]), "at least two"),
        (lambda s: s.rename(9, "x"), "no segment 9"),
        (lambda s: s.split([]), "at least one unit"),
        (lambda s: s.split([-1]), "no unit -1"),
        (lambda s: s.split([0, 1]), "already are one segment"),
    ],
)
def test_a_senseless_edit_is_refused(edit, message):
    with pytest.raises(MixatlasError, match=message):
        edit(Segmentation.of(np.array([0, 0, 1]), np.ones(3)))


def test_an_explorer_lets_go_of_its_table_without_the_garbage_collector(explore):
    gc.disable()
    try:
        frame = examples.drink()
        explorer, alive = explore(frame).recut(7), weakref.ref(frame)
        table = weakref.ref(explorer.table)
        del explorer, frame
        assert (alive(), table()) == (None, None)
    finally:
        gc.enable()

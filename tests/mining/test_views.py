"""What the plots draw."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from mixatlas import MixatlasError
from mixatlas.figures.mining import confusion_figure, parallel_coordinates, scatter_matrix
from mixatlas.mining import ROOT, Range, Threshold, Workspace
from mixatlas.mining.views import MAX_DRAWN


def test_a_short_table_shows_every_training_row_where_it_lies(explorer, mixed):
    view = Workspace(explorer).view()
    rows = mixed.iloc[view.points.rows]
    assert sorted(view.points.rows) == np.flatnonzero(~explorer.analysis.unbiased).tolist()
    assert [view.classes[code].label for code in view.points.classes] == rows["grade"].tolist()
    for axis, places in zip(view.axes, np.array(view.points.places), strict=True):
        known = rows[axis.column].notna().to_numpy()
        values, shown = rows[axis.column][known], axis.low + places[known] * (axis.high - axis.low)
        assert ((places >= 0) == known).all()
        if axis.values:
            assert [axis.values[round(at)] for at in shown] == values.tolist()
        elif axis.kind == "numeric":
            assert shown == pytest.approx(values, abs=(axis.high - axis.low) / 1000)


def test_categories_follow_their_hierarchy_or_their_ranks(explorer):
    axes = {axis.column: axis for axis in Workspace(explorer).view().axes}
    hierarchy, fruit = explorer.som.hierarchies_["fruit"], axes["fruit"]
    leaves = [hierarchy.labels[leaf] for leaf in hierarchy.order]
    assert fruit.values == [leaf for leaf in leaves if leaf != "(missing)"]
    assert {"kale", "leek", "pea"} in [set(fruit.values[a:b]) for a, b in fruit.branches]
    assert axes["size"].values == ["XS", "S", "M", "L", "XL"]


def test_the_pair_that_works_only_together_ranks_first(explore):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd"))
    frame["code"] = rng.integers(200, size=600).astype(str)
    frame["grade"] = np.where(frame.b * frame.d > 0, "same", "opposite")
    best, second, *_ = Workspace(explore(frame)).view().pairs
    assert {best.x, best.y} == {"b", "d"}
    assert best.separation > 0.5 > 0.05 > second.separation


def test_a_sample_keeps_rare_classes_and_outliers(explore):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40_000, 2)), columns=["a", "b"])
    frame["grade"] = np.repeat(["common", "other", "rare"], [30_000, 9_980, 20])
    frame.loc[0, "a"] = 900  # The first row of a class is never held out.
    explorer = explore(frame)
    view, training = Workspace(explorer).view(), np.flatnonzero(~explorer.analysis.unbiased)
    assert MAX_DRAWN - 50 < len(view.points.rows) <= MAX_DRAWN
    assert {0, *training[training >= 39_980]} < set(view.points.rows) < set(training)
    assert view.rows == sum(each.rows for each in view.classes) == len(training)
    assert view.sentence.startswith("A sample of")
    wild = next(axis for axis in view.axes if axis.column == "a")
    assert wild.clipped
    assert wild.high < 10


def test_brushing_finds_the_units_of_rows_and_the_rows_of_units(explorer, mixed):
    workspace, units, shown = (
        Workspace(explorer),
        explorer.analysis.units,
        ~explorer.analysis.unbiased,
    )
    tree = workspace.split(workspace.start(), ROOT, Threshold(column="x", under=0))
    ranges = [Range(column="y", low=1, missing=True), Range(column="size", low=2.5)]
    picked = workspace.pick(tree, 2, ranges=ranges)
    inside = shown & (mixed.x < 0) & ~(mixed.y < 1) & mixed["size"].isin(["L", "XL"])
    assert sorted(picked.points.rows) == np.flatnonzero(inside).tolist()
    assert picked.units == sorted(set(units[inside]))

    back = workspace.pick(units=picked.units[:3], classes=[1])
    inside = shown & np.isin(units, picked.units[:3]) & (mixed.grade == "b")
    assert sorted(back.points.rows) == np.flatnonzero(inside).tolist()
    assert workspace.pick(ranges=[Range(column="y", low=99)]).units == []


def test_without_a_target_segments_colour_all_rows_and_there_is_no_tree(explore, mixed):
    explorer = explore(mixed[:300], target=None).recut(3)
    workspace = Workspace(explorer)
    drawn = [(each.colour, each.rows) for each in workspace.view().classes]
    assert drawn == [(segment.colour, segment.rows) for segment in explorer.segments()]
    with pytest.raises(MixatlasError, match="needs a target"):
        workspace.start()


def test_the_figures_are_valid_and_hold_every_row(explorer):
    workspace = Workspace(explorer)
    view, summary = workspace.view(), workspace.summarise(workspace.start())
    matrix, parallel = scatter_matrix(view, 4), parallel_coordinates(view)
    for figure in (matrix, parallel, confusion_figure(summary)):
        go.Figure(figure.to_dict())
    assert sum(len(trace.x) for trace in matrix.data) == 6 * view.rows
    assert sum(np.isfinite(trace.y).sum() for trace in parallel.data) == 6 * view.rows

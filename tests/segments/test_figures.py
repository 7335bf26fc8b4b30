"""The map's layers, asserted on their traces."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from mixatlas import MixatlasError, examples
from mixatlas.figures import map_figure, profile_figure, target_figure, wall
from mixatlas.figures.cells import Geometry, corners, wedges
from mixatlas.figures.layers import LAYERS


def winding(trace, points):
    """Count how often the trace's loops wind about each point: 1 inside, 0 outside."""
    offsets = np.asarray(trace.x) + 1j * np.asarray(trace.y) - (points @ [1, 1j])[:, None]
    return np.rint(
        np.nansum(np.angle(offsets[:, 1:] * offsets[:, :-1].conj()), axis=1) / (2 * np.pi)
    )


def area(points):
    x, y = points.T
    return np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1]) / 2


@pytest.mark.parametrize("lattice", ["hex", "rect"])
@pytest.mark.parametrize("shape", [None, (7, 4), (1, 5), (27, 31)])
def test_every_cell_is_painted_in_its_colour_right_into_its_corners(explore, lattice, shape):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=[*"abc"])
    explorer = explore(frame, columns=["a", "b"], lattice=lattice, shape=shape)
    plane, som = wall.plane_of(explorer, "c"), explorer.som
    fills = [t for t in map_figure(explorer, "plane", column="c").data if t.fill == "toself"]
    offsets = corners(som.neighbours_.shape[1])
    own = np.array([[t.fillcolor == plane.palette[s] for s in plane.shades] for t in fills])
    for corner in offsets[:: 1 if som.n_units_ < 800 else 3]:
        near, tip = ([winding(t, som.positions_ + f * corner) for t in fills] for f in (0.9, 1))
        assert (np.array(near) == own).all()
        assert np.array(tip)[own].all()


def test_each_side_of_the_geometry_faces_its_neighbour(subscribers):
    geometry = Geometry.of(subscribers.som)
    positions, offsets = np.array(geometry.positions), np.array(geometry.corners)
    across = offsets + np.roll(offsets, -1, axis=0)
    units, sides = np.nonzero(np.array(geometry.neighbours) >= 0)
    reached = positions[np.array(geometry.neighbours)[units, sides]]
    np.testing.assert_allclose(positions[units] + across[sides], reached, atol=1e-3)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_is_valid_and_carries_every_unit(subscribers, layer):
    figure = map_figure(subscribers, layer)
    go.Figure(json.loads(figure.to_json()))
    units = figure.data[-1]
    assert (units.name, list(units.customdata)) == ("units", [*range(len(subscribers.hits))])
    assert f"{subscribers.hits[3]} row" in units.hovertext[3]
    assert "no rows" in [trace.name for trace in figure.data]
    assert len(figure.data) < 60


def test_a_compact_map_explains_its_crosses_in_the_caption(subscribers):
    assert "cross" in map_figure(subscribers, "segments", compact=True).layout.meta["caption"]


def test_the_charts_are_valid_and_show_the_figures(subscribers):
    rates, profile = target_figure(subscribers), subscribers.profile([0, 1, 2])
    drawn = {t.customdata[0]: t.x[0] for t in go.Figure(json.loads(rates.to_json())).data}
    assert drawn == {s.id: s.target.headline.value for s in subscribers.segments()}
    bars = go.Figure(json.loads(profile_figure(profile).to_json())).data[0]
    assert list(bars.x) == [difference.effect for difference in profile.differences][::-1]


def test_planes_are_in_original_units_on_the_map_or_off_it(subscribers):
    rows = subscribers.table.frame.groupby(subscribers.analysis.units)
    planes = {name: wall.plane_of(subscribers, name) for name in wall.column_names(subscribers)}
    assert not planes["hours a week"].on_map
    for unit, own in rows:
        assert float(planes["hours a week"].labels[unit]) == pytest.approx(
            own["hours a week"].mean(), abs=0.051
        )
        dated = pd.Timestamp(planes["joined"].labels[unit])
        assert abs(dated - own["joined"].mean()) < pd.Timedelta(days=1)
        for name in ("region", "use"):
            assert planes[name].labels[unit].split(" (")[0] in own[name].mode().tolist()
    for unit in np.flatnonzero(subscribers.hits == 0):
        assert planes["age"].labels[unit] == ""


def test_columns_are_searched_with_an_exact_match_first(subscribers):
    assert wall.column_names(subscribers)[0] == "left"
    assert wall.column_names(subscribers, "MONTH") == ["monthly fee", "months subscribed"]


def test_a_slice_has_the_area_of_its_share():
    one = np.ones(1)
    points = wedges(np.zeros((1, 2)), one, 0.1 * one, 0.3 * one, 200)
    assert -area(points) == pytest.approx(0.3 * np.pi, rel=1e-3)


def test_users_text_reaches_plotly_escaped(hostile):
    figures = [map_figure(hostile, layer) for layer in LAYERS]
    figures += [map_figure(hostile, "plane", column=name) for name in wall.column_names(hostile)]
    figures += [target_figure(hostile), profile_figure(hostile.profile([0, 1]))]
    texts = []
    for figure in figures:
        drawn = json.loads(figure.to_json())
        drawn["layout"].pop("meta", None)  # Plain text for the page, which Plotly never draws.
        texts.append(json.dumps(drawn))
    for markup in ("<img", "<a ", "<s>", "<sup>", "<em>", "</script", "%{", "$x$"):
        assert markup not in "".join(texts)
    assert "&lt;em&gt;mine" in "".join(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "nope"}, "no layer 'nope'"),
        ({"layer": "pies"}, "needs a target"),
        ({"layer": "plane", "column": "dept"}, "Did you mean 'Dept'"),
        ({"layer": "plane", "column": "Dept", "value": "ZZ"}, "no value 'ZZ'"),
    ],
)
def test_a_layer_that_cannot_be_drawn_says_why(explore, options, message):
    with pytest.raises(MixatlasError, match=message):
        map_figure(explore(examples.drink().head(40)), **options)

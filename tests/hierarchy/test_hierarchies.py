import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from mixatlas import GMixSOM, MixatlasError, value_distances
from mixatlas.examples import drink
from mixatlas.figures import hierarchy as figures
from mixatlas.figures.training import training_curve
from mixatlas.hierarchy.expert import expert_groups

METHODS = ["profile", "dcul", "cofc", "dilca"]
TABLE_1 = pd.DataFrame(
    {"A1": [*"aaabbb"], "A2": [50, 20, 80, 60, 65, 90], "A3": [*"LMHNMH"], "Class": [*"YNNYYN"]}
)


def tree_of(frame, column, y=None, **options):
    return GMixSOM(max_units=7, epochs=1, **options).fit(frame, y).hierarchies_[column]


def distances_of(tree):
    return pd.DataFrame(tree.distances, tree.labels, tree.labels)


@pytest.mark.parametrize(
    ("method", "expected"), [("cofc", 0.3333), ("dcul", 0.5083), ("onehot", 1.4142)]
)
def test_the_worked_example(method, expected):
    assert round(value_distances(TABLE_1, "A1", method, y="Class").loc["a", "b"], 4) == expected


def test_dilca_keeps_only_the_related_context():
    frame = pd.DataFrame({"v": [*"aaaabbbb"], "related": [*"xxxyyyyy"], "other": [*"pqpqpqpq"]})
    expected = np.sqrt((1**2 + (1 / 5 - 4 / 5) ** 2) / 2)
    assert value_distances(frame, "v", "dilca").loc["a", "b"] == pytest.approx(expected)


@pytest.mark.parametrize("linkage", ["average", "complete", "single", "ward"])
@pytest.mark.parametrize("method", METHODS)
def test_drinks_four_groups_are_subtrees_and_no_unit_mixes_them(method, linkage):
    frame = drink()
    som = GMixSOM(categories=method, linkage=linkage).fit(frame, "Class")
    assert som.quality(frame, "Class").entropy == 0
    for column, tree in som.hierarchies_.items():
        subtrees = [{tree.labels[v] for v in tree.order[n.start : n.stop]} for n in tree.nodes()]
        assert all(set(values) in subtrees for _, values in frame.groupby("Class")[column])
        assert (tree.cpm.diagonal() == 0.5).all()
        assert tree.cpm.min() == 0


@pytest.mark.parametrize("rare_is_special", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_a_rare_value_does_not_flatten_the_common_ones(method, rare_is_special):
    rng, values = np.random.default_rng(0), np.repeat([*"abr"], [5000, 5000, 20])
    number = rng.normal(size=len(values)) + 5 * rare_is_special * (values == "r")
    frame = pd.DataFrame({"v": values, "x": number, "c": rng.choice([*"pqrs"], len(values))})
    tree = tree_of(frame, "v", rng.integers(2, size=len(values)), categories=method)
    assert distances_of(tree).loc["a", "b"] > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_no_evidence_gives_a_flat_tree(method):
    frame = pd.DataFrame({"v": [*"aabbcc"] * 10})
    assert tree_of(frame, "v", [0, 1] * 30, categories=method).joins == [1, 1]


def test_profile_ignores_frequency_and_useless_context():
    rng, values = np.random.default_rng(0), np.repeat([*"AaBb"], [3000, 100, 3000, 100])
    number = rng.normal(size=len(values)) + 3 * np.isin(values, [*"Aa"])
    tree = tree_of(pd.DataFrame({"v": values, "x": number, "z": rng.random(len(values))}), "v")
    assert distances_of(tree).loc["a", "A"] < distances_of(tree).loc["a", "b"] / 2
    assert tree.context == ["x"]


ROWS = [["Latte", "Coffee", "Hot"], ["Mocha", "Coffee", "Hot"], ["GreenTea", None, "Hot"]]
NESTED = [{"name": "Hot", "members": ["GreenTea", {"name": "C", "members": ["Latte", "Mocha"]}]}]
MAPPING = {"Hot": {"Coffee": ["Latte", "Mocha"], "Tea": ["GreenTea"]}}


@pytest.mark.parametrize("given", [pd.DataFrame(ROWS), NESTED, MAPPING])
def test_an_experts_hierarchy_in_each_form(given):
    som = GMixSOM(hierarchies={"Drink": given}).fit(drink(), "Class")
    apart = distances_of(som.hierarchies_["Drink"]).loc["Latte", ["Mocha", "GreenTea", "Coke"]]
    np.testing.assert_allclose(apart, [1 / 3, 2 / 3, 1])
    assert "leaves out 13" in som.notes_[0]


def test_a_group_keeps_its_level_without_a_supergroup():
    rows = [["Latte", "Milky", ""], ["Mocha", "Milky"], ["Coke", "", "Cold"], ["Pepsi", "", "Cold"]]
    rows += [["GreenTea", "Tea", "Hot"], ["BlackTea", "Tea", "Hot"]]
    tree = tree_of(drink(), "Drink", hierarchies={"Drink": rows})
    apart = distances_of(tree)
    assert apart.loc["Latte", "Mocha"] == apart.loc["GreenTea", "BlackTea"] == pytest.approx(1 / 3)
    assert apart.loc["Coke", "Pepsi"] == pytest.approx(2 / 3)
    assert apart.loc["Latte", "Coke"] == 1
    named = [row for row in expert_groups(tree, rows) if any(row[1:])]
    assert sorted(named) == sorted([*row, ""][:3] for row in rows)


def test_learned_groups_can_be_given_back():
    groups = tree_of(drink(), "Dept", "Class").groups()
    again = tree_of(drink(), "Dept", "Class", hierarchies={"Dept": groups})
    assert len({group for _, group, _ in groups}) == 4
    assert sorted(again.groups()) == sorted(groups)


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["Latte", "A"], ["Latte", "B"]], "two groups"), ([["Beer", "A"]], "none of its values")],
)
def test_a_faulty_hierarchy_is_refused(rows, message):
    with pytest.raises(MixatlasError, match=message):
        tree_of(drink(), "Drink", hierarchies={"Drink": rows})


def test_figures_are_valid_and_keep_text_as_text():
    som = GMixSOM().fit(drink().astype({"Dept": str}).replace({"EE": "<b>EE</b>"}), "Class")
    tree = som.hierarchies_["Dept"]
    for draw in (figures.dendrogram, figures.distance_heatmap, figures.cpm_heatmap):
        ticks = go.Figure(draw(tree).to_dict()).layout.yaxis.ticktext
        assert len(ticks) == len(tree.labels)
        assert any(tick.startswith("&lt;b&gt;EE") for tick in ticks)
    curve = go.Figure(training_curve(som).to_dict())
    assert [mse for trace in curve.data for mse in trace.y] == [e.mse for e in som.history_]

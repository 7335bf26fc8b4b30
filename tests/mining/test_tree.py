"""Building, judging, reading and scoring a tree in the library."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from mixatlas import MixatlasError, Model
from mixatlas.mining import ROOT, Line, Threshold, ValueSet, Workspace
from mixatlas.reports import report_html
from tests.mining.rules import classes_by_rules

LINE = Line(column="y", across="x", slope=0.0003, intercept=-0.2, missing="yes")


@pytest.fixture(scope="module")
def workspace(explorer):
    return Workspace(explorer)


@pytest.fixture(scope="module")
def tree(workspace):
    return workspace.finish(workspace.split(workspace.start(), ROOT, LINE), ROOT)


def rules_of(workspace, tree):
    return [(rule.conditions, rule.label) for rule in workspace.summarise(tree).rules]


def test_a_saved_model_scores_new_rows_as_the_rules_read(explorer, workspace, tree, new_rows):
    assert {split.column for split in tree.splits.values()} >= {"y", "fruit", "size", "sold"}
    Model.of(explorer, tree).save(file := io.BytesIO())
    model, expected = Model.load(file), classes_by_rules(rules_of(workspace, tree), new_rows)
    assert model.score(new_rows)["tree_class"].tolist() == expected
    assert [model.score_records(new_rows[n : n + 1])[0].tree_class for n in range(60)] == expected[
        :60
    ]
    assert model.score(new_rows[:0]).empty
    assert "tree_class" not in Model.of(explorer).score(new_rows)


def test_the_tree_is_judged_on_held_out_rows_and_counted_on_the_rest(workspace, tree, mixed):
    summary, held = workspace.summarise(tree), workspace.analysis.unbiased
    given = np.array(classes_by_rules(rules_of(workspace, tree), mixed))
    truth, judged = mixed["grade"].to_numpy(), summary.accuracy
    assert judged.confusion == confusion_matrix(truth[held], given[held]).tolist()
    assert judged.accuracy == pytest.approx(np.mean(truth[held] == given[held]))
    assert judged.training == pytest.approx(np.mean(truth[~held] == given[~held]))
    assert judged.baseline + 0.2 < judged.low < judged.accuracy < judged.high
    assert summary.nodes[0].counts == mixed["grade"][~held].value_counts().sort_index().tolist()
    assert "If a person chose the columns" in judged.basis


def test_held_out_rows_shape_no_plot_and_no_split(explorer, workspace, tree, mixed):
    altered = mixed.copy()
    altered.loc[explorer.analysis.unbiased, ["x", "y", "fruit"]] = 5.0, -5.0, "fig"
    other = Workspace(type(explorer)(explorer.analysis, altered, digest=explorer.digest))
    assert other.view() == workspace.view()
    assert other.suggest(tree, 2) == workspace.suggest(tree, 2)
    assert other.finish(other.split(other.start(), ROOT, LINE), ROOT) == tree
    assert other.summarise(tree).accuracy != workspace.summarise(tree).accuracy


def test_without_held_out_rows_the_accuracy_says_that_it_flatters(explore, mixed):
    workspace = Workspace(explore(mixed[:300], holdout=0))
    judged = workspace.summarise(workspace.finish(workspace.start(), ROOT)).accuracy
    assert (judged.held_out, judged.rows, judged.accuracy) == (False, 300, judged.training)
    assert "No rows were held out" in judged.basis


def test_improving_a_line_fits_it_and_never_harms(explore, mixed):
    frame = mixed[["x", "y"]].assign(grade=np.where(mixed.y < 0.0008 * mixed.x + 0.3, "a", "b"))
    workspace = Workspace(explore(frame))
    tree = workspace.start()
    improved = workspace.improve(tree, ROOT, LINE)
    assert improved.separation > 0.98 > 0.5 > workspace.preview(tree, ROOT, LINE).separation
    assert improved.split.slope == pytest.approx(0.0008, rel=0.02)
    assert improved.split.missing == "no"
    assert workspace.improve(tree, ROOT, improved.split).separation >= improved.separation
    assert workspace.suggest(tree, ROOT)[0].split.type == "line"


def test_finishing_grows_little_on_noise(explore, mixed):
    noise = mixed.assign(grade=np.random.default_rng(0).choice(["a", "b"], len(mixed)))
    workspace = Workspace(explore(noise))
    assert len(workspace.finish(workspace.start(), ROOT).splits) <= 2


def test_a_rare_class_is_split_and_given_probabilities(explore):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": rng.integers(100, size=6000), "paid": rng.choice(["no", "yes"], 6000)}
    )
    risk = np.where((frame.x < 20) & (frame.paid == "no"), 0.3, 0.02)
    frame["grade"] = np.where(rng.random(6000) < risk, "left", "stayed")
    frame["w"] = np.where(frame.grade == "left", 1.5, 1) * rng.uniform(0.5, 1.5, 6000)
    explorer = explore(frame, columns=["x", "paid"], row_weights="w")
    workspace, held = Workspace(explorer), explorer.analysis.unbiased
    tree = workspace.finish(workspace.start(), ROOT)
    summary = workspace.summarise(tree)
    top = max(summary.rules, key=lambda rule: rule.shares["left"])
    assert set(top.conditions) == {"x is under 20", "paid is no"}
    assert {rule.label for rule in summary.rules} == {"stayed"}

    Model.of(explorer, tree).save(file := io.BytesIO())
    model, left = Model.load(file), frame.grade == "left"
    scores = model.score(frame)
    inside = scores.tree_leaf == top.leaf
    rates = [np.average(left[inside & s], weights=frame.w[inside & s]) for s in (~held, held)]
    assert scores.tree_share_left[inside].unique() == pytest.approx([top.shares["left"]])
    assert model.score_records(frame[inside][:1])[0].tree_shares == pytest.approx(top.shares)
    assert top.shares["left"] == pytest.approx(rates[0], abs=0.003)
    assert top.rate == pytest.approx(rates[1])
    area = roc_auc_score(left[held], scores.tree_share_left[held], sample_weight=frame.w[held])
    assert summary.accuracy.area.value == pytest.approx(area)
    assert f"ROC area is {area:.2f}" in summary.accuracy.sentence
    assert "right" not in summary.accuracy.sentence


def test_an_edit_replaces_its_own_branch_only(workspace, tree):
    pruned = workspace.prune(tree, 2)
    assert tree.splits[ROOT] == LINE
    assert 2 in pruned.leaves
    assert pruned.splits[3] == tree.splits[3]
    assert workspace.finish(pruned, 2).path(4) == tree.path(4)
    assert workspace.prune(tree, ROOT) == workspace.start()


def test_a_rule_leaves_out_what_a_later_condition_implies(workspace):
    tree = workspace.split(workspace.start(), ROOT, Threshold(column="y", under=1))
    tree = workspace.split(tree, 2, Threshold(column="y", under=0))
    assert [conditions for conditions, _ in rules_of(workspace, tree)] == [
        ["y is under 0"],
        ["y is under 1", "y is 0 or more (or missing)"],
        ["y is 1 or more (or missing)"],
    ]


@pytest.mark.parametrize(
    ("node", "split", "message"),
    [
        (ROOT, Threshold(column="y", under=-99), "the same way"),
        (ROOT, Threshold(column="grade", under=1), "not among the chosen"),
        (ROOT, Threshold(column="fruit", under=1), "by its values"),
        (ROOT, ValueSet(column="y", values=["1"]), "give it a threshold"),
        (ROOT, ValueSet(column="fruit", values=["yam"]), "no value 'yam'"),
        (6, LINE, "no node 6"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(workspace, node, split, message):
    with pytest.raises(MixatlasError, match=message):
        workspace.split(workspace.start(), node, split)


def test_a_tree_stops_at_its_depth_limit(workspace):
    tree, node = workspace.start(), ROOT
    for step in range(30):
        tree, node = (
            workspace.split(tree, node, Threshold(column="y", under=1 - step / 20)),
            2 * node,
        )
    with pytest.raises(MixatlasError, match="30 deep"):
        workspace.split(tree, node, Threshold(column="y", under=-1))
    assert node in workspace.finish(tree, node).leaves


def test_pooled_values_are_split_together(explore):
    names = [f"v{n}" for n in range(500)] * 2 + [f"rare{n}" for n in range(200)]
    frame = pd.DataFrame({"name": pd.Categorical(names), "grade": ["a"] * 1000 + ["b"] * 200})
    explorer = explore(frame.assign(n=range(1200)))
    workspace = Workspace(explorer)
    tree = workspace.split(workspace.start(), ROOT, ValueSet(column="name", values=["(other)"]))
    scores = Model.of(explorer, tree).score([{"name": v, "n": 1} for v in ("rare7", "v7", "new")])
    assert scores["tree_class"].tolist() == ["b", "a", "a"]


def test_the_report_gives_the_rules_as_text(explore, mixed):
    explorer = explore(mixed[:300].rename(columns={"y": "<h5>y"}).replace({"a": "<h5>a"}))
    workspace = Workspace(explorer)
    tree = workspace.split(workspace.start(), ROOT, Threshold(column="<h5>y", under=0.25))
    page = report_html(explorer, tree=tree).partition("<footer")[0]
    assert "&lt;h5&gt;y is 0.25 or more (or missing)" in page
    assert workspace.summarise(tree).accuracy.sentence[:60] in page
    assert "<h5>" not in page

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mixatlas import Analysis, Explorer, GMixSOM, Model, Table, analyze
from mixatlas.analysis.evaluation import evaluate
from mixatlas.boosting.scorer import Scorer
from mixatlas.errors import ColumnError
from mixatlas.mining import Threshold, ValueSet, Workspace
from mixatlas.retraining import retrain
from mixatlas.retraining.gate import _check, _Errors
from mixatlas.retraining.new_rows import Lineage, rows_to_test_on
from mixatlas.retraining.remeasuring import Placed, errors_in
from tests.retraining.conftest import COLUMNS


@pytest.fixture(scope="module")
def grown(current, rows):
    return retrain(current, rows[:2200])


def test_old_rows_keep_their_named_segment_and_place(current, grown, rows):
    before, after = (Model.of(each).score(rows[:2000]) for each in (current, grown.candidate))
    kept = (before["segment_name"].astype(str) == after["segment_name"].astype(str)).mean()
    assert kept >= 0.9
    assert grown.report.moves.kept == pytest.approx(kept, abs=0.01)
    assert grown.candidate.segmentation.segments == current.segmentation.segments
    steps = current.som.positions_[before["unit"]] - grown.candidate.som.positions_[after["unit"]]
    assert np.hypot(*steps.T).mean() < 1
    assert grown.report.gate.verdict == "passed"
    assert grown.candidate.som.column_weights_ == current.som.column_weights_


def test_the_moves_add_up(grown):
    segments = grown.report.moves.segments
    for segment in segments:
        came = sum(other.moved.get(segment.id, 0) for other in segments)
        assert segment.rows - sum(segment.moved.values()) + came == segment.rows_after
    assert sum(segment.rows for segment in segments) == 2200


def test_the_candidate_never_sees_the_rows_that_judge_it(current, rows, monkeypatch):
    def values(frame):
        return set(frame[current.som.columns_].itertuples(index=False))

    def fit(som, table, *more, **options):
        if "start_from" in options:
            trained_on.append(values(table.frame))
        return real_fit(som, table, *more, **options)

    trained_on, real_fit = [], GMixSOM.fit
    monkeypatch.setattr(GMixSOM, "fit", fit)
    gate = retrain(current, rows[:2200]).report.gate
    unseen, new = (values(rows[:2200]) - seen for seen in (trained_on[0], values(rows[:2000])))
    assert unseen < new
    assert (gate.new_rows, gate.test_rows) == (len(new), len(unseen))


def test_a_worse_candidate_is_refused(current, rows):
    coarse = copy.copy(current.som).set_params(radius=4)  # Its successor will be blurred.
    current = Explorer(replace(current.analysis, som=coarse), rows[:2000], digest=current.digest)
    gate = retrain(current, rows[:2400]).report.gate
    assert gate.verdict == "refused"
    assert gate.checks[0].change > gate.checks[0].margin
    assert retrain(current, rows[:2400], tolerance=9).report.gate.verdict == "passed"


def test_a_candidate_gets_credit_for_learning_a_new_category(current, rows):
    new = pd.concat([rows[:2000], rows[2000:2600].assign(plan="Student")])
    gate = retrain(current, new).report.gate
    assert gate.verdict == "passed"
    assert gate.checks[0].change < 0


def test_a_scrambled_target_is_refused_though_it_beats_the_current_map(current, rows):
    new = rows[2000:4000].assign(left=rows["left"][:2000].array)
    report = retrain(current, new, tolerance=1).report
    assert report.gate.checks[1].change < 0
    assert (report.gate.verdict, report.gate.holds) == ("refused", [])
    assert report.drift.link.shifted


def test_appended_rows_with_a_scrambled_target_are_refused(current, rows):
    scrambled = rows[2000:2500].assign(left=rows["left"][:500].array)
    gate = retrain(current, pd.concat([rows[:2000], scrambled])).report.gate
    assert (gate.verdict, "Check that column" in gate.sentence) == ("refused", True)


def test_scores_are_refitted_to_all_labels_and_judged_on_others(rows, monkeypatch):
    def fit(frame, kinds, target, seed):
        labelled.append(target.known.sum())
        return real_fit(frame, kinds, target, seed)

    current = Explorer(analyze(rows[:1000], target="left", max_features=3), rows[:1000])
    labelled, real_fit = [], Scorer.fit
    monkeypatch.setattr(Scorer, "fit", fit)
    result = retrain(current, rows[:1400].assign(leak=rows["left"]))
    assert labelled == [1400, 1400 - result.report.gate.test_rows]
    assert result.candidate.analysis.scorer.candidates == current.analysis.scorer.candidates
    assert result.candidate.som.guide_ is current.som.guide_


def test_a_map_learns_a_new_distance_when_other_columns_come_to_decide_the_target():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1600, 3)), columns=[*"abc"])
    deciding = np.r_[frame["a"][:800], frame["b"][800:]]
    frame["y"] = np.where(deciding + rng.normal(0, 0.5, 1600) > 0, "yes", "no")
    current = Explorer(analyze(frame[:800], target="y", columns=[*"abc"]), frame[:800])
    result = retrain(current, frame[800:])
    influence = result.candidate.som.guide_.influence
    assert (result.report.gate.verdict, max(influence, key=influence.get)) == ("passed", "b")


def test_a_weak_link_that_vanishes_is_refused():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1400, 4)), columns=[*"abcd"])
    frame["y"] = np.where(np.sin(3 * frame["a"]) + rng.normal(size=1400) > 0, "yes", "no")
    old, new = frame[:700], frame[700:]
    current = Explorer(analyze(old, target="y", columns=[*"abcd"]), old)
    assert not retrain(current, new).report.drift.drifting
    report = retrain(current, new.assign(y=rng.permutation(new["y"]))).report
    assert report.drift.link.faded
    assert "Check that column" in report.gate.sentence


def test_a_target_that_has_turned_round_is_drift_that_the_candidate_follows(current, rows):
    first, second = rows["left"].unique()
    new = rows.assign(left=rows["left"].map({first: second, second: first}))[2000:4000]
    report = retrain(current, new).report
    assert report.drift.link.faded
    assert report.gate.verdict == "passed"


@pytest.mark.parametrize("options", [{}, {"trainer": "online"}, {"max_units": 60}])
def test_a_map_grows_with_its_table_unless_it_was_given_a_size(rows, options):
    old = analyze(rows[:400], target="left", columns=COLUMNS, **options)
    result = retrain(Explorer(old, rows[:400]), rows[:2000])
    fresh = analyze(rows[:1800], target="left", columns=COLUMNS, **options)
    som = result.candidate.som
    assert (old.som.n_units_, som.n_units_) == (60, fresh.som.n_units_)
    assert np.array_equal(som.lattice_.sites[:60], old.som.lattice_.sites)
    assert result.report.moves.kept >= 0.9
    assert result.report.gate.verdict == "passed"


@pytest.mark.parametrize(
    ("change", "n_new"),
    [
        (lambda rows: pd.concat([rows[:2000], rows[:30].assign(plan="New")]), 30),
        (lambda rows: rows[:2000].iloc[::-1].assign(age=0), 0),
        (lambda rows: pd.concat([rows[:2000], rows[:500]]), 0),
    ],
    ids=["few", "reordered", "repeated"],
)
def test_without_enough_new_rows_nothing_is_decided(current, rows, change, n_new):
    gate = retrain(current, change(rows)).report.gate
    assert (gate.verdict, gate.new_rows, gate.checks) == ("undecided", n_new, [])


def test_rows_whose_target_shaped_a_map_never_back_a_claim_of_its_successor(current, rows):
    order = np.random.default_rng(0).permutation(np.arange(500, 2500))
    unbiased = retrain(current, rows.iloc[order]).candidate.analysis.unbiased
    old = order < 2000
    single = old & ~rows[:2500].duplicated(current.som.columns_, keep=False).to_numpy()[order]
    assert np.array_equal(unbiased[single], current.analysis.unbiased[order[single]])
    assert 0.2 < unbiased[~old].mean() < 0.4


def test_a_successor_is_evaluated_only_on_rows_that_did_not_choose_its_columns(rows, tmp_path):
    current = Explorer(analyze(rows[:600], target="left"), rows[:600])
    new = rows[:700].iloc[::-1]
    retrain(current, new).candidate.analysis.save(tmp_path / "candidate")
    candidate = Analysis.load(tmp_path / "candidate")
    assert evaluate(candidate, new).information.rows == candidate.unbiased.sum()


def test_a_lost_column_stops_the_run_unless_columns_are_chosen_again(current, rows):
    new = rows[:2400].drop(columns="channel")
    with pytest.raises(ColumnError, match="'channel'"):
        retrain(current, new)
    report = retrain(current, new, reselect=True).report
    assert "channel" in report.columns_dropped
    assert report.gate.checks
    assert report.candidate.mse is None


@pytest.fixture(scope="module")
def tree(current):
    workspace = Workspace(current)
    tree = workspace.split(workspace.start(), 1, ValueSet(column="plan", values=["Free", "Team"]))
    tree = workspace.split(tree, 2, Threshold(column="hours a week", under=4))
    return workspace.split(tree, 3, Threshold(column="support tickets", under=3))


def test_a_tree_is_carried_over_and_scores_as_before(current, rows, tree):
    result = retrain(current, rows[:2200], tree=tree)
    assert result.tree.splits == tree.splits
    before, after = Model.of(current, tree), Model.of(result.candidate, result.tree)
    assert before.score(rows)["tree_class"].equals(after.score(rows)["tree_class"])


def test_a_carried_tree_takes_its_classes_from_the_new_rows(current, rows, tree):
    names = dict(zip(rows["left"].unique(), "AB", strict=True))
    new = rows.assign(left=rows["left"].map(names))[:2200]
    carried = retrain(current, new, tree=tree).tree
    assert carried.leaves == {leaf: names[label] for leaf, label in tree.leaves.items()}


def test_a_carried_tree_keeps_the_splits_that_still_apply(current, rows, tree):
    def carried(new, **options):
        return retrain(current, new, tree=tree, **options).tree

    rows = rows[:2400]
    assert carried(rows.query("plan != 'Team'")).splits[1].values == ["Free"]
    assert carried(rows.query("plan not in ['Free', 'Team']")).splits == {1: tree.splits[3]}
    assert carried(rows.drop(columns="plan"), reselect=True) is None


def test_the_target_is_checked_wherever_scoring_predicts_it(rows):
    for options, n_checks in (
        ({"target": "monthly fee"}, 2),
        ({"target": "left", "holdout": 0}, 2),
        ({}, 1),
    ):
        old = analyze(rows[:1000], columns=["plan", "hours a week"], **options)
        gate = retrain(Explorer(old, rows[:1000]), rows[:2000]).report.gate
        assert (gate.verdict, len(gate.checks)) == ("passed", n_checks)


def test_a_trifle_between_maps_that_fit_almost_exactly_is_no_reason_to_refuse():
    def verdict(error):
        errors = _Errors(np.full(50, error), np.full(50, 2 * error), variance=1)
        return _check("Map error", errors, np.arange(50), np.ones(50), tolerance=0.05).verdict

    assert (verdict(0.001), verdict(0.1)) == ("passed", "refused")


def test_the_gate_weighs_its_test_rows():
    errors = _Errors(np.ones(100), np.tile([1.4, 0.6], 50), variance=1)
    check = _check("Map error", errors, np.arange(100), np.tile([1.8, 0.2], 50), tolerance=0.05)
    assert (check.change, check.verdict) == (pytest.approx(0.32), "refused")


def test_errors_in_another_distance_match_a_naive_twin(rows):
    table = Table.from_frame(rows[:600].drop(columns=["age", "left"]))
    som = analyze(table, columns=["plan", "hours a week"], max_units=20)
    yardstick = analyze(table, columns=list(table.kinds), max_units=4, guided=False).som
    placed = Placed(table, np.arange(600), som.units)

    points, places = yardstick.embed(table), som.som.positions_
    gaps = np.linalg.norm(places[:, None] - places[som.units], axis=2)
    weights = np.exp(-0.5 * (gaps / som.som.history_[-1].radius) ** 2)
    centres = weights @ points / weights.sum(axis=1, keepdims=True)
    expected = ((points - centres[som.units]) ** 2).sum(axis=1) / len(table.kinds)
    assert errors_in(yardstick, som.som, placed, placed) == pytest.approx(expected, rel=1e-3)


def test_rows_are_matched_whatever_their_dtype_or_categories():
    old = pd.DataFrame({"n": [1, 2, 3], "c": pd.Categorical(["b", None, "c"])})
    new = pd.DataFrame({"n": [3.0, np.nan, 2.0, 1.0], "c": ["c", "a", None, "c"]})
    lineage = Lineage.of(Table.from_frame(old), Table.from_frame(new), ["n", "c"])
    assert lineage.origins.tolist() == [2, -1, 1, -1]


def test_copies_of_a_test_row_are_test_rows():
    keys = np.arange(300) // 3
    test = rows_to_test_on(np.ones(300, bool), keys, 0)
    assert np.isin(keys, keys[test]).sum() == len(test) == 51

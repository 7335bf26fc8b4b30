import io

import numpy as np
import pandas as pd
import pytest

from mixatlas import Analysis, Explorer, MixatlasError, analyze, evaluate, examples
from mixatlas.analysis.scorecard import metrics
from mixatlas.comparison import compare, method_maps, method_options
from mixatlas.data.holdout import held_out_rows
from mixatlas.data.target import Target
from mixatlas.som.quality import held_out_information


@pytest.fixture(scope="module")
def frame():
    return examples.subscribers().drop(columns="subscriber id").head(1200)


@pytest.fixture(scope="module")
def analysis(frame):
    return analyze(frame, target="left")


def test_drink_follows_the_papers_table():
    drink = examples.drink()
    means = drink.groupby("Class")[["N1", "N2"]].mean()
    assert drink["Class"].value_counts().tolist() == [400] * 4
    assert drink[["Dept", "Drink"]].nunique().tolist() == [14, 16]
    np.testing.assert_allclose(means, [[70, 800], [90, 600], [40, 300], [10, 100]], rtol=0.03)


def test_the_informative_columns_are_mapped_and_every_row_is_placed(frame, analysis):
    assert {"plan", "support tickets", "hours a week"} <= set(analysis.som.columns_)
    assert not {"left", "region"} & set(analysis.som.columns_)
    np.testing.assert_array_equal(analysis.units, analysis.som.predict(frame))


def test_stages_are_reported_in_order(frame):
    calls = []
    analyze(frame.head(200), target="left", progress=lambda *call: calls.append(call))
    stages, shares = zip(*calls, strict=True)
    assert len(dict.fromkeys(stages)) == 3
    assert (stages[0], stages[-1]) == ("Choosing columns", "Placing rows")
    assert list(shares) == sorted(shares)


@pytest.mark.parametrize("categories", ["profile", "cofc"])
def test_a_held_out_target_shapes_nothing(frame, categories, monkeypatch):
    before = analyze(frame, target="left", categories=categories)
    flipped = frame["left"].mask(before.unbiased, frame["left"].map({"Yes": "No", "No": "Yes"}))
    monkeypatch.setattr("mixatlas.analysis.pipeline.held_out_rows", lambda *_: before.unbiased)
    after = analyze(frame.assign(left=flipped), target="left", categories=categories)
    np.testing.assert_array_equal(after.units, before.units)


def test_held_out_rows_are_stratified_and_stay_when_rows_are_appended(frame):
    target = Target.learn(frame["left"], "categorical")
    held_out = held_out_rows(target, 0.3, 0)
    np.testing.assert_allclose(pd.Series(held_out).groupby(target.codes).mean(), 0.3, atol=0.01)
    np.testing.assert_array_equal(held_out_rows(target.take(slice(700)), 0.3, 0), held_out[:700])


def test_many_small_classes_each_give_rows_and_keep_some():
    target = Target.learn(pd.Series(np.arange(240) // 4, name="y").astype(str), "categorical")
    held_out = pd.Series(held_out_rows(target, 0.3, 0)).groupby(target.codes).sum()
    assert held_out.max() < 4
    assert 0.2 < held_out.sum() / 240 < 0.35


def test_a_group_is_held_out_whole(frame):
    groups = pd.Series(np.arange(len(frame)) % 100)
    held_out = analyze(frame.assign(g=groups), target="left", groups="g").unbiased
    assert pd.Series(held_out).groupby(groups).nunique().max() == 1
    assert held_out.mean() == pytest.approx(0.3, abs=0.02)


def test_without_a_target_nothing_is_claimed_about_one(frame):
    analysis = analyze(frame)
    found = [metric.key for metric in metrics(analysis, evaluate(analysis, frame))]
    assert found == ["mse", "quantization_error", "topographic_error"]
    assert "left" in analysis.som.columns_


def test_evaluation_tells_a_real_target_from_a_shuffled_one(frame, analysis):
    real = evaluate(analysis, frame)
    assert real.held_out_information > 0.1
    assert real.assessment.found_signal

    shuffled = frame.assign(left=np.random.default_rng(0).permutation(frame["left"].to_numpy()))
    null = evaluate(analyze(shuffled, target="left"), shuffled)
    assert null.held_out_information < 0.01
    assert not null.assessment.found_signal


@pytest.mark.parametrize("signal", [0, 2])
def test_the_held_out_information_of_a_long_table_holds_for_new_rows(signal):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=12_000), "shop": rng.integers(300, size=12_000)})
    rows = rows.assign(
        shop=rows["shop"].astype(str), y=signal * rows["x"] > rng.normal(size=12_000)
    )
    given, new = rows[:6_000], rows[6_000:]
    analysis = analyze(given, target="y", columns=["x", "shop"], categories="cofc")
    found, shaped = evaluate(analysis, given).information, ~analysis.unbiased
    classes = rows["y"].to_numpy(int)
    learned = analysis.units[shaped], classes[:6_000][shaped]
    on_new = held_out_information(*learned, analysis.som.predict(new), classes[6_000:], 2)
    assert found.rows == analysis.unbiased.sum()
    assert found.low < on_new < found.high
    assert found.beats_chance == bool(signal)


def test_a_saved_analysis_opens_whole(frame, analysis):
    file = io.BytesIO()
    analysis.save(file)
    loaded = Analysis.load(file)
    for field in ("options", "selection", "quality", "notes"):
        assert getattr(loaded, field) == getattr(analysis, field)
    np.testing.assert_array_equal(loaded.unbiased, analysis.unbiased)
    np.testing.assert_array_equal(loaded.target.codes, analysis.target.codes)
    np.testing.assert_array_equal(loaded.som.predict(frame), analysis.units)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "Left"}, "Did you mean 'left'"),
        ({"target": "one"}, "only one class"),
        ({"target": "id"}, "differs in every row"),
        ({"columns": ["nothing"]}, "'nothing' is not in the table"),
        ({"columns": ["age", "age"]}, "listed twice"),
        ({"target": "left", "columns": ["left"]}, "cannot also be a column"),
        ({"columns": ["one"]}, "nothing to map"),
        ({"categories": "cofc"}, "target|class"),
    ],
)
def test_unusable_options_name_their_cause(frame, options, cause):
    with pytest.raises(MixatlasError, match=cause):
        analyze(frame.assign(one="same", id=frame.index.astype(str)), **options)


def test_a_twin_lends_its_models_and_changes_no_result(frame, analysis):
    first, second, *_ = method_options(analysis).values()
    twin, alone = analyze(frame, first), analyze(frame, second)
    helped = analyze(frame, second, twin=twin)
    assert helped.scorer is twin.scorer
    assert helped.judge is twin.judge
    assert (helped.misfits == alone.misfits).all()
    assert (helped.scorer.score(frame).shares == alone.scorer.score(frame).shares).all()
    assert evaluate(helped, frame, twin=evaluate(twin, frame)) == evaluate(alone, frame)
    assert analyze(frame, second, twin=twin, random_state=1).scorer is not twin.scorer


def test_methods_are_compared_at_one_size_and_only_where_fair(frame, analysis):
    made = method_maps(analysis, frame)
    maps = [each for each, _ in made.values()]
    assert list(made) == ["1-of-k", "DCUL", "COFC", "Profile"]
    assert len({each.som.n_units_ for each in maps}) == 1

    rows = {row.key: row for row in compare(list(made.values()))}
    comparable = {key for key, row in rows.items() if row.comparable}
    assert comparable == {"held_out_information", "entropy", "topographic_error"}
    assert rows["mse"].best == []
    assert rows["held_out_information"].best == []


def test_sizes_make_entropy_incomparable_but_not_mse(frame):
    shared = {"target": "left", "columns": ["plan", "age"]}
    maps = [(analyze(frame, shape=(side, side), **shared), None) for side in (3, 6)]
    rows = {row.key: row for row in compare(maps)}
    assert not rows["entropy"].comparable
    assert rows["mse"].best == [1]


def test_maps_of_different_tables_are_not_comparable(analysis):
    assert all(row.comparable for row in compare([(analysis, None)] * 2))
    rows = compare([(analysis, None)] * 2, tables=["January", "February"])
    assert {(row.comparable, row.reason) for row in rows} == {
        (False, "The maps were made from different rows.")
    }


@pytest.mark.parametrize("categories", ["profile", "onehot"])
def test_methods_are_not_compared_without_a_categorical_column(frame, categories):
    with pytest.raises(MixatlasError, match="no categorical column"):
        method_options(analyze(frame, columns=["age"], categories=categories))


def test_a_file_of_another_kind_says_what_it_is_not(analysis, tmp_path):
    analysis.som.save(tmp_path / "map")
    with pytest.raises(MixatlasError, match="does not hold an analysis"):
        Analysis.load(tmp_path / "map")


@pytest.mark.parametrize("use", [evaluate, Explorer])
def test_only_the_analysed_rows_in_their_order_go_with_an_analysis(frame, analysis, use):
    with pytest.raises(MixatlasError, match="not in the same order"):
        use(analysis, frame.sort_values("age"))
    with pytest.raises(MixatlasError, match="this table has 100"):
        use(analysis, frame.head(100))


def test_a_weight_for_a_column_that_is_not_chosen_is_noted(frame):
    analysis = analyze(frame, columns=["plan", "age"], weights={"region": 2, "age": 3})
    assert analysis.notes == ["Given a weight or a hierarchy, but not chosen: 'region'."]
    assert analysis.som.weights == {"age": 3}
    with pytest.raises(MixatlasError, match="Did you mean 'region'"):
        analyze(frame, weights={"regoin": 2})


def test_common_slips_say_what_to_write(frame):
    with pytest.raises(MixatlasError, match="read_table"):
        analyze("customers.csv")
    with pytest.raises(MixatlasError, match="target='left'"):
        analyze(frame, "left")


def test_a_note_is_given_once(frame):
    notes = analyze(frame.assign(left=(frame["left"] == "Yes") * 1), target="left").notes
    assert sum("taken as classes" in note for note in notes) == 1

"""With a target, segments find the planted pockets and scores are honest about them."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mixatlas import ConsensusSelector, Explorer, GMixSOM, Model, analyze, evaluate
from mixatlas.boosting.scorer import Scorer
from mixatlas.data.target import Target
from mixatlas.errors import TargetError


def customers(n_rows, seed=0):
    """Those who are both new and on a monthly plan leave at 80%, and all others at 5%."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(2)).add_prefix("noise")
    frame["tenure"] = rng.integers(1, 60, n_rows)
    frame["plan"] = rng.choice(["monthly", "yearly", "prepaid"], n_rows)
    rate = np.where((frame["tenure"] < 18) & (frame["plan"] == "monthly"), 0.8, 0.05)
    return frame.assign(left=np.where(rng.random(n_rows) < rate, "yes", "no")), rate


def explore(frame, **options):
    return Explorer(analyze(frame, **options), frame)


def segments_of(explorer):
    return np.array(explorer.segmentation.units)[explorer.analysis.units]


def scorer_of(frame, y, kind="auto"):
    kinds = {c: "numeric" if frame[c].dtype.kind in "if" else "categorical" for c in frame}
    y = pd.Series(y, name="y")
    target = Target.learn(y, "numeric" if y.dtype.kind in "if" else "categorical", kind)
    return Scorer.fit(frame, kinds, target, 0)


@pytest.fixture(scope="module")
def churn():
    return explore(customers(4000)[0], target="left")


def test_a_pocket_made_by_a_threshold_and_a_category_is_one_segment(churn):
    pocket = customers(4000)[1] > 0.5
    top = max(churn.segments(), key=lambda segment: segment.target.headline.value)
    assert ((segments_of(churn) == top.id) == pocket).mean() > 0.99
    assert {condition.column for condition in top.rule.conditions} == {"tenure", "plan"}


def test_risky_categories_part_from_safe_ones():
    rng = np.random.default_rng(1)
    shop = rng.integers(24, size=3000)
    frame = pd.DataFrame({"shop": [f"S{s}" for s in shop], "noise": rng.normal(size=3000)})
    frame["late"] = rng.random(3000) < np.where(shop % 2, 0.85, 0.15)
    rates = frame["late"].groupby(segments_of(explore(frame, target="late"))).mean()
    assert ((rates - 0.5).abs() > 0.25).all()


@pytest.mark.parametrize("count", [1, 3, 9])
def test_the_count_can_be_set_up_front(count):
    explorer = explore(customers(600)[0], target="left", n_segments=count)
    assert len(explorer.segments()) == count
    assert explorer.recut(count).segmentation.units == explorer.segmentation.units


def test_hidden_labels_shape_the_scores_but_not_the_map():
    frame, _ = customers(800)
    first = analyze(frame, target="left")
    target = first.target.withhold(first.unbiased)
    som = GMixSOM(guided=True).fit(frame[first.som.columns_], target)
    assert (som.predict(frame) == first.units).all()
    blind = Scorer.fit(frame, dict.fromkeys(["tenure"], "numeric"), target, 0)
    assert expit(first.scorer.start[0]) == pytest.approx((frame["left"] == "yes").mean())
    assert blind.start != first.scorer.start


def test_an_experts_weight_and_hierarchy_shape_a_guided_map():
    frame, _ = customers(1500)
    frame["town"] = np.random.default_rng(1).choice([*"abcd"], 1500)

    def spread(column, **options):
        units = GMixSOM(guided=True, **options).fit_predict(frame, "left")
        return column.groupby(units).transform("var").mean()

    assert spread(frame["noise0"], weights={"noise0": 3}) < 0.3 * spread(frame["noise0"])
    towns = [["a", "north"], ["b", "north"], ["c", "south"], ["d", "south"]]
    north = frame["town"].isin(["a", "b"]).astype(float)
    assert spread(north, hierarchies={"town": towns}) < 0.3 * spread(north)


def test_scores_are_calibrated_and_name_their_reasons(churn):
    new, rate = customers(5000, seed=1)
    scores = Model.of(churn).score(new)
    for group in (rate > 0.5, rate < 0.5):
        assert scores["share_yes"][group].mean() == pytest.approx(rate[group][0], abs=0.05)
    row = {"tenure": 3, "plan": "monthly", "noise0": 0, "noise1": 0, "noise2": 0}
    reasons = Model.of(churn).score_records([row])[0].reasons
    texts = {"tenure is 3 (more likely yes)", "plan is monthly (more likely yes)"}
    assert {reason.text for reason in reasons[:2]} == texts
    assert reasons[0].effect >= reasons[1].effect > 3 * abs(reasons[2].effect)


def test_reasons_follow_the_class_of_interest(churn):
    scorer = churn.analysis.about("no").scorer
    rows = pd.DataFrame({"tenure": [3], "plan": ["monthly"]})
    assert scorer.score(rows).columns()["reason_1"][0].endswith("(less likely no)")


def test_a_class_that_is_a_number_is_not_mistaken_for_a_cell():
    frame = pd.DataFrame({"age": np.arange(200) % 80})
    target = Target.learn((frame["age"] > 60).astype(int), "categorical")
    scores = Scorer.fit(frame, {"age": "numeric"}, target, seed=0).score(frame[70:71])
    assert scores.columns()["reason_1"][0] == "age is 70 (more likely class 1)"


def test_a_saved_model_scores_the_same_bits_alone_or_in_a_batch(churn):
    Model.of(churn).save(file := io.BytesIO())
    new, _ = customers(300, seed=2)
    batch, loaded = Model.of(churn).score(new), Model.load(file)
    alone = pd.concat([loaded.score(new[row : row + 1]) for row in range(20)])
    compared = ["unit", "share_yes", "reason_1", "reason_3"]
    pd.testing.assert_frame_equal(alone[compared], batch[compared][:20], check_exact=True)
    assert loaded.score(new[:0]).columns.equals(batch.columns)


def test_an_unknown_value_gets_the_average_of_the_known_ones(churn):
    plans = ["monthly", "yearly", "prepaid", "lifetime"]
    outputs = churn.analysis.scorer.booster.outputs(pd.DataFrame({"tenure": 3, "plan": plans}))
    assert outputs[3, 0] == pytest.approx(outputs[:3].mean(), abs=0.25)


def test_excluded_and_leaking_columns_never_reach_the_scores():
    frame, _ = customers(1000)
    frame["closed"] = frame["left"].map({"yes": "closed", "no": "open"})
    scorer = analyze(frame, target="left", excluded=["plan"]).scorer
    assert "tenure" in scorer.booster.columns
    assert not {"plan", "closed", "left"} & {*scorer.candidates}


@pytest.mark.parametrize("shape", [(400, 8), (80, 600)])
def test_noise_is_scored_at_about_the_base_rate(shape):
    skills = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        old, new = (
            pd.DataFrame(rng.normal(size=(n, shape[1]))).add_prefix("x") for n in (shape[0], 500)
        )
        y = np.arange(shape[0]) % 5 == 0
        shares = scorer_of(old, y).score(new).shares
        skills.append(1 - (np.log(shares) @ [0.8, 0.2]).mean() / (np.log([0.8, 0.2]) @ [0.8, 0.2]))
    assert np.mean(skills) > -0.02


def test_a_sampled_long_table_keeps_its_rare_class_and_its_base_rate(monkeypatch):
    monkeypatch.setattr("mixatlas.boosting.scorer._MOST_CELLS", 1)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=60_000)})
    rate = expit(2 * frame["x"] - 7)
    shares = scorer_of(frame, rng.random(60_000) < rate).score(frame).shares[:, 1]
    assert shares.mean() == pytest.approx(rate.mean(), rel=0.2)
    assert shares[frame["x"] > 2].mean() == pytest.approx(rate[frame["x"] > 2].mean(), rel=0.25)


def test_an_amount_that_is_mostly_zero_is_predicted_without_bias_or_negatives():
    frame, rate = customers(3000)
    claim = (frame.pop("left") == "yes") * np.random.default_rng(1).gamma(4, 250, 3000)
    scores = scorer_of(frame, claim).score(frame)
    assert scores.expected.min() > 0
    assert scores.expected.mean() == pytest.approx(claim.mean())
    assert scores.expected[rate > 0.5].mean() > 10 * scores.expected[rate < 0.5].mean()
    assert scores.shares[rate < 0.5, 0].mean() == pytest.approx(0.95, abs=0.03)
    np.testing.assert_allclose(scores.shares.sum(axis=1), 1)


def test_columns_that_matter_only_in_combination_are_found():
    cells = np.random.default_rng(0).integers(3, size=(3000, 8))
    y = (cells[:, 0] == cells[:, 1]) ^ (cells[:, 2] > cells[:, 3])
    frame = pd.DataFrame(cells.astype(str)).add_prefix("c")
    shares = scorer_of(frame[:1000], y[:1000]).score(frame[1000:]).shares
    assert ((shares[:, 1] > 0.5) == y[1000:]).mean() > 0.9


def test_many_classes_are_scored_even_if_some_have_one_row():
    rng = np.random.default_rng(0)
    classes = np.r_[np.arange(600) % 12, 12, 13]
    frame = pd.DataFrame({"x": classes + rng.normal(0, 0.1, 602), "z": rng.normal(size=602)})
    scores = scorer_of(frame, [f"c{code:02}" for code in classes]).score(frame)
    assert (scores.shares.argmax(axis=1) == classes).mean() > 0.97
    assert scores.shares.min() > 0
    assert scores.columns()["reason_1"][5].endswith("(more likely c05)")


@pytest.mark.parametrize("n_rows", [2, 3, 6, 14])
@pytest.mark.parametrize("y", [lambda x: x % 2 == 0, lambda x: x * 1.5e28])
def test_a_tiny_table_is_scored_at_its_base_rate(n_rows, y):
    x = np.arange(n_rows)
    scores = scorer_of(pd.DataFrame({"x": x}), y(x), "auto").score(pd.DataFrame({"x": [0, 99]}))
    np.testing.assert_allclose(scores.shares.sum(axis=1), 1)
    assert scores.columns()["reason_1"].tolist() == ["", ""]


def test_a_target_of_one_usable_number_is_refused():
    with pytest.raises(TargetError, match="only one class"):
        Target.learn(pd.Series(np.arange(14) * 1e300, name="y"), "numeric")


def test_the_scores_skill_is_measured_on_unseen_rows(churn):
    frame, rate = customers(4000)
    left = frame["left"] == "yes"
    loss = lambda p: -np.log(np.where(left, p, 1 - p)).sum()  # noqa: E731
    found = evaluate(churn.analysis, frame).scores
    assert found.beats_chance
    assert found.low < 1 - loss(rate) / loss(left.mean()) < found.high + 0.03


def test_the_vote_keeps_every_column_that_a_model_needs():
    """A line of three wins, so every square matters, though the edges say little alone."""
    squares = np.random.default_rng(0).choice([*"xo-"], (2000, 3, 3), p=[0.55, 0.35, 0.1])
    mine = squares == "x"
    wins = (mine.all(axis=1) | mine.all(axis=2)).any(axis=1) ^ (squares[:, 0, 1] == "-")
    frame = pd.DataFrame(squares.reshape(-1, 9)).add_prefix("square ")
    assert len(ConsensusSelector().fit(frame, wins).report_.columns) == 9


def test_a_reason_rounds_a_computed_number():
    frame, _ = customers(600)
    model = Model.of(explore(frame.assign(tenure=frame["tenure"] / 3), target="left"))
    rows = frame.head(4).assign(plan="monthly", tenure=[1 / 3, 2.5, 12_345.678, None])
    reasons = [reason for row in model.score_records(rows) for reason in row.reasons]
    values = [reason.value for reason in reasons if reason.column == "tenure"]
    assert values[:3] == ["0.333333", "2.5", "12345.68"]

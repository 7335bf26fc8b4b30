import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from mixatlas import Analysis, Explorer, Model, analyze
from mixatlas.errors import MixatlasError
from mixatlas.insights.rows import row_page, rows_of
from mixatlas.retraining import retrain
from mixatlas.tables.accept import split_inputs
from mixatlas.unusual import Judge

MAPPED = ["age", "region"]
OPTIONAL = ["fee", "grade", "months", "paid", "plan"]


def customers(n_rows=1000, seed=0):
    """A plan sets the fee, and what was paid follows from the fee and the months."""
    rng = np.random.default_rng(seed)
    plan, months = rng.integers(3, size=n_rows), rng.integers(10, 60, n_rows)
    fee = 20 + 30 * plan + rng.normal(0, 3, n_rows)
    frame = {
        "age": rng.normal(45, 10, n_rows),
        "region": rng.choice(["north", "south", "west"], n_rows),
        "plan": np.where(rng.random(n_rows) < 0.03, None, np.array(["S", "M", "L"])[plan]),
        "grade": pd.Categorical.from_codes(months // 20, ["new", "old", "loyal"], ordered=True),
        "fee": fee,
        "months": months,
        "paid": fee * months,
        "left": rng.choice(["yes", "no"], n_rows),
    }
    return pd.DataFrame(frame)


def explore(frame, **options):
    return Explorer(analyze(frame, **{"target": "left", "columns": MAPPED} | options), frame)


@pytest.fixture(scope="module")
def explorer():
    return explore(customers())


@pytest.fixture(scope="module")
def model(explorer):
    Model.of(explorer).save(file := io.BytesIO())
    return Model.load(file)


@pytest.mark.parametrize("target", ["left", None])
def test_an_ordinary_value_in_the_wrong_row_is_found_off_the_map_and_named(target):
    frame = customers()
    wrong = frame.index[frame["plan"] == "S"][0]
    frame.loc[wrong, "fee"] = 80
    explorer = explore(frame, target=target)
    (row,) = row_page(explorer, rows_of(explorer), "unusual", limit=1).items
    assert (row.number - 1, row.reasons[0].column, row.reasons[0].value) == (wrong, "fee", "80")
    assert 15 < float(row.reasons[0].usual) < 30


def test_a_wild_value_does_not_get_the_columns_that_go_with_it_blamed():
    frame = customers()
    frame.loc[9, "paid"] = 1e6
    explorer = explore(frame)
    (row,) = row_page(explorer, rows_of(explorer), "unusual", limit=1).items
    assert [reason.column for reason in row.reasons] == ["paid"]


def test_a_category_is_not_blamed_for_lacking_the_cell_that_was_blamed_first():
    group = np.arange(240) % 3
    numbers = 5 * group + np.random.default_rng(0).normal(size=240)
    frame = pd.DataFrame({"kind": np.array([*"abc"])[group], "x": [-4, *numbers[1:]]})
    (blames,) = Judge.fit(split_inputs(frame)).blame(frame[:1], 3)
    assert [blame.coding.name for blame in blames] == ["x"]
    assert blames[0].expected == pytest.approx(0, abs=0.6)


def test_a_flag_counts_alike_as_a_number_and_as_a_category():
    frame = customers().assign(senior=(np.arange(1000) % 9 == 0).astype(int))
    as_words = frame.astype({"senior": "str"})
    anomalies = [explore(each).anomalies() for each in (frame, as_words)]
    np.testing.assert_allclose(*anomalies, atol=0.05)


def test_a_small_group_does_not_vouch_for_itself():
    points = np.random.default_rng(0).normal(size=(1000, 8))
    points[:25] = 2 + points[:25] / 4
    frame = pd.DataFrame(points).add_prefix("x")
    misfits = Judge.fit(split_inputs(frame)).assess(frame).misfits
    neighbours = NearestNeighbors(n_neighbors=20).fit(points).kneighbors()[0].mean(axis=1)
    in_group = np.arange(1000) < 25
    assert roc_auc_score(in_group, neighbours) < 0.5 < 0.7 < roc_auc_score(in_group, misfits)


@pytest.mark.parametrize(
    "option",
    [{"excluded": ["paid"]}, {"weights": {"paid": 0}}, {"groups": "paid"}, {"key": "paid"}],
)
def test_the_target_and_barred_columns_play_no_part(option):
    frame = customers(300)
    changed = frame.assign(paid=frame["paid"].to_numpy()[::-1], left=np.roll(frame["left"], 1))
    first, second = explore(frame, **option), explore(changed, **option)
    np.testing.assert_array_equal(first.anomalies(), second.anomalies())
    assert Model.of(first).optional == ["fee", "grade", "months", "plan"]


def test_the_maps_columns_and_the_thread_count_change_nothing(explorer, monkeypatch):
    monkeypatch.setenv("MIXATLAS_THREADS", "1")
    other = explore(customers().iloc[:, ::-1], columns=["fee"])
    np.testing.assert_array_equal(other.anomalies(), explorer.anomalies())


def test_a_row_is_judged_alike_in_any_block_of_a_long_table(explorer):
    frame = customers()
    frame.loc[::7, "fee"], frame.loc[3, "plan"] = np.nan, "XL"
    judge = explorer.analysis.judge
    short, long = judge.assess(frame), judge.assess(pd.concat([frame] * 150))
    np.testing.assert_array_equal(long.misfits, np.tile(short.misfits, 150))
    assert long.unseen["plan"].tolist() == list(range(3, 150_000, 1000))


@pytest.mark.parametrize("column", ["region", "plan", "grade"])
def test_an_unseen_category_raises_the_anomaly_and_a_gap_does_not(model, column):
    rows = customers(200, seed=1)
    plain, scored = model.score(rows)["anomaly"], model.score(rows.assign(**{column: "other"}))
    assert scored["anomaly"].median() > 0.9
    assert (scored["anomaly"] > plain).mean() > 0.95
    assert set(scored["unseen"]) == {f"{column}: other"}
    assert model.score(rows.assign(region=None))["anomaly"].mean() < plain.mean() + 0.05


@pytest.mark.parametrize("absent", [[], ["fee"], ["paid", "plan"], OPTIONAL])
def test_new_rows_are_calibrated_whichever_optional_columns_they_lack(model, absent):
    scores = model.score(customers(2000, seed=1).drop(columns=absent))
    assert set(scores["absent"]) == {"; ".join(absent)}
    assert scores["anomaly"].mean() == pytest.approx(0.5, abs=0.15)
    assert (scores["anomaly"] > 0.99).mean() < 0.03
    assert scores["anomaly"].std() > 0.2


def test_each_row_may_lack_other_columns(model):
    assert (model.required, model.optional) == (MAPPED, OPTIONAL)
    whole = customers().dropna().iloc[0].to_dict()
    rows = [whole, {name: whole[name] for name in MAPPED}, whole | {"plan": None}, dict(whole)]
    del rows[3]["plan"]
    together = model.score_records(rows)
    assert [row.absent for row in together] == [[], OPTIONAL, [], ["plan"]]
    assert together == [model.score_records([row])[0] for row in rows]
    with pytest.raises(MixatlasError, match="'fee'"):
        model.score([whole | {"fee": "free"}])


def test_a_wide_table_names_only_its_first_absent_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 200))).add_prefix("x")
    model = Model.of(explore(frame, target=None, columns=["x0"]))
    (row,) = model.score_records([{"x0": 0}])
    assert (len(row.absent), row.n_absent) == (50, 199)
    assert model.score([{"x0": 0}]).loc[0, "absent"].endswith("; 149 more")


@pytest.mark.parametrize("n_rows", [2, 3, 11])
def test_a_very_short_table_is_judged(n_rows):
    frame = customers(n_rows).assign(same=1, empty=np.nan)
    judge = Judge.fit(split_inputs(frame))
    assert np.isfinite(judge.assess(frame).misfits).all()
    assert len(judge.blame(frame, 3)) == n_rows


def test_a_saved_and_a_retrained_analysis_have_a_judge(explorer):
    explorer.analysis.save(file := io.BytesIO())
    loaded = Analysis.load(file)
    np.testing.assert_array_equal(loaded.judge.assess(customers()).misfits, loaded.misfits)
    grown = pd.concat([customers(), customers(300, seed=1)], ignore_index=True)
    grown.loc[1200, "paid"] = 1e6
    assert retrain(explorer, grown).candidate.anomalies().argmax() == 1200


def test_an_analysis_without_a_judge_goes_by_the_distance_to_a_unit():
    frame = customers(300)
    frame.loc[5, "age"] = 500
    analysis = analyze(frame, columns=MAPPED, shape=(2, 2))
    explorer = Explorer(replace(analysis, judge=None, misfits=analysis.errors), frame)
    (row,) = row_page(explorer, rows_of(explorer), "unusual", limit=1).items
    assert (row.number, row.reasons[0].column) == (6, "age")
    np.testing.assert_array_equal(Model.of(explorer).score(frame)["anomaly"], explorer.anomalies())

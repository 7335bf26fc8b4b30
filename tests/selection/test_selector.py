"""The selector as its users meet it."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.common import paper_table
from mixatlas import ConsensusSelector, MixatlasError, examples
from mixatlas.data.target import Target
from mixatlas.options.selection import ExpertName
from mixatlas.selection import SelectionReport

SIGNAL = {"strong", "weak", "kind"}
METHODS = [{}, {"voting": "paper"}, {"selector": "lvf"}, {"selector": "stepclass"}]


def report_of(X, y="y", **options):
    return ConsensusSelector(**options).fit(X, y).report_


def chosen(X, y="y", **options):
    return set(report_of(X, y, **options).columns)


def warnings_of(report):
    return {(w.column, w.reason, w.set_aside) for w in report.warnings}


@pytest.mark.parametrize("n_noise", [0, 12, 300])
def test_keeps_the_signal_and_drops_the_noise(planted, n_noise):
    assert chosen(planted(n_noise=n_noise)) == SIGNAL


def test_a_short_wide_table_is_not_padded_with_columns_that_merely_might_help():
    sizes = []
    for rng in map(np.random.default_rng, range(4)):
        X = pd.DataFrame(rng.normal(size=(80, 50))).add_prefix("x")
        sizes.append(len(chosen(X, X["x0"] + X["x1"] + rng.normal(size=80) > 0)))
    assert np.mean(sizes) < 5


@pytest.mark.parametrize("expert", get_args(ExpertName))
@pytest.mark.parametrize("voting", ["stable", "paper"])
def test_any_expert_works_alone(planted, expert, voting):
    report = report_of(planted(), experts=[expert], voting=voting, max_features=2)
    assert [e.name for e in report.experts] == [expert]
    assert "strong" in report.columns


def test_a_class_of_one_row_in_two_hundred_decides_as_much_as_the_other(planted):
    assert chosen(planted(n_rows=30_000, n_noise=4, share=0.005)) == SIGNAL


def test_classes_may_have_fewer_rows_than_there_are_folds(planted):
    frame = planted()
    frame.loc[:3, "y"] = [2, 3, 3, 3]
    assert chosen(frame) >= SIGNAL


def test_a_numeric_target():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 10)))
    assert chosen(frame, (frame[2] + frame[7] ** 2).to_numpy()) == {"2", "7"}


@pytest.mark.parametrize("as_text", [False, True])
def test_finds_two_columns_that_matter_only_together(as_text):
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 300)))
    y = (numbers[17] > 0) ^ (numbers[203] > 0)
    assert chosen(numbers > 0 if as_text else numbers, y) == {"17", "203"}


def test_copies_do_not_take_seats_and_are_offered_as_substitutes(planted):
    frame = planted()
    frame["weak in feet"] = frame["weak"] * 3.28
    frame["kind code"] = pd.factorize(frame["kind"])[0]
    report = report_of(frame)
    assert len(report.columns) == 3
    weak = next(column for column in report.pool if column.name.startswith("weak"))
    assert {weak.name, weak.substitutes[0].name} == {"weak", "weak in feet"}


def test_the_vote_trusts_the_expert_that_suits_the_table():
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 12)))
    report = report_of(numbers, (numbers[[0, 1, 2, 3]] ** 2).sum(axis=1) > 3.4, max_features=4)
    experts = {expert.name: expert for expert in report.experts}
    assert set(report.columns) == {"0", "1", "2", "3"}
    assert experts["qda"].weight > 10 * experts["lda"].weight
    assert sorted(experts.values(), key=lambda e: e.weight)[-1].held_out_probability == max(
        e.held_out_probability for e in report.experts
    )
    assert experts["qda"].held_out_accuracy > experts["lda"].held_out_accuracy + 0.05


@pytest.mark.parametrize("options", METHODS)
def test_pinned_and_excluded_columns(planted, options):
    report = report_of(planted(), pinned=["noise3"], excluded=["strong"], max_features=2, **options)
    assert report.columns[0] == "noise3"
    assert report.columns[1:] in (["kind"], ["weak"])


@pytest.mark.parametrize("options", METHODS)
def test_one_seed_gives_one_answer(planted, options, monkeypatch):
    frame = planted(n_rows=60, n_noise=130).assign(twin=lambda frame: frame["strong"])
    monkeypatch.setenv("MIXATLAS_THREADS", "1")
    expected = report_of(frame, **options)
    monkeypatch.setenv("MIXATLAS_THREADS", "3")
    assert report_of(frame.sample(frac=1, axis="columns", random_state=0), **options) == expected


def test_the_columns_of_an_array_may_come_in_any_order():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(40, 30)), np.arange(40) % 2
    forward, backward = (ConsensusSelector().fit_transform(x, y) for x in (X, X[:, ::-1]))
    np.testing.assert_array_equal(forward, backward[:, ::-1])


def test_rows_without_a_target_shape_nothing(planted):
    frame = planted()
    target = Target.learn(frame["y"], "numeric").withhold(np.arange(400) >= 300)
    assert report_of(frame, target) == report_of(frame.head(300))


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize(
    "leak",
    [
        lambda frame: frame["y"].map({0: "stayed", 1: "left"}),
        lambda frame: frame["y"] * 10 + frame["noise0"],
        lambda frame: frame["noise0"].round().where(frame["y"] == 1),
    ],
)
def test_a_leak_is_set_aside(planted, leak, options):
    report = report_of(planted(n_noise=1).assign(leak=leak), **options)
    assert warnings_of(report) == {("leak", "leak", True)}
    assert "leak" not in report.columns


def test_a_leak_of_a_numeric_target_is_set_aside(planted):
    frame = planted().assign(y=lambda f: f["y"] + f["weak"], cents=lambda f: np.exp(f["y"]) * 100)
    assert warnings_of(report_of(frame)) == {("cents", "leak", True)}


def test_a_merely_strong_column_is_no_leak():
    X, y = load_iris(return_X_y=True, as_frame=True)
    report = report_of(X, y)
    assert (len(report.columns), report.warnings) == (4, [])


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_a_pinned_leak_stays_and_is_still_pointed_out(planted, seed):
    report = report_of(planted(seed=seed).assign(leak=lambda frame: frame["y"]), pinned=["leak"])
    assert warnings_of(report) == {("leak", "leak", False)}
    assert set(report.columns) == {"leak", *SIGNAL}


def test_columns_that_all_determine_the_class_are_kept():
    report = report_of(examples.drink(), "Class")
    assert set(report.columns) == {"Dept", "Drink", "N1", "N2"}
    assert ("Dept", "leak", False) in warnings_of(report)


@pytest.mark.parametrize("y", ["y", None])
def test_identifiers_are_set_aside(planted, y):
    frame = planted().sort_values("y")
    frame = frame.assign(row=np.arange(1000, 1400), code=[f"P{row}" for row in frame.index])
    report = report_of(frame, y)
    assert warnings_of(report) == {("row", "identifier", True), ("code", "identifier", True)}
    assert not {"row", "code"} & {*report.columns}


def test_without_a_target_every_usable_column_is_kept_if_it_fits(planted):
    frame = planted(n_rows=20_000).assign(constant=1, rare=np.arange(20_000) == 7)
    assert report_of(frame, None).columns == list(frame.drop(columns="constant"))


def test_without_a_target_each_family_of_columns_gets_a_seat():
    rng = np.random.default_rng(0)
    columns = {f"noise{index}": rng.normal(size=300) for index in range(15)}
    for family, size in zip("abcd", (20, 6, 3, 3), strict=True):
        source = rng.normal(size=300)
        columns |= {f"{family}{index}": rng.normal(source, 0.4) for index in range(size)}
    frame = pd.DataFrame(columns)
    frame[["d0", "d1", "d2"]] = (frame[["d0", "d1", "d2"]] > 0).astype(str)
    assert sorted(name[0] for name in chosen(frame, None, max_features=4)) == [*"abcd"]


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 0, 0, 1], [0, 1, 2, 3]])
def test_the_smallest_tables(y, options):
    frame = pd.DataFrame({"x": [1, 2, 3, 5], "empty": np.nan, "g": [*"aabb"]})
    assert chosen(frame, y, groups="g", **options) == {"x"}


def test_dates_and_ordered_categories_are_columns_too(planted):
    frame = planted()
    frame["weak"] = pd.cut(frame["weak"], 5)
    frame["strong"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame["strong"] * 99, "D")
    assert chosen(frame) == SIGNAL


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"pinned": ["Strong"]}, "Did you mean 'strong'"),
        ({}, {"excluded": ["nothing"]}, "'nothing' is not in the table"),
        ({}, {"pinned": ["y"]}, "cannot be pinned: it is the target"),
        ({}, {"pinned": ["weak"], "excluded": ["weak"]}, "cannot be pinned: it is excluded"),
        ({}, {"pinned": ["weak", "kind"], "max_features": 1}, "2 columns are pinned"),
        ({}, {"excluded": [*SIGNAL, "colour"]}, "no usable column"),
        ({}, {"max_features": 0}, "Cannot use max_features"),
        ({}, {"experts": ["svm"]}, "Cannot use experts"),
        ({"colour": "red"}, {"excluded": list(SIGNAL)}, "each is constant"),
        ({"weak": np.inf}, {}, "'weak' holds an infinite number"),
        ({"y": 1}, {}, "only one class"),
    ],
)
def test_bad_input_is_named(planted, change, options, message):
    with pytest.raises(MixatlasError, match=message):
        report_of(planted(n_noise=0).assign(**change), **options)


@pytest.mark.parametrize("options", METHODS[:3])
def test_progress_rises_to_one(planted, options):
    seen = []
    ConsensusSelector(**options).fit(planted(), "y", progress=seen.append)
    assert len(seen) > 1
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_works_in_a_pipeline(planted):
    frame = planted().dropna().select_dtypes("number")
    X, y = frame.drop(columns="y"), frame["y"]
    pipeline = clone(make_pipeline(ConsensusSelector(), LogisticRegression())).fit(X, y)
    assert pipeline.score(X.iloc[:, ::-1], y) > 0.8
    assert list(X.columns[pipeline[0].get_support()]) == ["strong", "weak"]
    with pytest.raises(MixatlasError, match="'weak' is not in the table"):
        pipeline.predict(X.drop(columns="weak"))


def test_it_follows_scikit_learns_selectors(planted):
    frame = planted().dropna().select_dtypes("number")
    X, y = frame.drop(columns="y").iloc[:, ::-1], frame["y"]
    selector = ConsensusSelector(random_state=np.random.RandomState(0)).fit(X, y)
    assert selector.report_.columns == ["strong", "weak"]
    assert list(selector.get_feature_names_out()) == ["weak", "strong"]
    for support in (selector.get_support(), selector.get_support(indices=True)):
        pd.testing.assert_frame_equal(selector.transform(X), X.iloc[:, support])


def test_adult_keeps_its_informative_columns_once_each(data):
    columns = chosen(paper_table(data, "adult"), "class")
    assert {"age", "relationship", "occupation", "capital-gain", "hours-per-week"} <= columns
    assert len(columns & {"education", "education-num"}) == 1
    assert "fnlwgt" not in columns


def test_the_report_of_a_wide_table_stays_small(data):
    report = report_of(paper_table(data, "cns"), "class")
    text = report.model_dump_json()
    assert (report.n_columns, len(report.curve)) == (7129, len(report.columns))
    assert len(text) < 30_000
    assert SelectionReport.model_validate_json(text) == report

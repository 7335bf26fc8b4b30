import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mixatlas import Analysis, Explorer, Model, analyze, evaluate, read_table
from mixatlas.analysis.pipeline import target_of
from mixatlas.data.holdout import labelled_folds
from mixatlas.data.subjects import find_copies
from mixatlas.errors import MixatlasError
from mixatlas.options.analysis import AnalysisOptions
from mixatlas.tables import Table


def target_in(frame, **options):
    return target_of(Table.from_frame(frame), AnalysisOptions(target="y", **options))


def customers(name="customer_id", values=lambda numbers: numbers, n=120):
    """Ten alike rows a customer, and a random label for each customer."""
    rng = np.random.default_rng(0)
    who = rng.permutation(np.arange(10 * n) // 10)
    frame = pd.DataFrame(rng.normal(rng.normal(size=(n, 5))[who], 0.05)).add_prefix("x")
    return frame.assign(**{name: values(who)}, y=rng.choice(["no", "yes"], n)[who])


def oversampled():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 6)).round(3)).add_prefix("x")
    frame["y"] = np.where(rng.random(400) < 0.1, "yes", "no")
    copies = frame[frame.y == "yes"].sample(320, replace=True, random_state=0)
    return pd.concat([frame, copies]).sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("make", [oversampled, customers])
def test_noise_in_repeated_rows_is_no_finding(make):
    table = read_table(io.BytesIO(make().to_csv(index=False).encode()))
    analysis = analyze(table, target="y")
    evaluation = evaluate(analysis, table)
    assert not evaluation.assessment.found_signal
    assert not evaluation.information.beats_chance
    claims = [segment.target.headline for segment in Explorer(analysis, table).segments()]
    assert {claim.verdict for claim in claims if claim} == {"unclear"}
    assert "held out together" in " ".join(analysis.notes)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer", lambda who: who),
        ("PatientID", lambda who: 7.0 * who),
        ("shop_id", lambda who: who),
        ("kunde", lambda who: [f"K{number}" for number in who]),
    ],
)
def test_a_repeating_identifier_is_found_unless_it_is_pinned(name, values):
    frame = customers(name, values)
    target = target_in(frame)
    assert target.key == name
    np.testing.assert_array_equal(target.subjects, pd.factorize(frame[name])[0])
    assert target_in(frame, pinned=[name]).subjects is None


def test_a_key_that_was_found_makes_no_row_unusual_and_no_score():
    frame = customers()
    model = Model.of(Explorer(analyze(frame, target="y"), frame))
    assert "customer_id" not in {*model.required, *model.optional}


def test_ordinary_columns_are_no_key():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=3000),
            "ward_type_id": rng.integers(25, size=3000),
            "town": rng.integers(90, size=3000).astype(str),
            "customer_id": np.arange(3000),
            "customers": rng.integers(300, size=3000),
        }
    )
    target = target_in(frame.assign(y=frame.ward_type_id > 12))
    assert (target.key, target.subjects) == (None, None)


def test_rows_without_an_identifier_stand_alone():
    frame = customers(values=lambda who: np.where(who < 40, "unknown", who.astype(str)))
    frame.loc[frame.customer_id == "41", "customer_id"] = None
    assert len(set(target_in(frame).subjects)) == 400 + 10 + 79


def test_copies_are_found_despite_new_row_numbers():
    frame = oversampled()
    subjects = target_in(frame.assign(n=np.arange(len(frame)))).subjects
    np.testing.assert_array_equal(subjects, frame.groupby(list(frame), sort=False).ngroup())


def test_rows_that_are_equal_by_chance_are_no_copies():
    rng = np.random.default_rng(0)
    few = pd.DataFrame(rng.integers(1, 4, size=(2000, 4)).astype(str))
    side = rng.random((3000, 1)) < 0.5
    related = pd.DataFrame(np.where(side ^ (rng.random((3000, 20)) < 0.05), "y", "n"))
    idle = pd.DataFrame(rng.lognormal(size=(2000, 8)) * (rng.random((2000, 1)) < 0.85))
    for frame in (few, idle):
        assert (find_copies(frame, list(frame)) == -1).all()
    assert (find_copies(related, list(related)) >= 0).mean() < 0.02


def test_folds_keep_subjects_whole_through_take_withhold_and_saving(tmp_path):
    frame = customers("who")
    analyze(frame, target="y", key="who", positive="no").save(tmp_path / "saved")
    analysis = Analysis.load(tmp_path / "saved")
    assert (analysis.target.positive, analysis.target.key) == ("no", "who")
    assert "who" not in analysis.som.space_.columns
    assert frame.assign(out=analysis.unbiased).groupby("who").out.nunique().max() == 1
    visible = analysis.target.withhold(analysis.unbiased).take(slice(900))
    folds = labelled_folds(visible, 4, np.random.default_rng(0))
    np.testing.assert_array_equal(folds < 0, analysis.unbiased[:900])
    dealt = frame[:900].assign(fold=folds).query("fold >= 0")
    assert dealt.groupby("who").fold.nunique().max() == 1
    assert np.ptp(dealt.groupby(["y", "fold"]).who.nunique()["yes"]) <= 1


def test_an_analysis_that_was_stored_without_subjects_is_still_tested_by_its_groups():
    frame = customers("who", n=60)
    analysis = analyze(frame, target="y", groups="who", columns=["x0", "x1", "x2"])
    stored = replace(analysis, target=replace(analysis.target, subjects=None, key=None))
    assert evaluate(stored, frame) == evaluate(analysis, frame)


@pytest.mark.parametrize("n_groups", [1, 2, 3, 4])
def test_a_few_groups_give_a_map_and_no_finding(n_groups):
    frame = customers("site", lambda who: who % n_groups, n=40)
    for seed in range(3):
        analysis = analyze(frame, target="y", groups="site", columns=["x0"], random_state=seed)
        claims = [segment.target.headline for segment in Explorer(analysis, frame).segments()]
        assert all(claim is None or claim.verdict == "unclear" for claim in claims)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"Churned": 26, "Stayed": 67, "Joined": 7}, "Churned"),
        ({"Yes": 61, "No": 39}, "Yes"),
        ({1: 80, 0: 20}, "1"),
        ({True: 80, False: 20}, "True"),
        ({"not churned": 30, "churned": 70}, "churned"),
        ({"<=50K": 76, ">50K": 24}, ">50K"),
        ({"unacc": 70, "acc": 22, "good": 8}, "acc"),
    ],
)
def test_the_default_class_of_interest(rows, expected):
    frame = pd.DataFrame({"x": np.arange(100), "y": np.repeat([*rows], [*rows.values()])})
    assert target_in(frame).positive == expected
    other = [*rows][1]
    assert target_in(frame, positive=other).positive == str(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "y", "positive": "Yes"}, "no class 'Yes'; it has 'no' and 'yes'"),
        ({"target": "x0", "positive": "yes"}, "read as a number"),
        ({"positive": "yes"}, "needs a target"),
        ({"key": "customer"}, "Did you mean 'customer_id'"),
        ({"target": "y", "key": "y"}, "cannot also name"),
        ({"key": "x0", "columns": ["x0"]}, "cannot also be a column"),
    ],
)
def test_a_wrong_class_or_key_is_named(options, message):
    with pytest.raises(MixatlasError, match=message):
        analyze(customers(), **options)

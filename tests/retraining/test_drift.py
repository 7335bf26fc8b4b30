import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from mixatlas import Explorer, Table, analyze
from mixatlas.figures.drift import Point, trend, unit_drift
from mixatlas.retraining import retrain
from mixatlas.retraining.drift import find_drift
from mixatlas.retraining.report import Standing
from mixatlas.retraining.shift import measure_shift


def drift_of(current, frame):
    return find_drift(current, Table.from_frame(frame), np.arange(len(frame)))


def shifted(drift):
    return {column.name for column in drift.columns if column.shifted}


@pytest.mark.parametrize("n_rows", [3, 15, 100, 3000])
def test_a_resample_is_no_drift(current, rows, n_rows):
    drift = drift_of(current, rows[2000 : 2000 + n_rows])
    assert not drift.drifting
    assert not shifted(drift)
    assert drift.new_values == []


@pytest.mark.parametrize("n_rows", [100, 3000])
def test_a_planted_shift_is_found_in_its_column_alone(current, rows, n_rows):
    new = rows[2000 : 2000 + n_rows]
    drift = drift_of(current, new.assign(**{"hours a week": new["hours a week"] + 8}))
    assert drift.drifting
    assert shifted(drift) == {"hours a week"}
    assert "“hours a week”" in drift.sentence


def test_a_shift_off_the_map_is_reported_without_an_alarm(current, rows):
    drift = drift_of(current, rows[2000:].assign(age=np.nan))
    assert not drift.drifting
    assert shifted(drift) == {"age"}
    assert drift.columns[0].sentence.startswith("“(missing)” went from 1")


def test_new_combinations_of_usual_values_are_drift(current, rows):
    new = rows[2000:].apply(lambda c: c.sample(frac=1, random_state=len(c.name)).array)
    drift = drift_of(current, new)
    assert not shifted(drift)
    assert drift.fit.shifted
    assert drift.drifting


TIMES = {
    "date": pd.date_range("2024", periods=2400, freq="h"),
    "week": np.arange(2400) // 100,
    "unsorted serial": np.r_[np.random.default_rng(0).permutation(2000), 2000:2400],
}


@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_a_time_column_on_the_map_is_no_drift_and_hides_none(rows, time):
    rows = rows[:2400].assign(time=time)
    old, new = rows[:2000], rows[2000:]
    current = Explorer(analyze(old, target="left", columns=["time", "plan", "hours a week"]), old)
    drift = drift_of(current, new)
    assert not drift.drifting
    assert "later in “time”" in drift.sentence
    assert shifted(drift_of(current, new.assign(plan="Free"))) == {"plan"}
    half_missing = new["time"].where(new.index % 2 == 0)
    for damaged in (half_missing, rows["time"].min()):
        assert shifted(drift_of(current, new.assign(time=damaged))) == {"time"}


def test_a_whole_number_that_passes_all_earlier_values_is_drift(current, rows):
    new = rows[2000:2400]
    drift = drift_of(current, new.assign(**{"support tickets": new["support tickets"] + 100}))
    assert shifted(drift) == {"support tickets"}


def test_new_values_are_counted(current, rows):
    new = rows[2000:2500].copy()
    new.iloc[:7, 0], new.iloc[7:9, 0] = "Student", "Senior"
    (found,) = drift_of(current, new).new_values
    assert (found.column, found.rows, found.commonest) == ("plan", 9, ["Student", "Senior"])


def test_chance_seldom_raises_an_alarm_on_few_rows():
    rng, shares = np.random.default_rng(0), [0.6, 0.2, 0.1, 0.05, 0.03, 0.02]
    samples = ([rng.choice(6, size, p=shares) for size in (60, 12)] for _ in range(1000))
    alarms = sum(measure_shift("x", *sample, "abcdef", n_tests=1).shifted for sample in samples)
    assert 0 < alarms <= 20


def test_a_trifle_is_no_alarm_on_very_many_rows():
    before = np.repeat([0, 1], [500_000, 500_000])
    assert not measure_shift("x", before, np.repeat([0, 1], [520_000, 480_000]), "ab", 1).shifted
    shift = measure_shift("x", before, np.repeat([0, 1], [700_000, 300_000]), "ab", 1)
    assert shift.shifted
    assert shift.psi == pytest.approx(0.2 * np.log(0.7 / 0.5) - 0.2 * np.log(0.3 / 0.5), abs=1e-4)


def test_rows_that_repeat_by_chance_raise_no_alarm():
    """Here the surplus of copies in a resample is all noise, and lies in a few patterns."""
    rng = np.random.default_rng(0)
    old, new = (
        pd.DataFrame({name: rng.choice([*"xyz"], size, p=[0.7, 0.2, 0.1]) for name in "ab"})
        for size in (5000, 5200)
    )
    current = Explorer(analyze(old, columns=["a", "b"]), old)
    assert not retrain(current, new).report.drift.drifting
    appended = retrain(current, pd.concat([old, new[:200].assign(a="z")])).report
    assert (appended.drift.rows_after, shifted(appended.drift)) == (200, {"a"})


def test_a_few_new_groups_of_alike_rows_raise_no_alarm():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(66, 2)), columns=["a", "b"]).reset_index(names="person")
    visits = people.loc[people.index.repeat(40)] + rng.normal(0, [0, 0.05, 0.05], (66 * 40, 3))
    old = visits[visits["person"] < 60]

    def report(name, **options):
        before, after = (each.rename(columns={"person": name}) for each in (old, visits))
        current = Explorer(analyze(before, columns=["a", "b"], **options), before)
        return retrain(current, after).report

    reports = [report("x"), report("x", groups="x"), report("person")]
    assert [each.drift.drifting for each in reports] == [True, False, False]
    assert reports[1].gate.test_rows == reports[2].gate.test_rows == 3 * 40


def test_the_map_is_shaded_only_where_rows_gather(current, rows):
    def colours(new):
        figure = unit_drift(current, drift_of(current, new))
        go.Figure(figure.to_dict())  # Validates it.
        return {trace["fillcolor"] for trace in figure.to_dict()["data"] if "fillcolor" in trace}

    assert len(colours(rows[2000:2300])) <= 3
    assert len(colours(rows[2000:].query("plan == 'Team'"))) > 10


def test_the_trend_joins_only_promoted_maps():
    outcomes = ["promoted", "refused", "promoted"]
    points = [Point("v", each, Standing(mse=at, entropy=0.5)) for at, each in enumerate(outcomes)]
    traces = go.Figure(trend(points).to_dict()).data
    assert [trace.y for trace in traces if "lines" in trace.mode] == [(0, 2), (0.5, 0.5)]


@pytest.mark.parametrize("spell", [int, "class {}".format], ids=["digits", "words"])
def test_classes_are_compared_one_by_one_however_they_are_written(spell):
    rng = np.random.default_rng(0)
    classes = rng.integers(6, size=3000)
    frame = pd.DataFrame({"a": rng.normal(classes, 0.2), "b": rng.normal(size=3000)})
    old, new = frame[:2000].assign(y=[*map(spell, classes[:2000])]), frame[2000:]
    current = Explorer(analyze(old, target="y"), old)
    assert not drift_of(current, new.assign(y=[*map(spell, classes[2000:])])).drifting

    swapped = drift_of(current, new.assign(y=[*map(spell, classes[2000:] ^ 1)]))
    assert swapped.link.shifted
    (target,) = (column for column in swapped.columns if column.role == "target")
    assert {each.label for each in target.bins} == {str(spell(n)) for n in range(6)}
    assert retrain(current, old[old["y"] != spell(5)]).report.gate.verdict == "held"


def test_no_runs_make_no_chart():
    assert not trend([]).to_dict()["data"]

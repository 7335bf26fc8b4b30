"""Kaplan-Meier curves and the log-rank test, against published values and SciPy."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats

from mixatlas import MixatlasError, read_table
from mixatlas.figures import survival_figure
from mixatlas.segments import logrank, survival_of
from mixatlas.segments.events import event_value, survival_columns
from mixatlas.segments.logrank import kaplan_meier, log_rank


@pytest.fixture(scope="module")
def veteran(data):
    return read_table(data / "benchmarks" / "check" / "veteran.arff.gz")


@pytest.fixture(scope="module")
def patients():
    rng = np.random.default_rng(0)
    stage = rng.choice(["early", "<b>late</b>"], 400)
    lives, followed = rng.exponential(np.where(stage == "early", 30, 10)), rng.uniform(0, 50, 400)
    return pd.DataFrame(
        {
            "stage": stage,
            "site": rng.choice([*"abc"], 400),
            "months": np.minimum(lives, followed).round(),
            "status": np.where(lives < followed, "Dead", "Alive"),
        }
    )


def test_veteran_gives_the_published_log_rank_test(veteran, explore):
    """By cell type: scikit-survival's statistic, and the medians of R's survival package."""
    explorer = explore(veteran, columns=["celltype"], n_segments=4)
    found = survival_of(explorer, "survival", "status")
    assert (round(found.test.statistic, 4), found.test.degrees) == (25.4037, 3)
    assert found.test.p_value == pytest.approx(1.2712e-5, rel=1e-4)
    assert found.test.differs
    counted = {(curve.rows, curve.events, curve.median) for curve in found.curves}
    assert counted == {(35, 31, 118), (48, 45, 51), (27, 26, 51), (27, 26, 156)}

    offered = survival_columns(explorer)
    assert (offered.times[0], offered.events[0].column) == ("survival", "status")
    assert offered.suggested

    explorer = explore(veteran, columns=["treatment"], n_segments=2)
    found = survival_of(explorer, "survival", "status")
    assert found.test.p_value > 0.9
    assert found.sentence.startswith("Chance cannot be ruled out")


@pytest.mark.filterwarnings("ignore:The confidence interval is undefined")
@pytest.mark.parametrize("seed", range(5))
def test_curves_and_tests_agree_with_scipy(seed, monkeypatch):
    monkeypatch.setattr(logrank, "_BLOCK_CELLS", 14)
    rng = np.random.default_rng(seed)
    times, events, groups = rng.integers(0, [[25], [2], [2]], (3, 80))
    samples = [
        stats.CensoredData.right_censored(times[groups == group], 1 - events[groups == group])
        for group in (0, 1)
    ]
    ours, theirs = log_rank(times, events, groups, np.ones(80)), stats.logrank(*samples)
    assert (ours.statistic, ours.p_value) == pytest.approx((theirs.statistic**2, theirs.pvalue))

    own = groups == 0
    steps, curve = kaplan_meier(times[own], events[own], np.ones(own.sum())), stats.ecdf(samples[0])
    assert steps.survival == pytest.approx(curve.sf.probabilities)
    inner = (steps.survival > 0) & (steps.survival < 1)
    for end, other in zip(steps[2:4], curve.sf.confidence_interval(method="log-log"), strict=True):
        assert end[inner] == pytest.approx(other.probabilities[inner])


def test_a_weight_counts_like_so_many_rows():
    rng = np.random.default_rng(0)
    *columns, weights = rng.integers([[0], [0], [0], [1]], [[25], [2], [3], [4]], (4, 80))
    repeated = [np.repeat(column, weights) for column in columns]
    assert log_rank(*columns, weights.astype(float)).statistic == pytest.approx(
        log_rank(*repeated, np.ones(weights.sum())).statistic
    )


def test_all_rows_count_unless_a_column_shaped_the_map(patients, explore):
    explorer = explore(patients, excluded=["months", "status"], n_segments=2, columns=["stage"])
    found = survival_of(explorer, "months", "status")
    assert (found.rows, found.value, found.test.differs) == (400, "Dead", True)
    late = patients[patients.stage != "early"]
    curve = next(curve for curve in found.curves if curve.rows == len(late))
    assert f"soonest in segment {curve.segment} " in found.sentence
    assert curve.at_risk == [(late.months >= tick).sum() for tick in found.ticks]
    assert curve.median == min(
        found.frame().query("segment == @curve.segment and survival <= .5").time
    )
    figure = go.Figure(survival_figure(found).to_dict())
    assert [list(trace.y) for trace in figure.data[-2:]] == [c.survival for c in found.curves]
    assert not any("<b>" in (trace.name or "") for trace in figure.data)

    mapped = survival_of(explore(patients, columns=["stage", "months"]), "months", "status")
    assert (mapped.rows, mapped.test) == (400, None)
    assert mapped.sentence.startswith("“months” shaped the segments")

    explorer = explore(patients, target="status", columns=["stage", "site"])
    assert survival_of(explorer, "months", "status").rows == explorer.analysis.unbiased.sum()


def test_curves_are_weighted_and_the_test_uses_effective_sizes(patients, explore):
    frame = patients.assign(w=np.random.default_rng(0).choice([0, 1, 1, 1, 9], 400))
    explorer = explore(frame, columns=["stage"], n_segments=2, row_weights="w")
    found = survival_of(explorer, "months", "status")
    assert found.rows == (frame.w > 0).sum()
    for _, rows in frame[frame.w > 0].groupby("stage"):
        curve = next(curve for curve in found.curves if curve.rows == len(rows))
        each = rows.loc[rows.index.repeat(rows.w)]
        twin = stats.ecdf(stats.CensoredData.right_censored(each.months, each.status == "Alive"))
        assert curve.survival[1:] == pytest.approx(twin.sf.evaluate(curve.times[1:]))
    rows = frame[frame.w > 0]
    worth = rows.groupby("stage").w.transform(lambda w: w * w.sum() / (w * w).sum())
    columns = rows.months, rows.status == "Dead", (rows.stage == "early").astype(int), worth
    assert found.test.statistic == pytest.approx(log_rank(*map(np.array, columns)).statistic)


def test_copies_of_a_patient_add_no_evidence(patients, explore):
    def statistic(frame):
        explorer = explore(frame, columns=["stage"], n_segments=2, key="patient")
        return survival_of(explorer, "months", "status").test.statistic

    keyed = patients.assign(patient=np.arange(400))
    assert statistic(pd.concat([keyed] * 5, ignore_index=True)) == pytest.approx(statistic(keyed))


@pytest.mark.parametrize(
    ("column", "labels", "expected"),
    [
        ("status", ["0", "1"], "1"),
        ("event", ["False", "True"], "True"),
        ("OS_STATUS", ["0:LIVING", "1:DECEASED"], "1:DECEASED"),
        ("Customer Status", ["Churned", "Joined", "Stayed"], "Churned"),
        ("survival status", ["alive", "dead"], "dead"),
        ("status", ["0", "1", "2"], None),
        ("alive", ["No", "Yes"], None),
        ("outcome", ["Dead", "Relapsed", "Well"], None),
    ],
)
def test_the_event_is_guessed_only_where_it_is_plain(column, labels, expected):
    assert event_value(column, labels) == expected


def test_unusable_columns_are_refused_and_gaps_are_counted(patients, explore):
    frame = patients.assign(
        gaps=patients.months.mask(patients.index < 7), minus=patients.months - 1
    )
    explorer = explore(frame, columns=["stage"], n_segments=2)
    for columns, message in {
        ("month", "status"): "months",
        ("site", "status"): "lengths of time as numbers",
        ("minus", "status"): "negative time in row",
        ("months", "gaps"): "cannot say whether an event happened",
        ("months", "months"): "two different columns",
        ("months", "site"): "does not show which value is the event. Name one of 'a', 'b' and 'c'",
        ("months", "status", "dead"): "has no 'dead'",
    }.items():
        with pytest.raises(MixatlasError, match=message):
            survival_of(explorer, *columns)
    found = survival_of(explorer, "gaps", "site", "a")
    assert (found.rows, found.basis[-8:]) == (393, " 7 rows.")
    assert survival_of(explorer.recut(1), "months", "status").test is None


def test_two_early_deaths_in_a_segment_of_two_are_no_finding(explore):
    months = np.arange(1, 41)
    frame = pd.DataFrame({"ward": np.where(np.isin(months, [1, 5]), "a", "b"), "months": months})
    explorer = explore(frame.assign(died=months < 30), columns=["ward"], n_segments=2)
    found = survival_of(explorer, "months", "died")
    assert found.test.p_value < 0.001  # Yet one pair of patients in 130 dies as early.
    assert not found.test.differs
    assert found.sentence.endswith("too few events to trust.")

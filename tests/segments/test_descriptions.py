"""Profiles, rules and rows, each checked against pandas on the table itself."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from mixatlas import MixatlasError, analyze, examples
from mixatlas._core.wording import amount, exact, percent, span_text
from mixatlas.figures import map_figure, wall
from mixatlas.insights.rows import row_page, rows_of
from mixatlas.reports import report_html
from mixatlas.segments import Digest, Explorer


def as_number(series):
    if series.dtype.kind == "M":
        return (series - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return series.astype(float)


def meets(frame, condition):
    series = frame[condition.column]
    if condition.values is not None:
        return series.astype(object).fillna("(missing)").isin(condition.values) != condition.negated
    low = -np.inf if condition.at_least is None else condition.at_least
    high = np.inf if condition.below is None else condition.below
    return as_number(series).between(low, high, inclusive="left")


def test_a_profile_has_the_effect_sizes_and_shares_of_the_rows(subscribers):
    frame, units = subscribers.table.frame, range(5, 40)
    inside = np.isin(subscribers.analysis.units, units)
    profile = subscribers.profile(units, limit=50)
    assert profile.rows == inside.sum()
    assert {d.column for d in profile.differences} == {*frame} - {"subscriber id", "left"}
    for d in profile.differences:
        values = as_number(frame[d.column] if d.value is None else frame[d.column] == d.value)
        gap = values[inside].mean() - values[~inside].mean()
        assert d.effect == pytest.approx(gap / values.std(ddof=0))
        assert sum(bar.inside for bar in d.bars) == pytest.approx(1)
        if d.value is not None:
            bar = next(bar for bar in d.bars if bar.label == d.value)
            assert bar.rest == pytest.approx(values[~inside].mean())
    assert "region" not in [d.column for d in profile.differences if d.notable]


def test_among_thousands_of_noise_columns_none_is_notable(explore):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3000))).add_prefix("x")
    explorer = explore(frame, columns=["x0", "x1"])
    notable = {d.column for s in explorer.segments(20) for d in s.differences if d.notable}
    assert notable == {"x0", "x1"}


@pytest.mark.parametrize("count", [2, 5, 25])
def test_a_rule_has_the_precision_and_coverage_that_it_states(subscribers, count):
    explorer, frame = subscribers.recut(count), subscribers.table.frame
    for segment in explorer.segments(1):
        members = explorer.segmentation.mask(segment.id)[explorer.analysis.units]
        if segment.rule is None:  # Only fragments of a fine cut may have no short rule.
            assert segment.share < 0.1
            continue
        met = np.all([meets(frame, condition) for condition in segment.rule.conditions], axis=0)
        assert len(segment.rule.conditions) <= 3
        assert segment.rule.precision == pytest.approx(members[met].mean())
        assert segment.rule.coverage == pytest.approx(met[members].mean())


def test_a_planted_rule_is_recovered(explore):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.choice([1, 2, 9], 600), "hue": rng.choice([*"rgb"], 600)})
    explorer = explore(frame)
    wanted = ((frame["size"] == 9) & (frame["hue"] == "g")).to_numpy()
    rule = explorer.rule(np.isin(range(len(explorer.hits)), explorer.analysis.units[wanted]))
    assert (rule.precision, rule.coverage) == (1, 1)
    assert {condition.column for condition in rule.conditions} == {"size", "hue"}


def test_a_range_of_one_number_is_stated_as_that_number(explore):
    days = np.r_[np.arange(300) % 28, [999] * 300]
    explorer = explore(pd.DataFrame({"days": days}))
    rule = explorer.rule(np.isin(range(len(explorer.hits)), explorer.analysis.units[300:]))
    (condition,) = rule.conditions
    assert (rule.text, condition.gist) == ("days is 999", "days = 999")
    assert condition.passes(explorer.table).tolist() == (days == 999).tolist()


@pytest.mark.parametrize("step", ["min", "20min"])
def test_a_rule_can_part_the_times_of_a_day(explore, step):
    times = pd.Series(pd.date_range("2024-03-01 01:00", periods=60, freq=step))
    explorer = explore(times.to_frame("at")).recut(2)
    for segment in explorer.segments():
        assert min(segment.rule.precision, segment.rule.coverage) > 0.9
        (condition,) = segment.rule.conditions
        edge = pd.Timestamp(re.search(r"2024-03-01 \d\d:\d\d", condition.text)[0])
        stated = times < edge if condition.below else times >= edge
        assert stated.equals(meets(explorer.table.frame, condition))


def test_a_wild_value_is_the_most_unusual_row_and_its_column_is_blamed(explore):
    frame = examples.drink().drop(columns="Class")
    frame.loc[77, "N1"] = 900
    explorer = explore(frame)
    row = row_page(explorer, rows_of(explorer), "unusual", limit=1).items[0]
    assert (row.number, row.reasons[0].column, row.reasons[0].value) == (78, "N1", "900")
    assert float(row.reasons[0].usual) < 120
    assert row.anomaly > 0.999


def test_a_wild_value_does_not_round_the_others_to_nothing(explore):
    frame = pd.DataFrame({"a": np.arange(90) % 13, "b": [1e15, *np.linspace(0.1, 0.4, 89)]})
    explorer = explore(frame, columns=["a", "b"])
    assert "0" not in wall.plane_of(explorer, "b").labels
    reasons = [r for row in row_page(explorer, rows_of(explorer)).items for r in row.reasons]
    usual = [reason.usual for reason in reasons if reason.column == "b"]
    assert usual
    assert "0" not in usual


def test_a_row_like_those_around_it_is_not_called_unusual(explore):
    frame = pd.DataFrame({"a": [*"xxxy"] * 10, "b": [*"pq"] * 20})
    explorer = explore(frame, shape=(1, 2))
    rows = row_page(explorer, rows_of(explorer)).items
    assert all(reason.usual not in (None, reason.value) for row in rows for reason in row.reasons)
    assert 0 < sum(bool(row.reasons) for row in rows) < np.count_nonzero(explorer.analysis.errors)
    alike = explore(pd.DataFrame({"a": [0.13, 3.3] * 20, "b": [0.92, -0.48] * 20}))
    assert "are like the rows around them" in report_html(alike)


def test_anomaly_is_the_share_of_rows_that_are_less_unusual(subscribers):
    misfits = subscribers.analysis.misfits
    exact = (misfits[:, None] > misfits).mean(axis=1)
    np.testing.assert_allclose(subscribers.anomalies(), exact, atol=0.002)


@pytest.mark.parametrize("order", ["table", "typical", "unusual"])
def test_pages_hold_each_row_of_a_segment_once(subscribers, order):
    rows = rows_of(subscribers, subscribers.segmentation.mask(2))
    pages = [row_page(subscribers, rows, order, offset, 150) for offset in range(0, 900, 150)]
    items = [row for page in pages for row in page.items]
    assert sorted(row.number - 1 for row in items) == rows.tolist()
    assert {row.segment for row in items} == {2}
    assert all(row.values[0] == f"S-{row.number:05}" for row in items)
    trend = np.mean([r.anomaly for r in items[:20]]) - np.mean([r.anomaly for r in items[-20:]])
    assert {"table": True, "typical": trend < -0.3, "unusual": trend > 0.3}[order]


def test_a_row_is_not_typical_for_having_gaps(explore):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=[*"abc"])
    frame.loc[:99, ["b", "c"]] = np.nan
    explorer = explore(frame)
    page = row_page(explorer, rows_of(explorer), "typical", limit=5)
    assert all(None not in row.values for row in page.items)


def test_a_row_is_found_by_its_identifier(subscribers, hostile):
    assert rows_of(subscribers, search=" s-00042 ").tolist() == [41]
    assert len(rows_of(subscribers, search="0004")) == 11
    assert rows_of(hostile, search="<u>7<").tolist() == [7]
    assert not len(rows_of(subscribers, search=".*"))


def test_a_stored_digest_answers_without_the_table(subscribers):
    file = io.BytesIO()
    subscribers.digest.save(file)
    explorer = Explorer(subscribers.analysis, pytest.fail, digest=Digest.load(file))
    assert explorer.segments() == subscribers.segments()
    assert explorer.profile([1, 2, 3]) == subscribers.profile([1, 2, 3])
    assert wall.plane_of(explorer, "region") == wall.plane_of(subscribers, "region")
    assert (
        map_figure(explorer, "segments").to_json() == map_figure(subscribers, "segments").to_json()
    )


def test_another_table_is_refused(subscribers):
    with pytest.raises(MixatlasError, match="made from 1,500 rows"):
        Explorer(subscribers.analysis, subscribers.table.take(slice(10)))


AWKWARD = {
    "three rows": {"a": [1.0, 2, 4], "b": [*"xyx"]},
    "two distinct rows": {"a": [0, 1] * 30, "b": [*"xy"] * 30},
    "near 1e12": {"a": 1e12 + np.arange(60) / 8, "b": np.arange(60) % 7 * 1e-9},
    "unusable columns": {
        "a": np.arange(60.0) % 17,
        "empty": [np.nan] * 60,
        "same": ["x"] * 60,
        "never": pd.Series([pd.NaT] * 60, dtype="datetime64[s]"),
    },
    "hours": {"a": pd.date_range("2024-03-01", periods=60, freq="min", tz="Asia/Tokyo")},
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_table_can_be_explored(explore, name):
    explorer = explore(pd.DataFrame(AWKWARD[name]))
    assert sum(segment.rows for segment in explorer.segments()) == len(explorer.table.frame)
    for column in AWKWARD[name]:
        assert len(wall.plane_of(explorer, column).shades) == len(explorer.hits)
    assert "The segments" in report_html(explorer)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (amount(1234.567, scale=900), "1235"),
        (amount(12345.67, scale=900), "12,346"),
        (amount(-0.0001, scale=1), "0"),
        (amount(19723.4, "date", 100), "2024-01-01"),
        (exact(19723 + 70 / 86_400, "date"), "2024-01-01 00:01:10"),
        (exact(19723 + 600 / 86_400, "date"), "2024-01-01 00:10"),
        (exact(1e300, "date"), exact(1e200, "date")),
        (percent(0.999), "99.9%"),
        (span_text(10, 20, "numeric", whole=True), "10 to 19"),
        (span_text(0.1, 0.25, "numeric"), "0.1 to under 0.25"),
        (span_text(None, 19723, "date"), "before 2024-01-01"),
    ],
)
def test_wording(text, expected):
    assert text == expected


def test_an_ordered_answer_is_set_off_from_its_question_in_a_name():
    answers = ["Disagree", "Undecided", "Agree"]
    frame = pd.DataFrame({"price": pd.Categorical(answers * 40, answers, ordered=True)})
    explorer = Explorer(analyze(frame, n_segments=3), frame)
    names = {segment.name for segment in explorer.segmentation.segments}
    assert names == {f"price: {answer}" for answer in answers}


def test_a_note_says_when_the_map_cannot_hold_the_segments_asked_for():
    frame = pd.DataFrame({"plan": ["Basic", "Plus", "Pro"] * 40})
    assert analyze(frame, n_segments=3).notes == []
    assert analyze(frame, n_segments=5).notes == [
        "5 segments were asked for, but the rows fill only 3 units, so the first cut has 3."
    ]


@pytest.mark.parametrize(
    "tree",
    [
        {"Paid": ["Plus", "Pro"], "Free": ["Basic"]},
        pd.DataFrame({"value": ["Plus", "Pro", "Basic"], "group": ["Paid", "Paid", "Free"]}),
    ],
)
def test_analyze_takes_a_hierarchy_in_each_form_that_a_map_does(tree):
    frame = pd.DataFrame({"plan": ["Basic", "Plus", "Pro"] * 40})
    hierarchy = analyze(frame, hierarchies={"plan": tree}).som.hierarchies_["plan"]
    assert (hierarchy.method, sorted(hierarchy.joins)) == ("expert", [0.5, 1])

"""Weighted figures, recounted from the exported rows with plain pandas."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixatlas import Explorer, Model, analyze, retrain
from mixatlas._core.chance import skill
from mixatlas._core.stats import draw_by_weight
from mixatlas.analysis import Analysis
from mixatlas.data.row_weights import survey_weights
from mixatlas.data.target import Target
from mixatlas.errors import MixatlasError
from mixatlas.reports.export import write_rows_csv
from mixatlas.segments.claims import claim_of
from mixatlas.segments.digest import Digest
from mixatlas.segments.outcomes import Outcomes
from mixatlas.som import GMixSOM

SMALL = {"max_units": 30, "columns": ["age", "income", "town"], "n_segments": 3}


def poll(n=1200, seed=0):
    """A poll that asked too many old people. Members vote more, and weigh less at any age."""
    rng = np.random.default_rng(seed)
    old, member = rng.random((2, n)) < 0.5
    frame = pd.DataFrame({
        "age": np.where(old, rng.integers(60, 90, n), rng.integers(18, 60, n)),
        "income": rng.normal(40 + 10 * old, 8).round(1),
        "town": rng.choice(["Ayr", "Bath", "Cork"], n),
        "hours": np.where(rng.random(n) < 0.1, np.nan, rng.normal(9 - 3 * old + 2 * member)),
        "paper": np.where(rng.random(n) < 0.2 + 0.4 * member, "daily", "never"),
        "votes": np.where(rng.random(n) < 0.15 + 0.4 * old + 0.4 * member, "yes", "no"),
        "w": 500 * np.where(old, 0.4, 1.6) * np.where(member, 0.4, 1.6) * rng.lognormal(0, 0.2, n),
    })  # fmt: skip
    frame.loc[::17, "paper"] = None
    frame.loc[::50, "w"], frame.loc[1::50, "w"] = 0, np.nan
    return frame


def exported(explorer):
    file = io.BytesIO()
    write_rows_csv(explorer, file)
    return pd.read_csv(io.BytesIO(file.getvalue())).fillna({"w": 0})


def mean(rows, values):
    return (rows.w * values).sum() / rows.w.sum()


def kish(rows):
    return rows.w.sum() ** 2 / (rows.w**2).sum()


@pytest.fixture(scope="module")
def weighted():
    return Explorer(analyze(poll(), target="votes", row_weights="w", **SMALL), poll())


def test_sizes_rates_and_intervals_are_recounted(weighted):
    rows = exported(weighted)
    tested = rows[rows.held_out & (rows.w > 0)]
    for segment in weighted.segments():
        own, claim = rows[rows.segment == segment.id], segment.target
        assert segment.rows == len(own)
        assert segment.share == pytest.approx(own.w.sum() / rows.w.sum())
        assert claim.recount.value == pytest.approx(mean(own, own.votes == "yes"))

        own = tested[tested.segment == segment.id]
        rate, size, z = mean(own, own.votes == "yes"), kish(own), stats.norm.isf(0.025 / 3)
        assert (claim.rows, claim.effective_rows) == (len(own), pytest.approx(size))
        assert claim.headline.value == pytest.approx(rate)
        assert claim.headline.overall == pytest.approx(mean(tested, tested.votes == "yes"))
        # Wilson's interval ends where the rate lies z standard errors away.
        for end in (claim.headline.low, claim.headline.high):
            assert abs(rate - end) == pytest.approx(z * np.sqrt(end * (1 - end) / size))


def test_rules_and_profiles_are_recounted(weighted):
    rows, segments = exported(weighted), weighted.segments()
    assert any(segment.rule for segment in segments)
    for segment in segments:
        inside = rows.segment == segment.id
        hours = next(each for each in segment.differences if each.column == "hours")
        own = rows[inside].dropna(subset="hours")
        assert float(hours.inside) == pytest.approx(mean(own, own.hours), abs=0.051)
        paper = next(each for each in segment.differences if each.column == "paper")
        daily = next(bar for bar in paper.bars if bar.label == "daily")
        assert daily.rest == pytest.approx(mean(rows[~inside], rows.paper[~inside] == "daily"))
        if not segment.rule:
            continue
        meets = pd.Series(True, rows.index)
        for test in segment.rule.conditions:
            column = rows[test.column]
            meets &= column.isin(test.values) != test.negated if test.values else True
            meets &= True if test.at_least is None else column >= test.at_least
            meets &= True if test.below is None else column < test.below
        assert segment.rule.precision == pytest.approx(mean(rows[meets], inside[meets]))
        assert segment.rule.coverage == pytest.approx(mean(rows[inside], meets[inside]))


def test_the_table_is_recounted(weighted):
    rows, table = exported(weighted), weighted.crosstab(details=True)
    assert set(table.column) == {"votes", "age", "income", "town", "hours", "paper"}
    for cell in table.itertuples():
        counted = rows[(rows.w > 0) & rows[cell.column].notna()]
        counted = counted[counted.held_out] if cell.column == "votes" else counted
        values = counted[cell.column] if cell.value is None else counted[cell.column] == cell.value
        own = counted.segment == cell.segment
        assert cell.base == own.sum()
        assert cell.estimate == pytest.approx(mean(counted[own], values[own]))
        assert cell.overall == pytest.approx(mean(counted, values))
        parts = counted.w * values
        assert cell.share_of_total == pytest.approx(parts[own].sum() / parts.sum())


def test_a_numeric_target_is_recounted():
    explorer = Explorer(analyze(poll(), target="hours", row_weights="w", **SMALL), poll())
    rows = exported(explorer).query("held_out and w > 0")
    for segment in explorer.segments():
        own, found = rows[rows.segment == segment.id], segment.target.headline
        centre, size = mean(own, own.hours), kish(own)
        error = np.sqrt(mean(own, (own.hours - centre) ** 2) / (size - 1))
        assert found.value == pytest.approx(centre)
        assert found.high == pytest.approx(centre + error * stats.t.isf(0.025 / 3, size - 1))


def test_scores_are_calibrated_to_the_weighted_rows_and_ignore_the_column(weighted):
    rows, model = exported(weighted), Model.of(weighted)
    # Membership is in no column of the map, so an unweighted model would be 12 points too high.
    assert mean(rows, rows.share_yes) == pytest.approx(mean(rows, rows.votes == "yes"), abs=0.02)
    assert "w" not in model.required + model.optional


@pytest.mark.parametrize("trainer", ["batch", "online"])
def test_the_map_gives_its_units_to_the_rows_that_weigh_most(trainer):
    x = np.random.default_rng(0).random((2000, 2))
    som = GMixSOM(shape=(6, 6), trainer=trainer)
    som.fit(x, row_weights=np.where(x[:, 0] < 0.5, 20, 1))
    assert (pd.Series(x[:, 0]).groupby(som.predict(x)).mean() < 0.5).sum() >= 25


def test_groups_follow_the_weights():
    """Of four blobs in a row, the far pair is a group of its own only while it weighs enough."""
    rng = np.random.default_rng(0)
    blob = np.arange(800) % 4
    frame = pd.DataFrame(rng.normal(np.array([0, 6, 20, 20])[blob, None], 1, (800, 3)))
    frame = frame.add_prefix("x").assign(w=np.where(blob < 2, 1, 0.001))

    def parts_the_near_pair(**options):
        analysis = analyze(frame, n_segments=2, max_units=30, **options)
        segments = exported(Explorer(analysis, frame)).segment
        return segments[blob == 0].mode()[0] != segments[blob == 1].mode()[0]

    assert parts_the_near_pair(row_weights="w")
    assert not parts_the_near_pair(excluded=["w"])


@pytest.mark.parametrize("target", ["votes", None])
def test_equal_weights_give_exactly_the_unweighted_result(target):
    plain = poll(300).drop(columns="w")
    frame, options = plain.assign(w=0.7), {"target": target, "max_units": 20}
    equal = Explorer(analyze(frame, row_weights="w", **options), frame)
    unweighted = Explorer(analyze(plain, **options), plain)
    assert equal.segments() == unweighted.segments()
    assert exported(equal).drop(columns="w").equals(exported(unweighted))
    assert "The weights in 'w' are all equal, so they change nothing." in equal.analysis.notes


@pytest.mark.parametrize("numeric", [False, True])
def test_uneven_weights_do_not_make_findings_of_noise(numeric):
    rng = np.random.default_rng(0)
    weights, units, small = rng.lognormal(0, 1.2, 600), np.arange(600) % 2, []
    for _ in range(150):
        numbers = rng.normal(size=600)
        codes = (numbers > 0).astype(np.int16)
        kind, numbers = ("numeric", numbers) if numeric else ("class", None)
        target = Target("y", kind, codes, ["a", "b"], numbers, weights=weights)
        claim = claim_of(Outcomes.of(target, target.known, units, 2, 1), np.array([True, False]), 1)
        small.append(claim.headline.p_value < 0.05)
    assert np.mean(small) < 0.08  # Counting the rows instead gives about 0.3.


def test_skill_is_a_ratio_of_weighted_losses():
    losses, weights = np.tile([0.2, 0.8], 50), np.tile([1.5, 0.5], 50)
    assert skill(np.ones(100), losses, np.arange(100), weights).value == pytest.approx(0.65)


def test_rows_are_drawn_as_often_as_they_weigh():
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, 2, 500) * (rng.random(500) < 0.8)
    drawn = np.bincount(draw_by_weight(weights, 700, rng), minlength=500)
    assert (np.abs(drawn - 700 * weights / weights.sum()) < 1).all()


def test_a_stored_analysis_keeps_its_weights(weighted):
    analysis, digest = io.BytesIO(), io.BytesIO()
    weighted.analysis.save(analysis)
    weighted.digest.save(digest)
    again = Explorer(Analysis.load(analysis), poll(), digest=Digest.load(digest))
    assert again.segments() == weighted.segments()
    assert again.crosstab().equals(weighted.crosstab())
    assert any("The weight is 0 or missing in 48 rows" in note for note in again.analysis.notes)


def test_retraining_reads_the_new_weights(weighted):
    longer = pd.concat([poll(), poll(400, seed=1)], ignore_index=True)
    run = retrain(weighted, longer)
    rows = exported(run.candidate)
    shares = rows.groupby("segment").w.sum() / rows.w.sum()
    assert {s.id: s.share for s in run.candidate.segments()} == pytest.approx(shares.to_dict())
    assert mean(rows, rows.share_yes) == pytest.approx(mean(rows, rows.votes == "yes"), abs=0.02)
    assert run.report.gate.verdict == "passed"
    with pytest.raises(MixatlasError, match="weight column 'w' is not in the table"):
        retrain(weighted, longer.drop(columns="w"))
    longer.loc[len(poll()) :, "w"] = np.nan
    gate = retrain(weighted, longer).report.gate
    assert (gate.verdict, "“w”" in gate.sentence) == ("held", True)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 2, -0.5], {}, "must be 0 or more.* 20 rows, first in row 3 with -0.5"),
        ([0, 0, np.nan], {}, "must be above 0"),
        (["a", "b", "c"], {}, "must be numbers"),
        ([1, 2, 0], {"target": "third"}, "does not vary among rows that weigh over 0"),
        ([1, 2, 3], {"target": "w"}, "cannot also be the target"),
        ([1, 2, 3], {"pinned": ["w"]}, "cannot also be a column on the map"),
        ([1, 2, 3], {"row_weights": "Ages"}, "Did you mean 'age'"),
    ],
)
def test_unusable_weights_are_refused(values, options, message):
    frame = poll(60).assign(w=values * 20, third=["no", "no", "yes"] * 20)
    with pytest.raises(MixatlasError, match=message):
        analyze(frame, **{"row_weights": "w"} | options)


def test_a_survey_weight_stays_off_the_map_unless_pinned():
    frame = poll(300).rename(columns={"w": "Survey weight"})
    analysis = analyze(frame, target="votes", max_units=20)
    model = Model.of(Explorer(analysis, frame))
    assert "Survey weight" not in model.required + model.optional
    assert analysis.weights is None
    assert any("'Survey weight' looks like a survey weight" in note for note in analysis.notes)
    pinned = analyze(frame, max_units=20, pinned=["Survey weight"])
    assert "Survey weight" in pinned.som.columns_
    assert not pinned.offered_weights


@pytest.mark.parametrize(
    ("name", "scale", "offered"),
    [
        ("sampling_weight", 900, True),
        ("WTMEC2YR", 30_000, True),
        ("pspwght", 1.1, True),
        ("weight", 1, True),
        ("weight", 72, False),
        ("sample weight", 12, False),
        ("final_weight", 310, False),
        ("parcel weight", 1, False),
        ("Weight (kg)", 1, False),
        ("survey_weight", -1, False),
    ],
)
def test_only_plain_survey_weights_are_offered(name, scale, offered):
    frame = pd.DataFrame({name: scale * np.linspace(0.6, 1.4, 50)})
    assert survey_weights(frame, {name: "numeric"}) == [name] * offered

"""Claims about the target: where they come from, and that noise earns none."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixatlas import read_table
from mixatlas.analysis.evaluation import evaluate
from mixatlas.data.target import Target
from mixatlas.figures import map_figure
from mixatlas.reports import report_html
from mixatlas.segments import Explorer
from mixatlas.segments.claims import claim_of
from mixatlas.segments.outcomes import Outcomes, dependence_of
from mixatlas.segments.summary import target_summary


def verdicts(target, units, dependence=1.0):
    n_units = units.max() + 1
    outcomes = Outcomes.of(target, target.known, units, n_units, dependence)
    claims = [claim_of(outcomes, np.arange(n_units) == unit, n_units) for unit in range(n_units)]
    return [claim.headline.verdict for claim in claims]


def test_a_rate_and_its_interval_come_from_held_out_rows(subscribers):
    analysis, segments = subscribers.analysis, subscribers.segments()
    left = (subscribers.table.frame["left"] == "Yes").to_numpy()
    for segment in segments:
        rows = subscribers.segmentation.mask(segment.id)[analysis.units] & analysis.unbiased
        test = stats.binomtest(left[rows].sum(), rows.sum())
        interval = test.proportion_ci(1 - 0.05 / len(segments), "wilson")
        rate = segment.target.headline
        assert (rate.label, segment.target.rows) == ("Yes", rows.sum())
        assert (rate.value, rate.low, rate.high) == pytest.approx((test.statistic, *interval))
    top = max(segments, key=lambda segment: segment.target.headline.value)
    assert target_summary(subscribers).top_segment == top.id


def test_the_target_of_rows_that_shaped_the_map_changes_no_claim(subscribers):
    analysis = subscribers.analysis
    codes = np.where(analysis.unbiased, analysis.target.codes, 1 - analysis.target.codes)
    analysis = replace(analysis, target=replace(analysis.target, codes=codes))
    flipped = Explorer(analysis, subscribers.table)
    assert flipped.claims() == subscribers.claims()
    by_unit = [e.outcomes.unit_shares(e.som.neighbours_) for e in (flipped, subscribers)]
    assert (by_unit[0] == by_unit[1]).all()
    for layer in ("overview", "pies", "target", "plane"):
        first, second = (map_figure(e, layer, column="left") for e in (flipped, subscribers))
        assert first.to_json() == second.to_json()
    first, second = (map_figure(e, "pies", in_sample=True) for e in (flipped, subscribers))
    assert first.to_json() != second.to_json()
    assert "look better separated" in first.layout.meta["caption"]


@pytest.mark.parametrize(
    "draw", [lambda r: r.integers(3, size=160), lambda r: r.lognormal(size=160)]
)
def test_noise_seldom_earns_a_verdict_however_many_segments_are_compared(draw):
    rng, units = np.random.default_rng(0), np.arange(160) % 10
    targets = [Target.learn(pd.Series(draw(rng)), "numeric") for _ in range(60)]
    assert sum({*verdicts(target, units)} != {"unclear"} for target in targets) <= 2


def test_a_numeric_target_gets_a_mean_and_a_verdict():
    units = np.arange(300) % 3
    numbers = 1e9 + np.random.default_rng(0).normal(size=300) + units
    target = Target.learn(pd.Series(numbers), "numeric")
    assert verdicts(target, units) == ["lower", "unclear", "higher"]
    mean = claim_of(Outcomes.of(target, target.known, units, 3, 1), np.arange(3) == 0, 1).headline
    interval = stats.ttest_1samp(numbers[units == 0], 0).confidence_interval()
    assert (mean.low, mean.high) == pytest.approx(interval, abs=1e-4, rel=0)


@pytest.mark.parametrize(
    ("here", "elsewhere", "words"),
    [
        ([0] * 10, [0] * 19 + [9], "(plausibly 0 to 0.39). Any gap"),
        (
            [4, 6] * 10,
            [1] * 18 + [100] * 12,
            "4.5 to 5.5), below the 26 overall. A stricter test cannot rule out chance",
        ),
        ([*range(50, 61), 9000], range(30), "overall. It runs clearly higher here"),
    ],
)
def test_the_range_of_a_skewed_mean_is_possible_and_fits_its_sentence(here, elsewhere, words):
    target = Target.learn(pd.Series([*here, *elsewhere]), "numeric", "numeric")
    units = np.repeat([0, 1], [len(here), len(elsewhere)])
    claim = claim_of(Outcomes.of(target, target.known, units, 2, 1), np.arange(2) == 0, 1)
    assert 0 <= claim.headline.low < claim.headline.high
    assert words in claim.sentence


def test_repeated_rows_of_one_patient_count_as_one():
    patients = np.repeat(np.arange(8), 50)
    target = Target.learn(pd.Series(np.array([*"aaabbbba"])[patients]), "categorical")
    dependence = dependence_of(replace(target, subjects=patients), target.known)
    assert dependence == pytest.approx(50)
    assert verdicts(target, patients // 4) == ["lower", "higher"]
    assert verdicts(target, patients // 4, dependence) == ["unclear", "unclear"]


def test_without_held_out_rows_nothing_is_claimed(explore, subscribers):
    explorer = explore(subscribers.table, target="left", columns=["plan"], holdout=0)
    assert all(segment.target.headline is None for segment in explorer.segments())
    assert "nothing can be claimed" in map_figure(explorer, "target").layout.meta["caption"]
    assert "nothing can be claimed" in report_html(explorer)


def test_cns_with_shuffled_labels_has_no_finding(explore, data):
    table = read_table(data / "papers" / "cns.csv.gz")
    labels = np.random.default_rng(0).permutation(table.frame["class"].to_numpy())
    table = replace(table, frame=table.frame.assign(**{"class": labels}))
    explorer = explore(table, target="class")
    for count in range(1, min(10, explorer.max_segments) + 1):
        assert not target_summary(explorer.recut(count)).found
    for unit in np.flatnonzero(explorer.hits):
        assert all(c.verdict == "unclear" for c in explorer.profile([unit], 1).target.classes)
    assert "Read no pattern" in map_figure(explorer, "target").layout.meta["caption"]

    evaluation = evaluate(explorer.analysis, table)
    text = report_html(explorer, evaluation).partition("<footer")[0]
    assert not evaluation.assessment.found_signal
    assert "No segment differs from the rest" in text
    assert not re.search("clearly (higher|lower) (than|here)", text)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_interval_keeps_to_the_side_of_zero_that_the_target_does(sign):
    amounts = sign * np.concatenate([np.zeros(30), np.arange(1.5, 31) ** 2])
    target, units = Target.learn(pd.Series(amounts, name="y"), "numeric"), np.arange(60) // 30
    claim = claim_of(Outcomes.of(target, target.known, units, 2, 1), np.array([True, False]), 2)
    assert min(sign * claim.headline.low, sign * claim.headline.high) == 0

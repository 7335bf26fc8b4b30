"""Statements about a table must be true of it, and say how sure they are."""

import html
import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mixatlas import Explorer, analyze, evaluate, read_table
from mixatlas._core.chance import Skill, skill
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.analysis.scorecard import metrics
from mixatlas.comparison import compare
from mixatlas.data.target import Target
from mixatlas.errors import TargetError
from mixatlas.figures import map_figure, target_figure
from mixatlas.figures.selection import frequencies
from mixatlas.insights.rows import row_page, rows_of
from mixatlas.reports import report_html
from mixatlas.reports.export import rows_frame
from mixatlas.segments import Digest
from mixatlas.segments.claims import claim_of
from mixatlas.segments.outcomes import Outcomes
from mixatlas.segments.summary import target_summary


@pytest.fixture(scope="module")
def customers():
    """Monthly contracts churn, new ones have just joined, and long ones stay."""
    rng = np.random.default_rng(0)
    contract = rng.choice(["monthly", "new", "long"], 1500, p=[0.35, 0.1, 0.55])
    usual = pd.Series(contract).map({"monthly": "Churned", "new": "Joined", "long": "Stayed"})
    frame = pd.DataFrame({"contract": contract, "bill": rng.normal(size=1500)})
    frame["status"] = usual.where(rng.random(1500) < 0.8, "Stayed")
    return Explorer(analyze(frame, target="status", columns=["contract", "bill"]), frame).recut(4)


@pytest.mark.parametrize("picked", [None, "Joined", "Stayed"])
def test_every_view_follows_the_class_of_interest(customers, picked):
    explorer, positive = customers.about(picked), picked or "Churned"
    rows, summary = rows_frame(explorer), target_summary(explorer)
    rates = (rows.status == positive)[rows.held_out].groupby(rows.segment).mean()
    assert rates[summary.top_segment] == rates.max()
    assert {segment.target.headline.label for segment in explorer.segments()} == {positive}
    assert f"status = {positive}" in target_figure(explorer).layout.xaxis.title.text
    assert f"status = {positive}" in map_figure(explorer, "target").layout.meta["title"]
    assert f"is “{positive}” for" in summary.sentence
    assert summary.sentence in html.unescape(report_html(explorer))
    assert explorer.analysis.options.positive == picked
    assert rows.reason_1.str.endswith(f"likely {positive})").all()


def test_a_segment_of_another_class_says_so(customers):
    standouts = [segment.target.standout for segment in customers.segments()]
    assert {standout.label for standout in standouts if standout} == {"Joined"}
    with pytest.raises(TargetError, match="no class 'Gone'"):
        customers.about("Gone")


def test_a_download_adds_up_to_the_figures_shown(customers):
    rows = rows_frame(customers)
    for segment in customers.segments():
        own, claim = rows[rows.segment == segment.id], segment.target
        churned = own.status == "Churned"
        assert (claim.recount.rows, claim.recount.hits) == (len(own), churned.sum())
        assert f"{churned.sum():,} (" in claim.recount.sentence
        assert claim.rows == own.held_out.sum()
        assert f"({churned[own.held_out].sum()} row" in claim.sentence


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("duration", np.repeat([*range(4, 49, 2), 60, 72], 8), "numeric"),
        ("visits", np.random.default_rng(0).poisson(7, 2000), "numeric"),
        ("rating", np.arange(200) % 11, "class"),
        ("letter", np.arange(260) % 26 + 1, "class"),
        ("fault code", np.arange(200) % 20 * 10, "class"),
    ],
)
def test_many_whole_numbers_are_a_number_unless_they_are_codes(name, values, kind):
    assert Target.learn(pd.Series(values, name=name), "numeric").kind == kind


def test_rare_rates_have_digits_enough_to_tell_apart():
    units = np.repeat([0, 1], [2500, 7500])
    fraud = np.isin(np.arange(10_000), [0, *range(3000, 3026)])
    target = Target.learn(pd.Series(fraud.astype(int), name="fraud"), "numeric")
    claim = claim_of(Outcomes.of(target, target.known, units, 2, 1), np.arange(2) == 0, 2)
    assert "for 0.04% of" in claim.sentence
    assert "0.27% overall" in claim.sentence


def test_the_interval_of_a_skill_counts_subjects_and_not_rows():
    losses = np.random.default_rng(0).uniform(0.2, 1.6, 40)
    found = skill(np.ones(40), losses, np.arange(40))
    interval = stats.ttest_1samp(1 - losses, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(interval)
    copied = skill(np.ones(400), losses.repeat(10), np.arange(400) // 10)
    assert (copied.low, copied.high, copied.rows) == pytest.approx((*interval, 400))
    assert not copied.beats_chance


def test_folds_need_more_evidence_than_one_split():
    rows = np.ones(600), np.tile([0.3, 1.5], 300), np.arange(600)  # Four standard errors.
    assert skill(*rows).beats_chance
    assert not skill(*rows, cross_fitted=True).beats_chance


def test_a_short_table_is_tested_on_every_row_and_luck_is_called_luck(data):
    table = read_table(data / "papers" / "colon.csv.gz")
    table.frame["class"] = np.random.default_rng(30).permutation(table.frame["class"].to_numpy())
    analysis = analyze(table, target="class")
    evaluation = evaluate(analysis, table)
    figure = metrics(analysis, evaluation)[0]
    assert figure.held_out.low < min(0, figure.value) < figure.held_out.high
    assert figure.detail.endswith("from 62 rows, each held out in turn; may be chance")

    shares = {column.name: column.share for column in evaluation.assessment.frequencies}
    mapped = analysis.selection.columns
    assert min(shares[name] for name in mapped) == 0
    assert set(mapped) <= set(frequencies(evaluation.assessment, mapped).data[0].customdata)


@pytest.mark.parametrize(
    ("values", "best"),
    [([0.30, 0.31, 0.29], []), ([0.30, 0.40, 0.29], [1]), ([0.40, 0.39, 0.20], [0, 1])],
)
def test_a_comparison_names_a_winner_only_if_it_is_clear(customers, values, best):
    def evaluation(value):
        figure = Skill(value=value, low=value - 0.03, high=value + 0.03, rows=9, beats_chance=True)
        return Evaluation(held_out_information=value, information=figure)

    row = compare([(customers.analysis, evaluation(value)) for value in values])[0]
    assert (row.key, row.best) == ("held_out_information", best)


def test_one_wild_value_neither_hides_a_column_nor_sets_its_mean():
    rng = np.random.default_rng(0)
    large = np.arange(200) >= 100
    frame = pd.DataFrame({"x": rng.normal(8 * large), "area": rng.normal(100 + 200 * large, 30)})
    frame.loc[0, "area"] = 19_500
    explorer = Explorer(analyze(frame, columns=["x"]), frame)
    file = io.BytesIO()
    explorer.digest.save(file)
    explorer = Explorer(explorer.analysis, frame, digest=Digest.load(file))
    profile = explorer.profile(set(explorer.analysis.units[:100]))
    area = next(each for each in profile.differences if each.column == "area")
    assert area.notable
    assert area.effect < -1.5
    assert float(area.inside) == pytest.approx(frame.area[1:100].mean(), abs=0.5)
    assert area.text.endswith("leaving out 1 extreme value")
    rows = row_page(explorer, rows_of(explorer), "unusual", limit=200).items
    usual = [float(why.usual) for row in rows for why in row.reasons if why.column == "area"]
    assert max(usual) < frame.area[1:].max()

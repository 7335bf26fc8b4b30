"""The segments side by side, recounted from the exported rows with plain pandas."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats

from mixatlas import Explorer, Table
from mixatlas._core.chance import FALSE_COLUMNS
from mixatlas.figures import marker_figure
from mixatlas.reports import report_html
from mixatlas.reports.export import write_rows_csv
from mixatlas.segments import Digest, crosstab_of, markers_of
from mixatlas.segments.contrasts import Contrasts
from mixatlas.segments.dependence import Links
from mixatlas.segments.ranks import Ranks
from mixatlas.segments.tallies import Tallies

ITEMS = [f"q{number}" for number in range(8)]


def respondents(n_rows=900):
    """Three kinds of people. Two thirds gave no age, and those are mostly of one kind."""
    rng = np.random.default_rng(0)
    kind = np.arange(n_rows) % 3
    frame = pd.DataFrame(
        rng.normal(size=(n_rows, 8)) + 4 * np.eye(3)[kind][:, [0, 1, 2] * 2 + [0, 1]]
    )
    frame.columns = ITEMS
    asked = rng.random(n_rows) < np.array([0.1, 0.5, 0.5])[kind]
    return frame.assign(
        gender=np.where(rng.random(n_rows) < np.array([0.49, 0.6, 0.74])[kind], "F", "M"),
        spend=rng.lognormal(kind == 2, 1).round(2),
        age=np.where(asked, rng.integers(18, 80, n_rows), np.nan),
        region=np.where(asked, rng.choice(["N", "S", "W"], n_rows), None),
        lottery=rng.choice([*"abcd"], n_rows),
    )


@pytest.fixture(scope="module")
def survey(explore):
    described = ["gender", "spend", "age", "region", "lottery"]
    return explore(respondents(), excluded=described, n_segments=3)


def exported(explorer):
    file = io.BytesIO()
    write_rows_csv(explorer, file)
    return pd.read_csv(io.BytesIO(file.getvalue()))


def assert_recounts(explorer, weight=None):
    everyone, table = exported(explorer), explorer.crosstab(details=True)
    assert len(table)
    for cell in table.itertuples():
        rows = everyone[everyone.held_out] if cell.role == "target" else everyone
        rows = rows[rows[cell.column].notna()]
        numbers = rows[cell.column]
        if cell.value is not None:
            numbers = numbers.astype(str) == cell.value
        elif explorer.table.kinds[cell.column] == "date":
            numbers = (pd.to_datetime(numbers) - pd.Timestamp(0)).dt.days
        weights, inside = rows[weight] if weight else numbers * 0 + 1, rows.segment == cell.segment
        mean = np.average(numbers[inside], weights=weights[inside])
        overall = np.average(numbers, weights=weights)
        assert (cell.base, cell.estimate, cell.overall) == pytest.approx(
            (inside.sum(), mean, overall)
        ), cell
        if numbers.min() >= 0 and explorer.table.kinds[cell.column] != "date":
            part = (numbers * weights)[inside].sum() / (numbers * weights).sum()
            assert (cell.index, cell.share_of_total) == pytest.approx((100 * mean / overall, part))
        else:
            assert np.isnan([cell.index, cell.share_of_total]).all()


def test_every_cell_can_be_recounted(survey, subscribers):
    assert_recounts(survey)
    four = subscribers.recut(4).segmentation
    assert_recounts(subscribers.edited(four.merge([each.id for each in four.segments[1::2]])))
    plain = ["column", "value", "segment", "base", "estimate", "overall", "p_value"]
    assert list(survey.crosstab()) == plain
    assert set(survey.crosstab().column) == set(survey.table.kinds)


def test_weighted_cells_can_be_recounted_and_uneven_weights_cost_evidence(survey, explore):
    frame = respondents().assign(w=np.random.default_rng(1).lognormal(0, 1, 900))
    explorer = explore(frame, columns=ITEMS, n_segments=3, row_weights="w")
    assert_recounts(explorer, "w")
    assert_recounts(explore(frame, target="gender", columns=ITEMS[:3], row_weights="w"), "w")
    weighted, plain = (each.crosstab().query("column == 'spend'") for each in (explorer, survey))
    assert plain.p_value.min() ** 0.6 < weighted.p_value.min() < FALSE_COLUMNS
    assert "weighted by “w”" in crosstab_of(explorer).note


def test_only_columns_that_shaped_nothing_are_tested(survey, explore):
    table = survey.crosstab(details=True)
    assert set(table.column[table.p_value.isna()]) == set(ITEMS)
    assert set(table.column[table.mark.notna()]) == {"gender", "spend"}

    # Groups are sought in more columns than the map shows, and those shaped the segments too.
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 30))).add_prefix("x")
    explorer = explore(noise, n_segments=3)
    assert len(explorer.som.columns_) < len(explorer.som.space_.columns)
    assert explorer.crosstab().p_value.isna().all()
    assert {(marker.mapped, marker.mark) for marker in markers_of(explorer).items} == {(True, None)}


def test_p_values_agree_with_the_usual_tests_times_their_number(survey):
    rows, table = exported(survey), survey.crosstab().groupby(["column", "segment"]).first()
    n_tests = 3 * (1 + 1 + 1 + 3 + 4)
    assert f"allowing for {n_tests} tests" in crosstab_of(survey).note
    for segment in (1, 2, 3):
        inside = rows.segment == segment
        usual = {
            "spend": stats.mannwhitneyu(rows.spend[inside], rows.spend[~inside]).pvalue,
            "gender": stats.fisher_exact(pd.crosstab(inside, rows.gender)).pvalue,
        }
        for column, chance in usual.items():
            ours = table.p_value[column, segment]
            assert np.log(ours) == pytest.approx(np.log(min(chance * n_tests, 1)), 0.06, 0.2)


def test_the_target_has_the_cards_figures_and_verdicts(subscribers):
    first = crosstab_of(subscribers).columns[0]
    assert (first.column, first.role) == ("left", "target")
    for cell, claim in zip(first.lines[1].cells, subscribers.claims(), strict=True):
        assert (cell.text, cell.mark or "unclear") == (claim.headline.text, claim.headline.verdict)


def noise_columns(rng, n_rows, n_each=150):
    """Columns that trouble a normal approximation: skewed, heavy-tailed, sparse and rare."""
    size = (n_rows, n_each)
    parts = [rng.lognormal(0, 2, size), rng.standard_cauchy(size), rng.poisson(0.05, size)]
    frame = pd.DataFrame(np.hstack(parts))
    rare = pd.DataFrame(rng.choice([*"abc"], (n_rows, 10), p=[0.9, 0.07, 0.03]))
    return pd.concat([frame, rare], axis="columns", ignore_index=True).add_prefix("x")


@pytest.mark.parametrize("repeats", [1, 6])
def test_noise_is_seldom_marked(repeats):
    """With repeats, the smallest group's subjects have several equal rows each."""
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(100), np.where(np.arange(100) < 6, repeats, 1))
    groups = np.searchsorted([6, 30], subjects, "right")
    table = Table.from_frame(noise_columns(rng, 100).take(subjects))
    tallies = Tallies.of(table, [*table.kinds], [], groups, 3)

    def chances(links):
        return Contrasts.of(tallies, Ranks.of(table, tallies, groups, links), np.arange(3), [])

    found = chances(Links(np.ones(len(subjects)), subjects))
    assert not found.marks.any()
    assert (found.chances < 0.01).mean() < 0.015
    assert chances(Links(np.ones(len(subjects)), None)).marks.any() == (repeats > 1)


def test_a_customers_many_rows_are_not_many_witnesses(explore):
    people = respondents(60).assign(customer=np.arange(60))
    visits = people.take(np.repeat(np.arange(60), 25)).reset_index(drop=True)
    visits[ITEMS] += np.random.default_rng(0).normal(0, 0.1, (len(visits), 8))
    explorer = explore(visits, columns=ITEMS, n_segments=3)
    assert stats.chi2_contingency(pd.crosstab(exported(explorer).segment, visits.lottery))[1] < 1e-9
    assert explorer.crosstab().query("column == 'lottery'").p_value.min() > FALSE_COLUMNS


def test_a_described_column_that_differs_reaches_the_cards_and_the_report(survey):
    segments = survey.segments()
    assert not any(d.column == "gender" for each in segments for d in each.differences)
    told = [d for each in segments for d in each.described]
    assert {d.column for d in told} == {"gender", "spend"}
    assert all(d.text in report_html(survey) for d in told if d.column == "gender")


def test_profiles_do_not_lead_with_what_is_missing(explore):
    frame = respondents()
    frame["gender"] = frame.gender.mask(frame.age.isna())
    frame["q0"] += np.random.default_rng(0).normal(0, 6, len(frame))
    explorer = explore(frame, columns=["q0", "region", "gender"], n_segments=2)
    units = np.unique(explorer.analysis.units[frame.age.isna() & (frame.q0 > 0)])
    leading, *others = explorer.profile(units).differences
    assert (leading.column, leading.notable) == ("q0", True)
    gap = next(d for d in others if d.value == "(missing)")
    assert abs(gap.effect) > abs(leading.effect)


def test_the_page_is_ordered_searched_and_sums_up_amounts(survey):
    table, rows = crosstab_of(survey, order="difference"), exported(survey)
    assert [each.column for each in table.columns[:2]] == ["spend", "gender"]
    assert [each.role for each in table.columns] == ["described"] * 5 + ["mapped"] * 8
    for heading in table.segments:
        inside = rows.segment == heading.id
        part = rows.spend[inside].sum() / rows.spend.sum()
        assert heading.sums == f"{inside.mean():.0%} of rows, {part:.0%} of spend"
    found = crosstab_of(survey, " Q", offset=6, limit=5)
    assert ([each.column for each in found.columns], found.total) == (["q6", "q7"], 8)
    labelled = survey.edited(survey.segmentation.label({"spend": "Yearly outlay"}))
    found = crosstab_of(labelled, "outlay")
    assert [(each.column, each.label) for each in found.columns] == [("spend", "Yearly outlay")]
    assert found.segments[0].sums.endswith("of Yearly outlay")
    (lottery,) = crosstab_of(survey, "lottery", values=3).columns
    assert (len(lottery.lines), lottery.more_values) == (3, 1)


def test_markers_find_the_planted_genes(explore):
    rng = np.random.default_rng(0)
    kind = np.arange(120) % 3
    frame = pd.DataFrame(rng.lognormal(size=(120, 400))).add_prefix("gene ")
    frame[["gene 390", "gene 391", "gene 392"]] *= 1 + 19 * np.eye(3)[kind]
    explorer = explore(frame.assign(kind=kind.astype(str)), columns=["kind"], n_segments=3)
    assert crosstab_of(explorer).wide
    found = markers_of(explorer, search="GENE", limit=400)
    marked = {marker.column: marker.segment for marker in found.items if marker.mark}
    segment_of = exported(explorer).segment
    assert marked == {f"gene {390 + row}": segment_of[row] for row in range(3)}
    assert [m.p_value for m in found.items] == sorted(m.p_value for m in found.items)
    own = markers_of(explorer, marked["gene 391"], "gene 39").items
    assert (own[0].column, own[0].mark, len(own)) == ("gene 391", "higher", 11)

    heatmap = go.Figure(marker_figure(explorer, search="gene").to_dict())
    colours = pd.DataFrame(heatmap.data[0].z, heatmap.layout.yaxis.ticktext, [1, 2, 3])
    assert colours.loc[[*marked]].idxmax(axis="columns").to_dict() == marked
    assert not marker_figure(explorer, search="nothing").data[0].z


def test_a_stored_digest_needs_no_rows_and_an_old_one_gives_the_same_table(survey):
    file = io.BytesIO()
    survey.digest.save(file)
    stored = Explorer(survey.analysis, pytest.fail, digest=Digest.load(file))
    old = Explorer(survey.analysis, survey.table, digest=replace(survey.digest, ranks=None))
    for explorer in (stored, old):
        pd.testing.assert_frame_equal(explorer.crosstab(), survey.crosstab())


def test_one_segment_and_empty_columns_give_a_table_without_tests(explore):
    frame = respondents(60).assign(empty=np.nan, same="x", zero=0.0)
    explorer = explore(frame, columns=ITEMS, n_segments=1)
    assert explorer.crosstab().p_value.isna().all()
    assert not markers_of(explorer).items
    cut = explorer.recut(3)
    (empty,) = crosstab_of(cut, "empty").columns
    assert {(cell.base, cell.estimate, cell.text) for cell in empty.lines[0].cells} == {
        (0, None, "–")
    }
    assert crosstab_of(cut).total == len(frame.columns)
    gappy = explore(frame.assign(q7=frame.q7.mask(frame.q0 > 2)), columns=ITEMS[:3], n_segments=3)
    assert json.loads(marker_figure(gappy, search="q7").to_json())["data"][0]["z"]
    assert "empty" not in {marker.column for marker in markers_of(cut).items}


def test_users_text_stays_text_in_the_heatmap(hostile):
    text = marker_figure(hostile).to_json()
    assert "img" in text
    assert "u003cimg" not in text
    assert "<img" not in text

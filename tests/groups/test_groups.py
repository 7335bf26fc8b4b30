"""Segments without a target: what they find, what they ignore, and how sure they are."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from mixatlas import Explorer, Model, analyze, examples
from mixatlas.comparison import compare
from mixatlas.figures import count_figure
from mixatlas.insights.rows import row_page
from mixatlas.reports import report_html
from mixatlas.reports.export import rows_frame

ANSWERS = ["Never", "Seldom", "Sometimes", "Often", "Always"]


def explore(frame, **options):
    return Explorer(analyze(frame, **options), frame)


def segments_of(explorer):
    return np.array(explorer.segmentation.units)[explorer.analysis.units]


def agreement(explorer, truth):
    return adjusted_rand_score(truth, segments_of(explorer))


def planted(n_groups, n_columns, spread, n_rows=600, seed=0):
    """Return groups whose centres lie equally far apart, and each row's group."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_groups, size=n_rows)
    centres = spread * np.linalg.qr(rng.normal(size=(n_columns, n_groups))).Q.T
    return pd.DataFrame(rng.normal(centres[truth])).add_prefix("signal"), truth


def reloaded(thing):
    file = io.BytesIO()
    thing.save(file)
    return type(thing).load(file)


@pytest.fixture(scope="module")
def touching():
    """Three groups that overlap a little, with a category, gaps, and columns off the map."""
    frame, truth = planted(3, 6, 3)
    frame["kind"] = np.where(frame.index % 3, np.array([*"abc"])[truth], "d")
    frame.loc[::9, "signal0"] = np.nan
    return explore(frame, max_features=4), frame, truth


def test_groups_in_a_few_columns_are_found_among_many_of_noise():
    frame, truth = planted(4, 5, 7, 1200)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(1200, 30))).add_prefix("noise")
    explorer = explore(frame.join(noise))
    assert agreement(explorer, truth) > 0.97
    assert explorer.grouping.clear
    assert sum(name.startswith("noise") for name in explorer.som.columns_) <= 2
    assert set(frame) <= set(explorer.som.columns_)


def test_one_column_with_two_peaks_is_no_noise():
    rng = np.random.default_rng(0)
    frame, truth = pd.DataFrame(rng.normal(size=(400, 25))).add_prefix("x"), rng.random(400) < 0.4
    explorer = explore(frame.assign(size=rng.normal(8 * truth)))
    assert agreement(explorer, truth) > 0.97
    assert "size" in explorer.som.columns_


def test_columns_that_do_not_fit_on_the_map_still_shape_the_segments():
    frame, truth = planted(4, 60, 5)
    explorer = explore(frame, max_features=3)
    assert len(explorer.som.columns_) == 3
    assert agreement(explorer, truth) > 0.95


@pytest.mark.parametrize("worded", [False, True])
def test_answers_that_follow_one_trait_form_no_groups(worded):
    rng = np.random.default_rng(3)
    levels = rng.normal(rng.normal(size=(800, 1)), 0.7, (800, 7))
    frame = pd.DataFrame(np.digitize(levels, [-1.4, -0.5, 0.5, 1.4])).add_prefix("item")
    if worded:
        frame = frame.apply(lambda codes: pd.Categorical.from_codes(codes, ANSWERS, ordered=True))
    assert not explore(frame).grouping.clear


@pytest.mark.parametrize("is_related", [False, True])
def test_questions_that_many_rows_skip_together_define_no_segment(is_related):
    frame, truth = planted(3, 6, 3.5, 900)
    rng = np.random.default_rng(1)
    age = rng.normal(45, 6, 900) + 15 * is_related * truth
    personal = pd.DataFrame({"age": age, "income": rng.normal(age, 5), "years": rng.normal(age, 5)})
    for name in ("sex", "region", "school"):
        personal[name] = rng.choice([*"abc"], 900)
    skipped = rng.random(900) < 0.65
    explorer = explore(frame.join(personal[~skipped]))
    assert agreement(explorer, truth) > 0.9
    for count in (2, 3, 4):
        shares = pd.Series(skipped).groupby(segments_of(explorer.recut(count))).mean()
        assert shares.between(0.4, 0.85).all()


def test_a_count_is_served_alike_whether_it_is_given_or_cut_later():
    frame, truth = planted(14, 16, 7, 900)
    assert agreement(explore(frame, n_segments=14), truth) > 0.97
    explorer = explore(frame)
    assert agreement(explorer.recut(14), truth) > 0.95
    for count in (1, 13, 31, explorer.max_segments):
        assert len({*segments_of(explorer.recut(count))}) == count


def test_a_weight_decides_between_two_ways_to_divide_the_rows():
    (first, one), (second, other) = planted(2, 3, 6), planted(2, 3, 6, seed=1)
    frame = first.join(second.add_prefix("other "))
    for columns, truth in ((frame.columns[:3], one), (frame.columns[3:], other)):
        explorer = explore(frame, n_segments=2, weights=dict.fromkeys(columns, 2))
        assert agreement(explorer, truth) > 0.95


@pytest.mark.parametrize("families", [("abc", "def"), ("ace", "bdf")])
def test_segments_follow_an_experts_hierarchy(families):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"product": rng.choice([*"abcdef"], 400), "x": rng.normal(size=400)})
    tree = [[value, family] for family in families for value in family]
    explorer = explore(frame, n_segments=2, hierarchies={"product": tree}, weights={"product": 2})
    assert agreement(explorer, frame["product"].isin([*families[0]])) == 1


def test_real_groups_are_stable_and_their_halves_are_not(touching):
    explorer, *_ = touching
    assert explorer.grouping.suggested == 3
    assert min(segment.stability for segment in explorer.segments()) > 0.9
    assert min(segment.stability for segment in explorer.recut(7).segments()) < 0.65
    merged = explorer.edited(explorer.segmentation.merge([1, 2]))
    assert min(segment.stability for segment in merged.segments()) > 0.9
    assert merged.confidences().mean() > explorer.confidences().mean()

    drawn = {
        trace.name: dict(zip(trace.x, trace.y, strict=True))
        for trace in count_figure(explorer).data
    }
    assert drawn["Stability"][3] > 0.9 > drawn["Stability"][7]
    assert drawn["Separation"][3] > drawn["Separation by chance"][3] + 0.05


def test_misplaced_rows_are_the_ones_with_low_confidence(touching):
    explorer, _, truth = touching
    segments, confidences = segments_of(explorer), explorer.confidences()
    is_right = pd.crosstab(segments, truth).idxmax(axis=1)[segments].to_numpy() == truth
    assert roc_auc_score(is_right, confidences) > 0.9
    assert confidences.mean() == pytest.approx(is_right.mean(), abs=0.03)


def test_rows_downloads_and_stored_scores_give_one_confidence(touching):
    explorer, frame, _ = touching
    digest = reloaded(explorer.digest)
    analysis = reloaded(explorer.analysis)
    explorer = Explorer(analysis, frame, digest=digest).recut(4)
    expected, model = explorer.confidences().tolist(), reloaded(Model.of(explorer))
    assert rows_frame(explorer)["confidence"].tolist() == expected
    assert model.score(frame)["confidence"].tolist() == expected
    assert [model.score_records(frame[at : at + 1])[0].confidence for at in (0, 1)] == expected[:2]
    assert [row.confidence for row in row_page(explorer, np.arange(5)).items] == expected[:5]


def test_a_row_with_only_the_maps_columns_is_scored(touching):
    explorer, frame, _ = touching
    scores = Model.of(explorer).score(frame[explorer.som.columns_])
    assert (scores["segment"] == segments_of(explorer)).mean() > 0.85
    assert scores["absent"][0]


def test_a_report_quotes_the_segments_that_it_shows():
    explorer = explore(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3))), n_segments=6)
    assert "no clear groups: 6 segments account" in report_html(explorer)
    assert "groups: 9 segments account" in explorer.recut(9).grouping.sentence
    assert "account" not in explorer.edited(explorer.segmentation.merge([1, 2])).grouping.sentence


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    frame, results = examples.subscribers().drop(columns="subscriber id"), []
    for threads in ("1", "3"):
        monkeypatch.setenv("MIXATLAS_THREADS", threads)
        explorer = explore(frame)
        results.append([*explorer.analysis.units, *explorer.confidences(), explorer.grouping])
    assert results[0] == results[1]


def test_the_plain_map_is_cut_by_ward_and_claims_no_stability():
    frame, truth = planted(3, 4, 8)
    explorer = explore(frame, guided=False)
    assert explorer.som.space_.lens is None
    assert (explorer.grouping.clear, agreement(explorer, truth)) == (True, 1)
    assert explorer.confidences() is explorer.segments()[0].stability is None
    compared = compare([(explorer.analysis, None), (analyze(frame), None)])
    assert not next(row for row in compared if row.key == "mse").comparable


@pytest.mark.parametrize(
    "columns",
    [
        {"a": [0, 1] * 8},
        {"a": [*"xy"] * 20},
        {"a": [*"xyz"] * 9, "b": [np.nan] * 26 + [1.0], "c": 5},
        {"a": [1e300, *range(39)], "b": [None, "ticked"] * 20},
        {"a": [1.0, 2.0, np.nan, np.nan] * 9, "b": [None, None, "x", "y"] * 9},
    ],
)
def test_the_barest_tables(columns):
    explorer = explore(pd.DataFrame(columns))
    assert 0 <= explorer.confidences().min() <= 1
    assert all(0 <= segment.stability <= 1 for segment in explorer.segments())
    assert min(segment.rows for segment in explorer.recut(explorer.max_segments).segments()) > 0

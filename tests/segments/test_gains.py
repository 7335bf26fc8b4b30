import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.special import expit, ndtr
from sklearn.metrics import roc_auc_score

from mixatlas import analyze, evaluate
from mixatlas._core.ranking import gains_curve, roc_area
from mixatlas.analysis.gains import gains_of
from mixatlas.data.target import Target
from mixatlas.figures import calibration_figure, gains_figure


def test_the_roc_area_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    cases, weights, subjects = rng.random(300) < 0.2, rng.gamma(2, size=300), np.arange(300)
    scores = (cases + rng.normal(size=300)).round()
    area = roc_area(scores, cases, weights, subjects)
    assert area.value == pytest.approx(roc_auc_score(cases, scores, sample_weight=weights))
    copied = roc_area(*(np.tile(each, 5) for each in (scores, cases, weights, subjects)))
    assert (copied.low, copied.high) == pytest.approx((area.low, area.high))
    assert roc_area(scores, cases & False, weights, subjects) is None


@pytest.mark.parametrize("gap", [0, 1.5])
def test_the_roc_areas_interval_holds_the_truth_19_times_in_20(gap):
    rng, cases, truth = np.random.default_rng(0), np.arange(400) < 30, ndtr(gap / 2**0.5)
    areas = [
        roc_area(gap * cases + rng.normal(size=400), cases, np.ones(400), np.arange(400))
        for _ in range(400)
    ]
    assert 0.92 < np.mean([area.low < truth < area.high for area in areas]) < 0.99
    assert np.mean([area.beats_chance for area in areas]) == pytest.approx(min(gap, 1), abs=0.01)


def test_gains_take_equal_scores_evenly():
    scores, cases = np.array([9, 5, 5, 1]), np.array([1, 1, 0, 0])
    assert gains_curve(scores, cases, np.ones(4), np.arange(5) / 4).tolist() == [0, 0.5, 0.75, 1, 1]


def test_gains_and_bands_of_a_number_are_recounted():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"score": rng.gamma(3, size=1000)})
    rows["spend"] = rng.gamma(4, rows.score / 4)
    (gains,) = gains_of(rows[["score"]].to_numpy(), Target.learn(rows.spend, "numeric"), True)
    top = rows.nlargest(200, "score").spend.sum() / rows.spend.sum()
    assert gains.reached[gains.depths.index(0.2)] == pytest.approx(top, abs=1e-5)
    bands = rows.groupby(pd.qcut(rows.score, 10)).mean()
    assert [band.predicted for band in gains.bands] == pytest.approx(bands.score.tolist())
    assert [band.actual for band in gains.bands] == pytest.approx(bands.spend.tolist())
    for figure in (gains_figure(gains), calibration_figure(gains)):
        go.Figure(figure.to_dict())  # Validates.


@pytest.mark.parametrize("signal", [0, 2])
def test_scores_are_judged_on_rows_that_their_model_never_saw(signal):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2500, 3)), columns=[*"xyz"])
    chance = expit(signal * frame.x - 2)
    frame["left"] = np.where(rng.random(2500) < chance, "yes", "no")
    analysis = analyze(frame, target="left", columns=[*"xyz"], shape=(5, 5))
    gains, held = evaluate(analysis, frame).gains_for("yes"), analysis.unbiased
    assert gains.rows == held.sum()
    assert gains.area.low < roc_auc_score(frame.left[held], chance[held]) < gains.area.high
    assert gains.area.beats_chance == ("may be chance" not in gains.sentence) == (signal > 0)
    assert np.mean([band.low < band.predicted < band.high for band in gains.bands]) >= 0.8

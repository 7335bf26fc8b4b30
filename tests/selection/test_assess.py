import numpy as np
import pandas as pd
import pytest

from mixatlas import ConsensusSelector, MixatlasError


def quick(**options):
    return ConsensusSelector(experts=["distance"], **options)


def test_a_real_signal_is_found_and_is_steady(planted):
    assessment = ConsensusSelector().assess(planted(n_rows=500, n_noise=30), "y")
    interval = assessment.balanced_accuracy_interval
    assert assessment.found_signal
    assert 0.75 < interval.low < assessment.balanced_accuracy < interval.high < 0.95
    assert assessment.all_columns.accuracy < assessment.accuracy
    assert {c.name for c in assessment.frequencies if c.share == 1} == {"strong", "weak", "kind"}
    assert assessment.stability > 0.8
    assert f"{assessment.balanced_accuracy:.0%}" in assessment.verdict


def test_shuffled_labels_give_chance_though_the_selection_looks_good():
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    selector = quick().fit(X, y)
    assessment = selector.assess(X, y)
    assert selector.report_.curve[-1].accuracy > 0.8
    assert assessment.accuracy_interval.low < 0.5 < assessment.accuracy_interval.high
    assert not assessment.found_signal
    assert assessment.verdict.startswith("Nothing was found")


def test_groups_stop_a_patient_from_predicting_themselves():
    rng = np.random.default_rng(0)
    patient = np.arange(320) // 8
    frame = pd.DataFrame(rng.normal(rng.normal(size=(40, 6))[patient], 0.05))
    y = patient % 2
    assert quick().assess(frame, y).accuracy > 0.9
    assert not quick(groups="patient").assess(frame.assign(patient=patient), y).found_signal


def test_two_groups_are_enough(planted):
    frame = planted().assign(site=np.arange(400) % 2)
    assessment = quick(groups="site").assess(frame, "y")
    assert (assessment.n_folds, assessment.found_signal) == (2, True)


def test_a_rare_class_is_judged_by_balanced_accuracy(planted):
    assessment = quick().assess(planted(n_rows=20_000, n_noise=2, share=0.01), "y")
    assert assessment.majority.accuracy == pytest.approx(0.99, abs=0.005)
    assert assessment.majority.balanced_accuracy == 0.5
    assert assessment.accuracy > 0.98
    assert assessment.balanced_accuracy > 0.75


def test_a_leak_flatters_neither_figure(planted):
    assessment = quick().assess(planted().assign(leak=lambda frame: frame["y"]), "y")
    assert max(assessment.accuracy, assessment.all_columns.accuracy) < 0.95


@pytest.mark.parametrize("y", [None, [0] * 19 + [1], [0, 1] * 4 + [None] * 12])
def test_too_little_to_assess(y):
    with pytest.raises(MixatlasError, match="Assessing a selection needs"):
        quick().assess(np.arange(40.0).reshape(20, 2), y)


def test_one_mistyped_label_does_not_hide_a_signal(planted):
    frame = planted(n_rows=500, n_noise=2).astype({"y": str})
    clean = quick().assess(frame, "y")
    frame.loc[0, "y"] = "typo"
    assessment = quick().assess(frame, "y")
    assert assessment.found_signal
    assert assessment.balanced_accuracy == pytest.approx(clean.balanced_accuracy, abs=0.07)
    assert assessment.majority.balanced_accuracy == pytest.approx(10 / 21)

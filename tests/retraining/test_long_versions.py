"""Retraining compares and learns long tables by samples, and then places every row."""

import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, analyze, examples
from mixatlas.retraining import retrain
from mixatlas.tables import Table
from tests.long_tables import stored

COLUMNS = ["plan", "monthly fee", "hours a week", "support tickets", "months subscribed"]


@pytest.fixture(scope="module")
def frame():
    rows = pd.concat([examples.subscribers(seed) for seed in range(2)], ignore_index=True)
    return rows[[*COLUMNS, "left"]].astype({"plan": "category", "left": "category"})


def version(rows):
    return Table.from_frame(rows.reset_index(drop=True))


@pytest.fixture(scope="module")
def current(frame):
    table = version(frame[:8000])
    analysis = analyze(table, target="left", columns=COLUMNS, sample_size=1500, shape=(4, 5))
    return Explorer(analysis, table)


def test_a_few_appended_rows_are_enough_to_judge_by(current, frame, tiny_batches):
    table = version(frame[:8150])
    result = retrain(current, table)
    gate, candidate = result.report.gate, result.candidate
    assert (candidate.analysis.positions >= 8000).sum() < 40, "too few for a test on their own"
    assert 140 <= gate.new_rows <= 150, "a few repeat an earlier row"
    assert gate.test_rows >= 40
    assert gate.verdict == "passed"
    assert not result.report.drift.drifting

    assert candidate.hits.sum() == 8150
    moves = result.report.moves
    assert moves.sample == len(candidate.analysis.units)
    assert sum(each.rows for each in moves.segments) == pytest.approx(8150, abs=10)
    shaped = current.analysis.positions[~current.analysis.unbiased]
    assert not candidate.placed(shaped).held_out.any()

    on_disk = Explorer(current.analysis, stored(current.table), digest=current.digest)
    assert retrain(on_disk, stored(table)).report == result.report


def test_earlier_rows_outside_the_sample_are_not_taken_for_new(current, frame):
    report = retrain(current, version(frame[2000:].sample(frac=1, random_state=0))).report
    assert report.gate.new_rows == pytest.approx(2000, rel=0.15)
    assert report.gate.verdict == "passed"
    assert report.moves.kept > 0.8


def test_drift_in_a_small_part_of_the_table_shows(current, frame):
    changed = frame[:8200].copy()
    changed.loc[8000:, "hours a week"] += 30
    drift = retrain(current, version(changed)).report.drift
    assert [each.name for each in drift.columns if each.shifted] == ["hours a week"]


def test_holds_count_the_whole_table(current, frame):
    gate = retrain(current, version(frame[7000:])).report.gate
    assert gate.holds == ["3,000 rows where there were 8,000: did you mean to append?"]
    blanked = frame.assign(**{"monthly fee": np.where(frame.index % 9, np.nan, 5 + frame.index)})
    assert retrain(current, version(blanked)).report.gate.sentence.startswith("In a sample of 1,")

import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, Table, analyze
from mixatlas.retraining import UnusableTable, retrain
from mixatlas.retraining.holds import table_holds


def test_a_far_smaller_table_is_held_whatever_the_tolerance(current, rows):
    gate = retrain(current, rows[2000:2090], tolerance=1).report.gate
    assert gate.verdict == "held"
    assert gate.sentence == "90 rows where there were 2,000: did you mean to append?"
    with pytest.raises(UnusableTable, match="1 row where there were 2,000"):
        retrain(current, rows[:1])


@pytest.mark.parametrize("reselect", [False, True])
def test_a_file_with_only_some_kinds_of_row_is_held(current, rows, reselect):
    gate = retrain(current, rows[rows["plan"] != "Team"], reselect=reselect).report.gate
    assert gate.verdict == "held"
    assert gate.sentence.startswith("No row has “Team” in “plan”, where ")


@pytest.mark.parametrize(
    ("cell", "appended", "sentence"),
    [
        (np.nan, False, "“hours a week” is empty in all 2,000 rows, and in"),
        (np.nan, True, "“hours a week” is empty in all 300 new rows, and in"),
        (0.0, False, "“hours a week” has the same value in every row."),
    ],
)
def test_a_broken_column_is_held(current, rows, cell, appended, sentence):
    broken = rows[2000:4000].assign(**{"hours a week": cell})
    new = pd.concat([rows[:2000], broken[:300]]) if appended else broken
    gate = retrain(current, new).report.gate
    assert (gate.verdict, gate.holds[0][: len(sentence)]) == ("held", sentence)


def test_a_column_that_a_file_leaves_blank_is_held_and_left_off_the_candidate(current, rows):
    table = Table.from_frame(rows[2000:4000].assign(channel=None))
    report = retrain(current, Table(table.frame, table.kinds | {"channel": "text"})).report
    assert (report.gate.verdict, report.columns_dropped) == ("held", ["channel"])


def test_a_file_with_only_one_class_is_held(current, rows):
    with pytest.raises(UnusableTable, match="No row has “Yes” in “left”"):
        retrain(current, rows[rows["left"] == "No"])


def test_what_sound_tables_do_holds_nothing(rows):
    rng = np.random.default_rng(0)
    frame = rows[:3500].assign(
        month=[f"M{row // 500}" for row in range(3500)], town=rng.zipf(1.3, 3500).clip(max=300)
    )
    frame = frame.astype({"town": str})
    old = frame[:3000]
    current = Explorer(analyze(old, target="left", columns=["month", "town", "plan"]), old)
    unlabelled = frame.assign(left=frame["left"].where(np.arange(3500) < 3000))
    for new in (frame[500:], frame.sample(1600, random_state=0), unlabelled):
        incoming = np.flatnonzero(new.index >= 3000)
        assert table_holds(current, Table.from_frame(new), incoming) == []


def test_a_named_segment_that_empties_holds_the_run_and_an_unnamed_one_does_not():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1200, 2)), columns=["a", "b"])
    frame["a"] += 12 * (np.arange(1200) % 4 == 0)
    old, new = frame[:600], frame[600:].query("a < 6")
    current = Explorer(analyze(old, columns=["a", "b"]), old).recut(2)
    small = min(current.segments(), key=lambda segment: segment.rows).id
    assert retrain(current, new).report.gate.holds == []
    named = current.edited(current.segmentation.rename(small, "Big spenders"))
    gate = retrain(named, new).report.gate
    assert gate.verdict == "held"
    assert gate.sentence == "The segment “Big spenders” would have no rows, where it has 150."


def test_a_column_that_was_sorted_on_its_own_is_held():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1200, 1)) + rng.normal(0, 0.3, (1200, 3)))
    old, new = (half.set_axis([*"abc"], axis="columns") for half in (frame[:600], frame[600:]))
    gate = retrain(Explorer(analyze(old), old), new.assign(a=np.sort(new["a"]))).report.gate
    assert (gate.verdict, gate.sentence[-10:]) == ("held", "n its own?")

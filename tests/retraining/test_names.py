import numpy as np
import pandas as pd

from mixatlas import Explorer, analyze
from mixatlas.retraining import retrain


def names(explorer):
    return [segment.name for segment in explorer.segmentation.segments]


def test_a_name_that_quotes_dates_which_no_row_has_gives_way():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=1200, freq="h")})
    frame["load"] = rng.normal(size=1200)
    old, new = frame[:600], frame[600:]
    current = Explorer(analyze(old, columns=["day", "load"]), old).recut(6)
    assert any("2020-01" in name for name in names(current))
    result = retrain(current, new.assign(day=new["day"] + pd.Timedelta(days=30)))
    assert not any("2020-01" in name for name in names(result.candidate))
    left = [move for move in result.report.moves.segments if move.rows_after]
    assert [move.new_name or move.name for move in left] == names(result.candidate)


def test_true_names_outlast_runs_and_notes(current, rows):
    candidate = current
    for n_rows in (2200, 2400):
        candidate = retrain(candidate, rows[:n_rows]).candidate
    assert names(candidate) == names(current)
    assert names(candidate.edited(candidate.segmentation.annotate(2, "Call them"))) == names(
        current
    )


def test_named_segments_survive_a_window_that_moves_on_in_time():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=1600, freq="h")})
    frame = frame.assign(hour=frame["day"].dt.hour, load=rng.normal(size=1600))
    old, new = frame[:800], frame[800:]
    current = Explorer(analyze(old, columns=["day", "hour", "load"]), old).recut(6)
    ids = np.array(current.segmentation.units)[current.analysis.units]
    earliest = int(old["day"].groupby(ids).mean().idxmin())
    result = retrain(current.edited(current.segmentation.rename(earliest, "Ours")), new)
    assert result.report.gate.verdict == "passed"
    assert "Ours" in names(result.candidate)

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


def test_a_window_that_moves_on_keeps_a_named_kind_of_row_but_not_a_named_period():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=1600, freq="h")})
    frame["load"] = rng.normal(size=1600)
    old, new = frame[:800], frame[800:]
    current = Explorer(analyze(old, columns=["day", "load"], guided=False), old)
    units = old.groupby(current.analysis.units).mean()
    is_early = units["day"] < old["day"].quantile(0.4)

    def gate(chosen):
        drawn = current.segmentation.split(units.index[chosen])
        return retrain(current.edited(drawn.rename(drawn.next_id - 1, "Ours")), new).report.gate

    assert gate(units["load"] > 0.7).verdict == "passed"
    assert gate(is_early).sentence.startswith("The segment “Ours” would ")

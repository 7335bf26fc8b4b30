"""Far dates and vast numbers, through every route that shows a map."""

import numpy as np
import pandas as pd
import pytest

from mixatlas import Explorer, Table, analyze, read_table
from mixatlas.reports import report_html


def table():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=240)
    days = np.datetime64("2020-01-01") + 300 * group + rng.integers(200, size=240)
    numbers = {name: 4 * group + rng.normal(size=240) for name in ("mapped", "other", "target")}
    kinds = np.array([*"xyz"])[group + rng.integers(2, size=240)]
    return pd.DataFrame({**numbers, "kind": kinds, "day": days.astype(str)})


def failures(server, frame, target):
    """Map the table, and return each job and each GET that broke."""
    client = server.new_client(server.token)
    client.headers["Connection"] = "close"  # As the server does after a 500.
    dataset = client.upload(frame.to_csv(index=False).encode())
    request = {"dataset_id": dataset, "target": target, "columns": ["mapped", "kind", "day"]}
    analysis = client.finish("/analyses", json=request)
    evaluation = client.ok("GET", f"/analyses/{analysis}")["evaluation_job"]
    errors = [client.wait(evaluation["id"])["error"]] if evaluation else []
    described = client.get(f"{server.url}/openapi.json").json()["paths"]
    paths = [
        path.removeprefix("/api/v1").replace("{analysis_id}", analysis)
        for path, methods in described.items()
        if "get" in methods and "{analysis_id}" in path and path.count("{") == 1
    ]
    paths += [f"/analyses/{analysis}/map/figure?layer=plane&column={name}" for name in frame]
    return [*filter(None, errors), *(path for path in paths if client.get(path).is_server_error)]


@pytest.mark.parametrize("target", ["target", None])
def test_far_dates(embedded_server, target):
    frame = table()
    frame.loc[[3, 7], "day"] = ["2999-12-31", "0202-03-04"]
    assert failures(embedded_server, frame, target) == []


@pytest.mark.parametrize("vast", [1e308, 1e100])
def test_vast_numbers(embedded_server, vast):
    frame = table()
    for start, name in enumerate(["target", "mapped", "other"]):
        frame.loc[10 * start : 10 * start + 5, name] = vast
    frame.loc[40:43, "other"] = -vast
    assert failures(embedded_server, frame, "target") == []


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_vast_numbers_are_read_as_missing_with_a_note(write, tmp_path):
    frame = table()
    frame.loc[:5, "target"] = 1e308
    write(frame, tmp_path / "vast", index=False)
    read = read_table(tmp_path / "vast")
    assert read.frame["target"].isna().tolist() == [True] * 6 + [False] * 234
    assert [note for note in read.notes if "target" in note and "1e+308" in note]


def test_a_table_that_was_stored_with_vast_numbers_is_mapped_without_them():
    stored = Table.from_frame(table())
    stored.frame.loc[:5, ["target", "mapped", "other"]] = 1e308
    analysis = analyze(stored, target="target")
    assert np.isnan(analysis.target.numbers[:6]).all()
    assert "e+30" not in report_html(Explorer(analysis, stored)).partition("<footer")[0]

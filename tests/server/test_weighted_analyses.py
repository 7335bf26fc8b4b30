"""Row weights over REST and on the command line."""

import io

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from mixatlas.examples import subscribers
from mixatlas_server.cli import app

ROWS = subscribers()[:400].assign(survey_weight=lambda rows: np.where(rows.age < 35, 900, 150))


def test_a_survey_weight_is_offered_and_then_sets_the_shares(embedded_server):
    user = embedded_server.new_user()
    dataset = user.upload(ROWS.assign(weight=ROWS.age + 40).to_csv(index=False).encode())
    assert user.ok("GET", f"/datasets/{dataset}/weights") == {"offered": ["survey_weight"]}
    request = {"dataset_id": dataset, "columns": ["plan", "age"], "row_weights": "survey_weight"}
    refusal = user.post("/analyses", json=request | {"row_weights": "region"})
    assert (refusal.status_code, "must be numbers" in refusal.text) == (422, True)

    path = f"/analyses/{user.finish('/analyses', json=request)}"
    rows = pd.read_csv(io.BytesIO(user.get(f"{path}/rows.csv").content))
    shares = rows.groupby("segment").survey_weight.sum() / rows.survey_weight.sum()
    segments = user.ok("GET", f"{path}/segments")["segments"]
    assert {each["id"]: each["share"] for each in segments} == pytest.approx(shares.to_dict())
    assert any("weighted by 'survey_weight'" in note for note in user.ok("GET", path)["notes"])


def test_the_command_weights_its_table(tmp_path):
    ROWS.to_csv(file := tmp_path / "poll.csv", index=False)
    flags = "--out", str(tmp_path), "--row-weights", "survey_weight", "--columns", "plan"
    result = CliRunner().invoke(app, ["analyze", str(file), *flags])
    assert result.exit_code == 0, result.output
    ages = pd.read_csv(tmp_path / "crosstab.csv").query("column == 'age'")
    known = ROWS.dropna(subset="age")
    assert ages.overall.iloc[0] == pytest.approx(np.average(known.age, weights=known.survey_weight))

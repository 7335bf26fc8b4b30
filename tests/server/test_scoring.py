import csv
import io

import pandas as pd
import pytest
from typer.testing import CliRunner

from mixatlas.examples import subscribers
from mixatlas_server.cli import app
from tests.live.processes import wait_until

ROWS = subscribers()[:400]


def as_published(rows):
    return rows.to_csv(index=False, sep=";", decimal=",").encode()


@pytest.fixture(scope="module")
def scorer(server):
    """A user whose ``path`` leads to an analysis."""
    user = server.new_user()
    request = {"target": "left", "columns": ["plan", "monthly fee", "age"]}
    request["dataset_id"] = user.upload(as_published(ROWS))
    user.analysis = user.finish("/analyses", json=request)
    user.path = f"/analyses/{user.analysis}"
    return user


def send(scorer, content, path=None, **options):
    params = {"filename": "new.csv", **options}
    accepted = scorer.ok("POST", f"{path or scorer.path}/scorings", content=content, params=params)
    scorer.wait(accepted["job_id"])
    return f"/scorings/{accepted['id']}"


def table(scorer, path):
    return pd.read_csv(io.BytesIO(scorer.get(f"{path}/rows.csv").content))


def test_a_file_of_training_rows_scores_as_in_the_export(scorer, tmp_path):
    path = send(scorer, as_published(ROWS))
    scored, exported = table(scorer, path), table(scorer, scorer.path)
    ours = ["unit", "segment", "segment_name", "anomaly"]
    pd.testing.assert_frame_equal(scored[ours], exported[ours])
    assert {"share_No", "share_Yes", "unseen", "absent"} <= set(scored)
    counts = {each["id"]: each["rows"] for each in scorer.ok("GET", path)["summary"]["segments"]}
    assert counts == exported["segment"].value_counts().to_dict()

    model, file = tmp_path / "model.mixatlas", tmp_path / "new.csv"
    model.write_bytes(scorer.get(f"{scorer.path}/model").content)
    file.write_bytes(as_published(ROWS))
    printed = CliRunner().invoke(app, ["score", str(model), str(file)])
    assert printed.stdout_bytes == scorer.get(f"{path}/rows.csv").content
    refused = CliRunner().invoke(app, ["score", str(model), str(file), "--out", str(file)])
    assert (refused.exit_code, file.read_bytes()) == (1, as_published(ROWS))

    scorer.ok("DELETE", path)
    assert scorer.get(path).status_code == 404


def test_a_schedule_scores_another_format_and_reports_unseen_values(scorer):
    schedule = scorer.ok("POST", "/schedules", json={"analysis_id": scorer.analysis})["id"]
    rows = ROWS[["age", "monthly fee", "plan"]][:3].assign(unit="kg")
    rows.loc[2, "plan"] = "=Student"
    path = send(scorer, rows.to_parquet(), f"/schedules/{schedule}", filename="new.parquet")
    scored = table(scorer, path)
    assert scored["mixatlas_unit"][:2].tolist() == table(scorer, scorer.path)["unit"][:2].tolist()
    assert scored.loc[2, ["plan", "unseen"]].tolist() == ["'=Student", "plan: =Student"]
    assert scorer.ok("GET", path)["summary"]["unseen"] == 1


def test_each_row_comes_back_as_it_was_written(scorer):
    lines = ["plan;monthly fee;age;note", *(f"TEAM;{n},50;0{n};x" for n in range(20, 30))]
    lines += [";;;", "Free;n/a;-999;-5 €", "Total;;245;", "Source: the shop"]
    path = send(scorer, "\n".join(lines).encode())
    rows = csv.reader(io.StringIO(scorer.get(f"{path}/rows.csv").text))
    assert [";".join(row[:4]) for row in rows] == [*lines[:-1], "Source: the shop;;;"]
    assert "Scored 2 rows that may be notes" in scorer.ok("GET", path)["summary"]["notes"][0]
    deed = scorer.ok("GET", "/activity")["items"][0]["action"]
    assert deed == "scored the 14 rows of “new.csv” with “Map by left”"


def test_reading_options_are_passed_on(scorer):
    path = send(scorer, b"plan|monthly fee|age\nTeam|55|40\nFree|0|20\n", skip_footer=1)
    assert table(scorer, path)["plan"].tolist() == ["Team"]


@pytest.mark.parametrize(
    "content",
    [b"plan;age\nTeam;40\n", b"plan;monthly fee;age\nTeam;high;40\nFree;low;20\n"],
    ids=["absent", "words"],
)
def test_an_unusable_column_is_named(scorer, content):
    response = scorer.get(f"{send(scorer, content)}/rows.csv")
    assert response.status_code == 409
    assert "'monthly fee'" in response.json()["detail"]
    deeds = wait_until(
        lambda: "failed" in (deed := scorer.ok("GET", "/activity")["items"][0]["action"]) and deed
    )
    assert deeds.startswith("ran “Score new.csv”, which failed: ")

"""What each release stored opens whole."""

import io
import json
import lzma
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import psycopg
import pytest

from mixatlas import Model, read_table
from tests.live import Server

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def test_its_model_file_scores_as_it_did(release):
    model, rows = Model.load(release / "model.mixatlas"), pd.read_csv(release / "rows.csv")
    scores = model.score(read_table(release / "rows.csv", like=model.reading))
    for column in ("unit", "segment", "segment_name"):
        assert scores[column].tolist() == rows[column].tolist()
    assert scores["anomaly"].tolist() == pytest.approx(rows["anomaly"].tolist(), abs=0.011)
    assert set(scores["tree_class"]) == {"Yes", "No"}


@pytest.fixture(params=["sqlite", "postgres"])
def urls(request, release, tmp_path):
    """The settings of a server whose database is as the release left it."""
    file = tmp_path / "data/mixatlas.db"
    file.parent.mkdir()
    file.write_bytes(lzma.decompress((release / "mixatlas.db.xz").read_bytes()))
    if request.param == "sqlite":
        return {}
    url = request.getfixturevalue("postgres").new_database()
    copy_to_postgres(file, url)
    return {"database_url": url, "broker_url": request.getfixturevalue("redis").new_database()}


def copy_to_postgres(file, url):
    with closing(sqlite3.connect(file)) as source, psycopg.connect(url) as target:
        (revision,) = source.execute("SELECT * FROM alembic_version").fetchone()
        upgrade = [sys.executable, "-m", "alembic", "upgrade", revision]
        environment = os.environ | {"MIXATLAS_DATABASE_URL": url}
        subprocess.run(upgrade, env=environment, cwd=Path(__file__).parents[2], check=True)
        target.execute("SET session_replication_role = replica")  # So the order does not matter.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        for (table,) in source.execute(tables).fetchall():
            with target.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in source.execute(f"SELECT * FROM {table}"):
                    copy.write_row(row)


def test_its_database_serves_what_it_did(release, urls, tmp_path):
    before = json.loads((release / "analysis.json").read_text())
    path, dataset = f"/analyses/{before['id']}", f"/datasets/{before['dataset_id']}"
    with Server(tmp_path, workers=0, **urls) as server:
        client = server.client
        after = client.ok("GET", path)
        for field in ("columns", "quality", "request"):
            assert after[field] == before[field]
        assert after["evaluation"]["assessment"]["verdict"]
        rows = pd.read_csv(io.BytesIO(client.get(f"{path}/rows.csv").content))
        pd.testing.assert_frame_equal(rows, pd.read_csv(release / "rows.csv"))
        assert "Loyal" in client.get(f"{path}/report.html").text
        assert client.ok("GET", f"{path}/tree")["revision"] == 1
        (scoring,) = client.ok("GET", "/scorings")["items"]
        assert client.get(f"/scorings/{scoring['id']}/rows.csv").text.count("\n") == 201
        assert client.ok("GET", dataset)["current"]["n_rows"] == 400
        assert client.ok("GET", f"{dataset}/columns")["total"] == 10

        (schedule,) = client.ok("GET", "/schedules")["items"]
        (run,) = client.ok("GET", "/runs", params={"schedule_id": schedule["id"]})["items"]
        assert client.ok("GET", f"/runs/{run['id']}")["report"]["gate"]

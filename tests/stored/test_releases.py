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
from mixatlas_server import secret_key
from tests.live import Server
from tests.server.versions.desk import Dataset, ids
from tests.stored.make import SECRET_KEY

RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
HISTORIES = Path(__file__).parent / "histories/0.2.0"
"""Datasets with appends, corrections, answers, retries and failures, and each version's rows."""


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
        exported = pd.read_csv(release / "rows.csv")
        pd.testing.assert_frame_equal(rows[exported.columns], exported)
        assert "Loyal" in client.get(f"{path}/report.html").text
        assert client.ok("GET", f"{path}/tree")["revision"] == 1
        (scoring,) = client.ok("GET", "/scorings")["items"]
        assert client.get(f"/scorings/{scoring['id']}/rows.csv").text.count("\n") == 201
        assert client.ok("GET", dataset)["current"]["n_rows"] == 400
        assert client.ok("GET", f"{dataset}/columns")["total"] == 10

        (schedule,) = client.ok("GET", "/schedules")["items"]
        (run,) = client.ok("GET", "/runs", params={"schedule_id": schedule["id"]})["items"]
        run = client.ok("GET", f"/runs/{run['id']}")
        assert run["report"]["gate"]
        if release.name not in ("0.1.0", "0.2.0"):
            assert (schedule["destination"]["table"], run["movement"]["came"]) == ("segments", 200)
            origins = {
                each["name"]: each["origin"] for each in client.ok("GET", "/datasets")["items"]
            }
            assert origins["fetched"]["query"] == "SELECT * FROM segments"
            assert origins["prepared"]["steps"][0]["kind"] == "roll_up"


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda folder: folder.name)
def test_its_connection_opens_with_its_key(release, tmp_path, monkeypatch):
    file = tmp_path / "stored.db"
    file.write_bytes(lzma.decompress((release / "mixatlas.db.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        (sealed,) = database.execute("SELECT sealed_url FROM connections").fetchone()
    monkeypatch.setattr(secret_key, "_key", lambda: SECRET_KEY)
    assert secret_key.unseal(sealed).startswith("postgresql://")


@pytest.mark.parametrize("release", [HISTORIES], ids=["histories"])
def test_every_version_keeps_its_rows_and_can_be_built_on(release, urls, tmp_path):
    stored = json.loads((release / "versions.json").read_text())
    with Server(tmp_path, **urls) as server:
        client = server.client
        datasets = {name: Dataset(client, each["id"]) for name, each in stored.items()}

        def assert_unchanged():
            for name, dataset in datasets.items():
                for number, rows in stored[name]["versions"].items():
                    query = {"version": number, "limit": 100}
                    seen = client.get(f"{dataset.path}/preview", params=query).json().get("rows")
                    assert rows == (seen and [",".join(c or "" for c in row) for row in seen])

        assert_unchanged()
        (analysis,) = client.ok("GET", "/analyses")["items"]
        rows = pd.read_csv(io.BytesIO(client.get(f"/analyses/{analysis['id']}/rows.csv").content))
        before = pd.read_csv(release / "rows.csv")
        pd.testing.assert_frame_equal(rows[before.columns], before)

        # Two appends and two corrections went through. One file failed, and one asked.
        corrected = datasets["corrected.csv"]
        assert corrected.waiting() == ["junk.csv", "apr.csv"]
        assert [part["n_rows"] for part in corrected.get("/parts")["items"]] == [40, 20, 10]
        corrected.remove(1)
        assert corrected.column() == ids("a", 40) + ids("c")
        corrected.reread({"day_first": True}, version=8)
        corrected.reread({"kinds": {"id": "text"}})
        assert corrected.column() == ids("a", 40) + ids("c") + ids("d")
        assert (corrected.kinds()["size"], corrected.column(2).count(None)) == ("categorical", 3)

        # Each of the others keeps its rows, right or wrong, when its files are read again.
        for name in ("replaced.csv", "answered.csv", "retried.csv", "footed.csv"):
            dataset = datasets[name]
            rows, kinds = dataset.column(), dataset.kinds()
            assert dataset.reread({"markers": {"amount": ["0.5"]}})["state"] == "succeeded"
            assert (dataset.column(), dataset.kinds(), dataset.waiting()) == (rows, kinds, [])
            assert dataset.column(2).count(None) >= 2
        assert_unchanged()

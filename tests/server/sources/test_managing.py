"""Connections: who may use them, and that their secrets stay secret."""

import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest

from mixatlas.errors import MixatlasError
from mixatlas_server.secret_key import keep_a_key, seal, unseal
from mixatlas_server.settings import settings
from tests.live import closed_port
from tests.server.sources.conftest import Shop

ROWS = "SELECT n, n % 3 AS m FROM generate_series(1, 9) n"


def test_a_connection_serves_the_projects_that_were_granted_it(server, postgres):
    admin, analyst = server.client, server.new_user()
    shop = Shop(admin, postgres.new_database())
    source = {"connection_id": shop.id, "query": ROWS}
    assert analyst.post("/connections", json={"name": "x", "url": shop.url}).status_code == 403
    assert analyst.post("/datasets/from-source", json=source).status_code == 404
    assert analyst.post(f"{shop.path}/test").status_code == 404
    assert analyst.ok("GET", "/connections")["items"] == []
    elsewhere = {"project_id": admin.ok("POST", "/projects", json={"name": "Other"})["id"]}
    assert admin.post("/datasets/from-source", json=source, params=elsewhere).status_code == 404

    projects = admin.ok("GET", f"{shop.path}/grants?limit=1000")["items"]
    assert sum(project["granted"] for project in projects) == 1
    (home,) = (each for each in projects if each["home_of"] == analyst.user["email"])
    grant = f"{shop.path}/grants/{home['project_id']}"
    admin.ok("PUT", grant)
    assert "PostgreSQL" in analyst.ok("POST", f"{shop.path}/test")["message"]
    dataset = analyst.finish("/datasets/from-source", json=source)
    wrong_kind = {"connection_id": shop.id, "path": "a.csv"}
    assert analyst.post("/datasets/from-source", json=wrong_kind).status_code == 409
    in_use = admin.delete(shop.path)
    assert (in_use.status_code, "used by 1 dataset," in in_use.text) == (409, True)

    admin.ok("DELETE", grant)
    refresh = analyst.ok("POST", f"/datasets/{dataset}/refresh")
    assert "no such connection" in analyst.wait(refresh["job_id"])["error"]
    assert analyst.ok("GET", f"/datasets/{dataset}")["current"]["n_rows"] == 9
    analyst.ok("DELETE", f"/datasets/{dataset}")
    admin.ok("DELETE", shop.path)
    assert admin.get(shop.path).status_code == 404


def test_no_connection_names_the_servers_own_database(team_server, postgres):
    client, own = team_server.client, team_server.env["MIXATLAS_DATABASE_URL"]
    spellings = [
        own,
        own.replace("postgresql://mixatlas@127.0.0.1", "postgres://mixatlas:x@localhost"),
        own.replace("test_", "%74est_") + "?options=-csearch_path%3Dnowhere",
    ]
    shop = Shop(client, postgres.new_database())
    for url in spellings:
        for answer in (
            client.post("/connections", json={"name": "Own", "url": url}),
            client.patch(shop.path, json={"url": url, "revision": 1}),
        ):
            assert (answer.status_code, "own tables" in answer.text) == (422, True)

    # A name may come to mean that database after the connection was saved.
    shop.sql(*(f"CREATE TABLE {n} ()" for n in ("blob_chunks", "dataset_versions", "heartbeats")))
    assert "own tables" in shop.refusal(ROWS)
    assert "own tables" in client.get(f"{shop.path}/tables").text


def test_no_secret_is_shown_logged_or_stored(server, postgres, mariadb, minio):
    admin, answers = server.new_user(is_admin=True), []
    admin.event_hooks["response"] = [lambda response: answers.append(response.read().decode())]
    down, mysql = f"127.0.0.1:{closed_port()}", mariadb.new_database()
    for url, cause in {
        f"postgresql://u:hunter2@{down}/shop": "refused",
        f"mysql://u@{down}/shop?password=hunter2": "refused",
        mysql.replace("hunter2", "hunter2x"): "Access denied",
        minio.new_bucket().replace("hunter2", "hunter2x"): "ACCESS_DENIED",
    }.items():
        shop = Shop(admin, url)
        assert admin.post(f"{shop.path}/test").status_code == 422
        selection = {"path": "a.csv"} if url.startswith("s3") else {"query": "SELECT 1"}
        assert admin.post(f"{shop.path}/preview", json=selection).status_code == 422
        assert cause in shop.refusal(**selection)
    for body in ({"url": mysql}, {"name": "x", "url": [mysql]}, {"name": "x", "url": mysql * 200}):
        assert admin.post("/connections", json=body).status_code == 422

    shop = Shop(admin, f"mysql://u:hunter2@{down}/shop")
    assert admin.ok("PATCH", shop.path, json={"url": mysql, "revision": 1})["revision"] == 2
    assert admin.patch(shop.path, json={"name": "Stale", "revision": 1}).status_code == 409
    shop.add("SELECT 1 AS a, 2 AS b")
    for path in ("/connections", "/jobs", "/activity", "/datasets"):
        admin.ok("GET", path)
    if server.embedded:
        with closing(sqlite3.connect(server.folder / "data/mixatlas.db")) as database:
            dump = str(database.execute("SELECT * FROM connections").fetchall()).encode()
        dump += b"".join(file.read_bytes() for file in server.folder.glob("data/*.db*"))
        key = (server.folder / "data/secret.key").read_text().strip()
    else:
        command = [postgres.programs / "pg_dump", "-T", "blob_chunks"]
        dump = subprocess.check_output([*command, server.env["MIXATLAS_DATABASE_URL"]])
        key = server.env["MIXATLAS_SECRET_KEY"]
    assert shop.client.ok("GET", shop.path)["address"].encode() in dump
    everything = dump + server.log.read_bytes() + "".join(answers).encode()
    assert b"hunter2" not in everything
    assert key.encode() not in everything


def test_the_key_has_no_default_and_a_changed_one_is_named(monkeypatch, tmp_path):
    def use(key):
        monkeypatch.setenv("MIXATLAS_SECRET_KEY", key)
        settings.cache_clear()

    monkeypatch.setenv("MIXATLAS_DATA_DIR", str(tmp_path))
    try:
        use("")
        with pytest.raises(MixatlasError, match="MIXATLAS_SECRET_KEY, which is not set"):
            seal("hunter2")
        keep_a_key()
        sealed = seal("hunter2")
        keep_a_key()
        assert unseal(sealed) == "hunter2"
        assert stat.S_IMODE((tmp_path / "secret.key").stat().st_mode) == 0o600
        use((tmp_path / "secret.key").read_text().strip())
        assert unseal(sealed) == "hunter2"
        use("another key, long enough")
        with pytest.raises(MixatlasError, match="saved under another MIXATLAS_SECRET_KEY"):
            unseal(sealed)
        use("short")
        with pytest.raises(MixatlasError, match="at least 16 characters"):
            settings()
    finally:
        settings.cache_clear()

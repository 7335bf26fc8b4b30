"""The backups that docs/deployment.md describes, taken while the server runs."""

import sqlite3
import subprocess
from contextlib import closing

from tests.live import Server


def restored_from_a_backup(server, folder, request):
    if server.embedded:
        (folder / "data").mkdir()
        with closing(sqlite3.connect(server.folder / "data/mixatlas.db")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "data/mixatlas.db")])
        return Server(folder)
    postgres, redis = map(request.getfixturevalue, ("postgres", "redis"))
    source, empty = server.env["MIXATLAS_DATABASE_URL"], postgres.new_database()
    dump = subprocess.check_output([postgres.programs / "pg_dump", "--format=custom", source])
    restore = [postgres.programs / "pg_restore", "--single-transaction", "--dbname", empty]
    subprocess.run(restore, input=dump, check=True)
    return Server(folder, workers=0, database_url=empty, broker_url=redis.new_database())


def test_a_restored_backup_serves_the_same_results(server, furnished, tmp_path, request):
    analysis, dataset = furnished["analysis_id"], furnished["dataset_id"]
    paths = [
        f"/datasets/{dataset}",
        f"/datasets/{dataset}/columns",
        f"/analyses/{analysis}/selection",
        f"/analyses/{analysis}/rows.csv",
        f"/projects/{furnished['project_id']}/members",
    ]
    before = [server.client.get(path).raise_for_status().content for path in paths]
    with restored_from_a_backup(server, tmp_path, request) as restored:
        client = restored.new_client(server.token)
        assert [client.get(path).content for path in paths] == before
        if restored.embedded:
            with closing(sqlite3.connect(tmp_path / "data/mixatlas.db")) as database:
                assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)

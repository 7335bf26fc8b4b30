"""SQL reads its inputs and nothing else. The files and the server here are the tests' own."""

import socket
import subprocess
import sys
import tempfile

import duckdb
import pandas as pd
import pytest

from mixatlas import MixatlasError, prepare
from mixatlas.preparing.sandbox import locked_database, scratch_folder

ROWS = pd.DataFrame({"x": [1, 2]})

OUTWARD = [
    "FROM '{file}'",
    "FROM read_csv('{file}')",
    "SELECT (SELECT content FROM read_text('{file}')) FROM t",
    "FROM glob('{folder}/*')",
    "FROM query('FROM ''{file}''')",
    "FROM 'http://127.0.0.1:{port}/a.csv'",
    "COPY t TO '{folder}/out.csv'",
    "WITH c AS (COPY t TO '{folder}/out.csv') FROM c",
    "ATTACH '{folder}/out.db'",
    "SET enable_external_access = true",
    "FROM ROWS_OF_THE_CALLER",
]
INWARD = [
    "FROM t; FROM t",
    "DESCRIBE t",
    "FROM duckdb_settings()",
    "FROM information_schema.tables",
    "WITH sqlite_master AS (FROM sqlite_master) FROM sqlite_master",
    "FROM (WITH duckdb_views AS (FROM t) FROM duckdb_views), duckdb_views",
    "SELECT current_setting('temp_directory')",
    "SELECT 'temp_directory'.current_setting()",
    "SELECT json_serialize_plan('FROM duckdb_settings()')",
    "FROM t, range((SELECT count(*) FROM duckdb_tables))",
]


@pytest.fixture
def filled(tmp_path):
    """Point a query at a file and a loopback port, and check later that neither was touched."""
    (file := tmp_path / "private.csv").write_text("word\nswordfish\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield lambda sql: sql.format(file=file, folder=tmp_path, port=server.getsockname()[1])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert list(tmp_path.iterdir()) == [file]


def test_the_check_refuses_all_but_one_select_of_the_inputs(filled):
    for sql in OUTWARD + INWARD:
        with pytest.raises(MixatlasError, match=r"only its inputs \('t'\)|must be one SELECT"):
            prepare({"t": ROWS}, filled(sql))


def test_the_database_is_closed_even_without_the_check(filled):
    ROWS_OF_THE_CALLER = ROWS  # noqa: F841
    with scratch_folder() as folder, locked_database(folder, None) as database:
        database.register("t", ROWS)
        for sql in OUTWARD:
            with pytest.raises(duckdb.Error, match=r"disabled|locked|does not exist|extension"):
                database.execute(filled(sql)).fetchall()


def test_what_reads_nothing_is_allowed():
    counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3)"
    sql = f"{counting} FROM n, t, range(2), unnest([1, 2]), (VALUES (1))"
    assert prepare({"t": ROWS}, sql).n_rows == 24


def test_files_go_even_if_their_process_was_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ended = subprocess.Popen([sys.executable, "-S", "-c", ""])
    ended.wait()
    (tmp_path / f"mixatlas-prepare-{ended.pid}-left").mkdir()
    with scratch_folder() as in_use:
        prepare({"t": ROWS}, "FROM t")
        assert list(tmp_path.iterdir()) == [in_use]
    assert not list(tmp_path.iterdir())

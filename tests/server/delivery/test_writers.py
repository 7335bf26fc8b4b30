"""The writers, against real servers."""

import io
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime
from uuid import UUID, uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mixatlas.errors import MixatlasError
from mixatlas_server.destinations import loading
from mixatlas_server.destinations.consignment import Owner
from mixatlas_server.remote import open_url
from mixatlas_server.schedules.destination import Outlet
from tests.live import run_sql

OWNER = Owner(UUID(int=1), UUID(int=2))
TEXTS = [
    "007",
    "",
    None,
    "it's \\' \"x\", %s %(y)s\r\n\\.\n); DROP TABLE t; --",
    "Zürich 🙂",
    "NULL",
]


def numbered(start, stop):
    return pa.table({"id": range(start, stop), "name": [f"n{n}" for n in range(start, stop)]})


def write(url, place, table, owner=OWNER, confirm=lambda: None, batches=None):
    batches = batches or table.to_batches(1000)
    Outlet(open_url(url), place, owner).write(table.schema, batches, confirm, 60)


def refuse():
    raise MixatlasError("The lease is lost.")


@pytest.fixture(params=["postgres", "mariadb"])
def url(request):
    return request.getfixturevalue(request.param).new_database()


def ids(url, table="t"):
    return [id for (id,) in run_sql(url, f"SELECT id FROM {table} ORDER BY id")]


@pytest.mark.parametrize("generic", [False, True], ids=["fast", "as any dialect"])
def test_names_and_values_arrive_as_they_are(url, generic, monkeypatch):
    if generic:
        monkeypatch.setattr(loading, "_SENDERS", {})
    moment = datetime(2027, 3, 4, 5, 6, 7, 890, UTC)
    columns = {
        "id": range(6),
        'a "b" `c` %s :d': TEXTS,
        "share_Yes": [0.1, -1e-300, float("nan"), float("inf"), None, 1 / 3],
        "share_yes": [2**62, None, -1, 0, 1, 2],
        "long " * 20 + "one": [True, False, None] * 2,
        "long " * 20 + "two 🙂": [date(2027, 1, 2), None] * 3,
        "select": pa.array([moment] * 6, pa.timestamp("ns", "Asia/Tokyo")),
        "nul": ["a\0b"] * 6,
    }
    name = 'we%ird "na`me; --'
    for _ in range(2):
        write(url, name, pa.table(columns))
    quote = "`" if url.startswith("mysql") else '"'
    quoted = quote + name.replace(quote, 2 * quote) + quote
    _, texts, floats, wholes, flags, days, moments, nuls = zip(
        *run_sql(url, f"SELECT * FROM {quoted} ORDER BY id"), strict=True
    )
    assert list(texts) == TEXTS
    assert floats == (0.1, -1e-300, None, None, None, 1 / 3)
    assert wholes == (2**62, None, -1, 0, 1, 2)
    assert (flags[:3], days[:2]) == ((True, False, None), (date(2027, 1, 2), None))
    assert moments[0].replace(tzinfo=moments[0].tzinfo or UTC) == moment
    assert nuls[0] == "a\ufffdb"


def test_the_table_keeps_its_views_and_indexes_as_columns_come_and_go(url):
    write(url, "t", numbered(0, 50_000))  # In MariaDB, that takes several statements.
    run_sql(url, "CREATE VIEW v AS SELECT id, name FROM t", "CREATE UNIQUE INDEX one ON t (id)")
    assert len(ids(url, "v")) == 50_000
    write(url, "t", pa.table({"share": [0.5], "id": [7]}))
    assert run_sql(url, "SELECT * FROM v") == [(7, None)]
    assert run_sql(url, "SELECT share FROM t") == [(0.5,)]

    for unfit, cause in (([8, 8], "(?i)duplicate"), (["007"], "“id” of “t” is BIGINT")):
        with pytest.raises(MixatlasError, match=cause):
            write(url, "t", pa.table({"id": unfit}))
    with pytest.raises(MixatlasError, match="lease"):
        write(url, "t", numbered(0, 5), confirm=refuse)
    assert ids(url, "v") == [7]


def test_grants_survive_in_a_named_schema(postgres):
    url, role = postgres.new_database(), f"reader_{uuid4().hex}"
    run_sql(url, "CREATE SCHEMA marts", f"CREATE ROLE {role}")
    write(url, "marts.t", numbered(0, 3))
    run_sql(url, f"GRANT USAGE ON SCHEMA marts TO {role}", f"GRANT SELECT ON marts.t TO {role}")
    write(url, "marts.t", numbered(3, 5))
    assert run_sql(url, f"SET ROLE {role}", "SELECT id FROM marts.t") == [(3,), (4,)]


def test_only_the_schedules_own_table_is_touched(url):
    write(url, "t", numbered(0, 2))
    run_sql(url, "CREATE TABLE theirs AS SELECT * FROM t", "CREATE VIEW v AS SELECT * FROM t")
    heir = Owner(OWNER.project_id, uuid4())
    for place, owner, cause in (
        ("theirs", OWNER, "did not make it"),
        ("v", OWNER, "did not make it"),
        ("t", Owner(uuid4(), OWNER.schedule_id), "another project"),
        ("t", replace(heir, rivals=frozenset([OWNER.schedule_id])), "another schedule"),
    ):
        with pytest.raises(MixatlasError, match=cause):
            write(url, place, numbered(5, 6), owner)
        assert ids(url, place) == [0, 1]

    write(url, "t", numbered(5, 6), heir)
    with pytest.raises(MixatlasError, match="another schedule"):
        write(url, "t", numbered(0, 1), replace(OWNER, rivals=frozenset([heir.schedule_id])))
    run_sql(url, "DROP VIEW v", "DROP TABLE t", "ALTER TABLE theirs RENAME TO t")
    with pytest.raises(MixatlasError, match="did not make it"):
        write(url, "t", numbered(5, 6), heir)


@pytest.fixture(params=["postgres", "mariadb", "minio"])
def place(request):
    """A URL, a place in it with the ids 0 to 2, and a function that reads the ids there."""
    server = request.getfixturevalue(request.param)
    if request.param == "minio":
        url, name = server.new_bucket(), "out/t.parquet"
        found = url, name, lambda: pq.read_table(read_object(url, name))["id"].to_pylist()
    else:
        url = server.new_database()
        found = url, "t", lambda: ids(url)
    write(*found[:2], numbered(0, 3))
    return found


def write_half(url, name):
    def batches():
        yield from numbered(10, 5000).to_batches()
        print("halfway", flush=True)
        time.sleep(60)

    write(url, name, numbered(0, 1), batches=batches())


def test_readers_see_the_old_rows_during_a_write_and_after_its_kill(place, pytestconfig):
    url, name, read = place
    code = f"from tests.server.delivery.test_writers import *; write_half({url!r}, {name!r})"
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath) as writer:
        try:
            assert writer.stdout.readline() == b"halfway\n"
            assert read() == [0, 1, 2]
        finally:
            writer.kill()
    assert read() == [0, 1, 2]
    write(url, name, numbered(7, 9))
    assert read() == [7, 8]


def test_a_writer_that_stalls_after_its_last_check_cannot_undo_a_later_one(place):
    url, name, read = place
    stalled, later_ended = threading.Event(), threading.Event()

    def stall():
        stalled.set()
        later_ended.wait(0.5 if name == "t" else 60)  # In a database, the later one waits for us.

    with ThreadPoolExecutor() as pool:
        pool.submit(write, url, name, numbered(10, 12), confirm=stall)
        assert stalled.wait(60)
        write(url, name, numbered(20, 22))
        later_ended.set()
    assert read() == [20, 21]


def read_object(url, path):
    store = open_url(url)
    return io.BytesIO(b"".join(store.chunks(path)))


def test_an_object_is_replaced_whole_and_only_if_it_is_ours(minio):
    url = minio.new_bucket()
    rows = pa.table({"id": [2**62, None, 3], "name": ["007", "=1+1", None]})
    write(url, "a/b.csv", rows, batches=rows.to_batches(2))
    expected = f'"id","name"\n{2**62},"007"\n,"\'=1+1"\n3,\n'
    assert read_object(url, "a/b.csv").read().decode() == expected

    def broken():
        yield from numbered(0, 5).to_batches()
        raise MixatlasError("The rows broke off.")

    minio.put(url, "theirs.csv", b"id\n1\n")
    for path, options, cause in (
        ("a/b.csv", {"batches": broken()}, "broke off"),
        ("a/b.csv", {"confirm": refuse}, "lease"),
        ("a/b.csv", {"owner": Owner(uuid4(), uuid4())}, "another project"),
        ("theirs.csv", {}, "did not make it"),
        ("../b.csv", {}, "cannot have .."),
    ):
        with pytest.raises(MixatlasError, match=cause):
            write(url, path, numbered(0, 5), **options)
    assert read_object(url, "a/b.csv").read().decode() == expected
    assert pd.read_csv(read_object(url, "theirs.csv"))["id"].tolist() == [1]
    left = open_url(url).listing("", recursive=True)
    assert [each.path for each in left if each.size is not None] == ["a/b.csv", "theirs.csv"]

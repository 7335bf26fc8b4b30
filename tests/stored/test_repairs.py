"""What an earlier release stored by mistake opens too."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.live import Server
from tests.stored.test_releases import copy_to_postgres


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_options_that_contradict_each_other_are_repaired(database, tmp_path, request):
    file = tmp_path / "data/mixatlas.db"
    file.parent.mkdir()
    file.write_bytes(lzma.decompress((Path(__file__).parent / "0.2.0/mixatlas.db.xz").read_bytes()))
    with closing(sqlite3.connect(file)) as stored, stored:
        # As "Compare methods" left them, for a map that had a spread factor.
        mistake = "json_set(options, '$.shape', json('[4, 5]'), '$.spread_factor', 0.5)"
        count = stored.execute(f"UPDATE analyses SET options = {mistake}").rowcount
    urls = {}
    if database == "postgres":
        postgres, redis = map(request.getfixturevalue, ("postgres", "redis"))
        urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
        copy_to_postgres(file, urls["database_url"])
    with Server(tmp_path, workers=0, **urls) as server:
        listed = server.client.ok("GET", "/analyses")["items"]
        options = server.client.ok("GET", f"/analyses/{listed[0]['id']}")["options"]
    assert (len(listed), options["shape"], options["spread_factor"]) == (count, [4, 5], None)

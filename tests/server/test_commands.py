import os
import re
import subprocess
import sys
from pathlib import Path

from mixatlas_server.settings import Settings
from tests.live.server import MIXATLAS


def fail(*arguments, **env):
    command = [*MIXATLAS, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *MIXATLAS[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "serve" in done.stdout
    assert not re.findall(r"\| +(numpy|pandas|sqlalchemy|fastapi|celery)$", done.stderr, re.M)


def test_serve_prints_a_link_that_signs_in_the_first_owner(embedded_server):
    secret = re.search(r"/sign-in#(\S+)", embedded_server.log.read_text())[1]
    user = embedded_server.new_client().ok("POST", "/auth/link", json={"token": secret})
    assert user == embedded_server.client.ok("GET", "/me")
    assert (embedded_server.folder / "data").stat().st_mode & 0o077 == 0


def test_a_taken_port_is_explained_before_anything_is_touched(embedded_server, tmp_path):
    error = fail("serve", "--port", embedded_server.port, MIXATLAS_DATA_DIR=str(tmp_path / "data"))
    assert "--port" in error
    assert not (tmp_path / "data").exists()


def test_a_shared_database_is_migrated_only_on_request(postgres):
    assert "mixatlas migrate" in fail("worker", MIXATLAS_DATABASE_URL=postgres.new_database())


def test_a_bad_setting_is_named():
    assert "MIXATLAS_MAX_ROWS" in fail("token", MIXATLAS_MAX_ROWS="many")


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"MIXATLAS_{name.upper()}`" not in page] == []

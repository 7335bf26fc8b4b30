"""Fixtures that the whole suite shares. tests/conftest.py loads them as a plugin."""

from pathlib import Path

import pytest

from tests.live import MariaDB, MinIO, MissingProgram, Postgres, Redis, Server, run_sql
from tests.live.receiver import webhook_receiver


def _running(service):
    try:
        with service() as running:
            yield running
    except MissingProgram as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def postgres():
    yield from _running(Postgres)


@pytest.fixture(scope="session")
def redis():
    yield from _running(Redis)


@pytest.fixture(scope="session")
def mariadb():
    yield from _running(MariaDB)


@pytest.fixture(scope="session")
def minio():
    yield from _running(MinIO)


@pytest.fixture
def shop_url(postgres):
    """A database with the manual's made-up shop."""
    url = postgres.new_database()
    run_sql(url, (Path(__file__).parents[2] / "docs/guides/shop.sql").read_text())
    return url


@pytest.fixture
def webhook():
    with webhook_receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def embedded_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("embedded")) as server:
        yield server


@pytest.fixture(scope="session")
def team_server(tmp_path_factory, postgres, redis):
    urls = {"database_url": postgres.new_database(), "broker_url": redis.new_database()}
    with Server(tmp_path_factory.mktemp("team"), **urls) as server:
        yield server


@pytest.fixture(scope="session", params=["embedded", "team"])
def server(request):
    """Each mode's shared server in turn. Use ``new_user`` for a view without others' data."""
    return request.getfixturevalue(f"{request.param}_server")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path, monkeypatch):
    """A session on a new, migrated database, which this process's settings now name."""
    from mixatlas_server.database.engine import engine, new_session
    from mixatlas_server.database.migrate import upgrade_schema
    from mixatlas_server.jobs import service
    from mixatlas_server.settings import settings

    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else ""
    monkeypatch.setenv("MIXATLAS_DATABASE_URL", url)
    monkeypatch.setenv("MIXATLAS_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(service, "wake", lambda lane: None)  # There is no worker to wake.
    settings.cache_clear()
    engine.cache_clear()
    upgrade_schema()
    with new_session() as session:
        yield session
    engine().dispose()
    settings.cache_clear()
    engine.cache_clear()

"""The ways in which operators connect a database and a broker."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from mixatlas.errors import MixatlasError
from mixatlas_server.accounts import passwords
from mixatlas_server.database.engine import engine
from mixatlas_server.database.migrate import ensure_schema, upgrade_schema
from mixatlas_server.errors import Unavailable
from mixatlas_server.jobs.broker import broker_answers, celery
from mixatlas_server.settings import settings
from tests.live import PgBouncer, Server
from tests.server.furnish import TABLE


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """Set this process's environment, as if it had just started."""

    def forget():
        for cached in (settings, engine, celery, passwords._limiter):
            cached.cache_clear()

    def set_variables(**variables):
        monkeypatch.setattr(os, "environ", os.environ | variables)
        forget()

    set_variables(MIXATLAS_DATA_DIR=str(tmp_path))
    yield set_variables
    forget()


def check_a_password():
    return passwords.verify("wrong", None, email=str(os.urandom(8)), address="here")


@pytest.mark.parametrize(
    "query",
    [
        "ssl_ca_certs={certificate}",
        "ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED",
        "ssl_ca_certs={certificate}&ssl_cert_reqs=required",
        "ssl_cert_reqs=CERT_NONE",
    ],
)
def test_redis_over_tls_serves_jobs_and_sign_in(configure, redis, query):
    query = query.format(certificate=redis.certificate)
    configure(MIXATLAS_BROKER_URL=f"rediss://127.0.0.1:{redis.tls_port}/0?{query}")
    assert broker_answers()
    assert check_a_password() is False


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1:{port}/0",  # Nobody whom the system trusts has signed it.
        "rediss://localhost:{port}/0?ssl_ca_certs={certificate}",  # It names only 127.0.0.1.
    ],
)
def test_a_certificate_that_proves_nothing_is_refused(configure, redis, caplog, url):
    configure(MIXATLAS_BROKER_URL=url.format(port=redis.tls_port, certificate=redis.certificate))
    assert not broker_answers()
    assert "certificate verify failed" in caplog.text
    with pytest.raises(Unavailable):
        check_a_password()


def test_redis_on_a_socket_serves_jobs_and_sign_in(configure, redis):
    number = int(redis.new_database().rpartition("/")[2])
    configure(MIXATLAS_BROKER_URL=f"redis+socket://{redis.socket}?virtual_host={number}")
    assert broker_answers()
    assert check_a_password() is False
    with redis.client(number) as client:
        assert client.keys("LIMITS*")


@pytest.mark.parametrize("url", ["redis+unix:///redis.sock", "rediss://here?ssl_cert_reqs=yes"])
def test_a_broker_url_that_cannot_work_is_refused_at_once(configure, url):
    configure(MIXATLAS_BROKER_URL=url)
    with pytest.raises(MixatlasError, match="MIXATLAS_BROKER_URL"):
        settings()


@pytest.mark.parametrize("stray", ["URL", "READ_URL", "WRITE_URL"])
def test_another_apps_celery_variables_are_ignored(configure, redis, stray):
    configure(MIXATLAS_BROKER_URL=redis.new_database(), **{f"CELERY_BROKER_{stray}": "memory://"})
    used = [celery().connection_for_read(), celery().connection_for_write()]
    assert [connection.port for connection in used] == [redis.port, redis.port]


def test_an_old_sqlite_is_named_at_the_start(configure, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(MixatlasError, match=r"SQLite 3\.35 or later.*3\.34\.1"):
        ensure_schema()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
@pytest.mark.parametrize("start", [ensure_schema, upgrade_schema])
def test_a_database_that_is_not_in_utf8_is_named_at_the_start(configure, postgres, encoding, start):
    configure(MIXATLAS_DATABASE_URL=postgres.new_database(encoding))
    with pytest.raises(MixatlasError, match=f"{encoding}.*UTF8"):
        start()
    engine().dispose()


def test_a_direct_connection_keeps_its_prepared_statements(configure, postgres):
    configure(MIXATLAS_DATABASE_URL=postgres.new_database())
    with engine().connect() as connection:
        count = text("SELECT count(*) FROM pg_prepared_statements")
        assert [connection.scalar(count) for _ in range(10)][-1] > 0
    engine().dispose()


def test_a_team_works_through_pgbouncer_and_tls(postgres, redis, tmp_path):
    number = redis.new_database().rpartition("/")[2]
    broker = f"rediss://127.0.0.1:{redis.tls_port}/{number}?ssl_ca_certs={redis.certificate}"
    with PgBouncer(postgres) as pooler:
        urls = {"database_url": pooler.new_database(), "broker_url": broker}
        # Workers seldom look for jobs unasked here, so the broker's message has to arrive.
        with Server(tmp_path, **urls, housekeeping_seconds=3600, lease_seconds=3600) as server:
            path = f"/datasets/{server.client.upload(TABLE)}/columns"
            with ThreadPoolExecutor(8) as pool:
                answers = pool.map(lambda _: server.client.get(path).status_code, range(80))
            assert set(answers) == {200}
            assert "prepared statement" not in server.log.read_text()

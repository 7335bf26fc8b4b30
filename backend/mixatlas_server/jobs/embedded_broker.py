"""What kombu's SQL transport needs to serve as a broker in a SQLite file."""

import sqlite3
from contextlib import closing
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from celery import Celery
from kombu.transport.sqlalchemy import Channel, Transport
from sqlalchemy import make_url

from mixatlas_server.settings import settings

PREFIX = "sqla+sqlite:"


def _path() -> Path:
    return Path(make_url(settings().broker_url.removeprefix("sqla+")).database or "")


class _WatchfulChannel(Channel):
    """Queries only after a write: kombu's own poll costs about 2 ms, and never stops."""

    _empty_at: object = None

    @cached_property
    def _watcher(self) -> sqlite3.Connection:
        return sqlite3.connect(_path())

    def drain_events(self, timeout: float | None = None, callback: Any = None) -> Any:
        version = self._watcher.execute("PRAGMA data_version").fetchall()
        if version == self._empty_at:
            raise Empty
        try:
            return super().drain_events(timeout, callback)
        except Empty:
            self._empty_at = version
            raise


def poll_cheaply() -> None:
    # As an option, the interval would be passed on to create_engine.
    Transport.Channel, Transport.polling_interval = _WatchfulChannel, 0.02


def make_anew(app: Celery) -> None:
    """Replace the file: kombu never deletes a message, and races to create its tables."""
    _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for suffix in ("", "-wal", "-shm"):
        Path(f"{_path()}{suffix}").unlink(missing_ok=True)
    with closing(sqlite3.connect(_path())) as database:
        database.execute("PRAGMA journal_mode = WAL")
    with app.connection_for_write() as connection:
        app.amqp.queues[app.conf.task_default_queue](connection).declare()

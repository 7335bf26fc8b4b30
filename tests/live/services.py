"""Throwaway Postgres and Redis servers on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psycopg
import redis

from tests.live.processes import MissingProgram, free_port, kill_tree, spawn, wait_until


def find_program(name):
    """Look on PATH, then where Debian keeps Postgres."""
    found = shutil.which(name) or max(
        Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None
    )
    if not found:
        raise MissingProgram(f"{name} is not installed")
    return Path(found)


class _Service:
    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="mixatlas-test-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def kill(self):
        kill_tree(self.process)


class Postgres(_Service):
    def __init__(self):
        self.programs = find_program("initdb").resolve().parent
        super().__init__()
        self._as_user = {"cwd": self.folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._as_user["user"] = "nobody"
        options = ["--no-sync", "--auth=trust", "--username=mixatlas", "-E", "UTF8", "--no-locale"]
        initdb = [self.programs / "initdb", "-D", "data", *options]
        subprocess.run(initdb, check=True, capture_output=True, **self._as_user)

    def start(self):
        # Without fsync, a commit still survives the death of every process, which is all we test.
        options = ["-p", self.port, "-h", "127.0.0.1", "-k", "", "-F", "-N", 200]
        command = [self.programs / "postgres", "-D", "data", *options]
        wait_until(lambda: self._started(command))

    def _started(self, command):
        """It refuses to start while processes from before a kill are still dying."""
        if not hasattr(self, "process") or self.process.poll() is not None:
            self.process = spawn(command, self.folder / "log", **self._as_user)
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)  # Unlike a kill, this frees its shared memory.
        self.process.wait()
        super().__exit__()

    def url(self, database):
        return f"postgresql://mixatlas@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """Return the URL of an empty database."""
        name = f"test_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(_Service):
    def __init__(self):
        self.program = find_program("redis-server")
        super().__init__()
        self._databases = iter(range(1000))

    def start(self):
        options = ["--port", self.port, "--bind", "127.0.0.1", "--save", "", "--databases", 1000]
        self.process = spawn([self.program, *options], self.folder / "log", cwd=self.folder)
        wait_until(self._answers)

    def _answers(self):
        with suppress(redis.RedisError), redis.Redis("127.0.0.1", self.port, retry=None) as client:
            return client.ping()

    def new_database(self):
        """Return the URL of an empty database."""
        return f"redis://127.0.0.1:{self.port}/{next(self._databases)}"

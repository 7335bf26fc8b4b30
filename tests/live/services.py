"""Throwaway Postgres, PgBouncer and Redis servers on loopback."""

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
    """Look on PATH, then where Debian keeps PgBouncer and Postgres."""
    found = (
        shutil.which(name)
        or shutil.which(name, path="/usr/sbin")
        or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    )
    if not found:
        raise MissingProgram(f"{name} is not installed")
    return Path(found)


class Service:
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

    def _unprivileged(self):
        """Return the options of a process that refuses to run as root."""
        if os.geteuid() != 0:
            return {"cwd": self.folder}
        shutil.chown(self.folder, "nobody")
        return {"cwd": self.folder, "user": "nobody"}


class Postgres(Service):
    def __init__(self):
        self.programs = find_program("initdb").resolve().parent
        super().__init__()
        self._as_user = self._unprivileged()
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
        return _connects(self.url("postgres"))

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)  # Unlike a kill, this frees its shared memory.
        self.process.wait()
        super().__exit__()

    def url(self, database):
        return f"postgresql://mixatlas@127.0.0.1:{self.port}/{database}"

    def new_database(self, encoding="UTF8"):
        """Return the URL of an empty database."""
        name = f"test_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        return self.url(name)


class PgBouncer(Service):
    """A pool in transaction mode, in which clients take turns on a few connections."""

    def __init__(self, postgres):
        self.program, self._postgres = find_program("pgbouncer"), postgres
        super().__init__()

    def start(self):
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={self._postgres.port} user=mixatlas",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {self.port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            "default_pool_size = 4",
        ]
        (self.folder / "pgbouncer.ini").write_text("\n".join(lines))
        command = [self.program, "pgbouncer.ini"]
        self.process = spawn(command, self.folder / "log", **self._unprivileged())
        wait_until(lambda: _connects(self._through(self._postgres.url("postgres"))))

    def _through(self, url):
        return url.replace(f":{self._postgres.port}/", f":{self.port}/")

    def new_database(self):
        return self._through(self._postgres.new_database())


def _connects(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True


class Redis(Service):
    """It listens on ``port``, on ``socket``, and with a ``certificate`` on ``tls_port``."""

    def __init__(self):
        self.program, openssl = find_program("redis-server"), find_program("openssl")
        super().__init__()
        self._databases = iter(range(1, 1000))
        self.tls_port, self.socket = free_port(), self.folder / "socket"
        self.certificate = self.folder / "certificate.pem"
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        name = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        command = [openssl, "req", "-x509", *key.split(), *name.split(), "-out", self.certificate]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def start(self):
        options = ["--port", self.port, "--bind", "127.0.0.1", "--save", "", "--databases", 1000]
        options += ["--unixsocket", self.socket, "--tls-port", self.tls_port]
        options += ["--tls-cert-file", self.certificate, "--tls-key-file", "key.pem"]
        options += ["--tls-auth-clients", "no"]
        self.process = spawn([self.program, *options], self.folder / "log", cwd=self.folder)
        wait_until(self._answers)

    def client(self, database=0):
        return redis.Redis("127.0.0.1", self.port, database, retry=None)

    def _answers(self):
        with suppress(redis.RedisError), self.client() as client:
            return client.ping()

    def new_database(self):
        """Return the URL of an empty database."""
        return f"redis://127.0.0.1:{self.port}/{next(self._databases)}"

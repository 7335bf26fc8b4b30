"""Throwaway MariaDB and MinIO servers on loopback, as sources and destinations."""

import os
import socket
import subprocess
from contextlib import closing, suppress
from functools import cache
from urllib.parse import quote
from uuid import uuid4

import httpx
import psycopg
import pymysql
from pyarrow import fs
from sqlalchemy import make_url

from tests.live.processes import spawn, wait_until
from tests.live.services import Service, find_program

PASSWORD = "hunter2/Zürich@%41"
"""It has what needs escaping, and `hunter2`, by which a leak is recognised in any spelling."""


class MariaDB(Service):
    def __init__(self):
        self.program, installer = find_program("mariadbd"), find_program("mariadb-install-db")
        super().__init__()
        self._as_user = self._unprivileged()
        self._options = [
            "--no-defaults",
            f"--datadir={self.folder}/data",
            f"--tmpdir={self.folder}",
        ]
        self._options += ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=2"]
        access = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        command = [installer, *self._options, *access, "--skip-name-resolve"]
        subprocess.run(command, check=True, capture_output=True, **self._as_user)

    def start(self):
        options = [f"--port={self.port}", "--bind-address=127.0.0.1", "--skip-name-resolve"]
        options += [f"--socket={self.folder}/socket", "--character-set-server=utf8mb4"]
        command = [self.program, *self._options, *options]
        self.process = spawn(command, self.folder / "log", **self._as_user)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(pymysql.OperationalError):
            return run_sql(self._root, "SELECT 1")

    @property
    def _root(self):
        return f"mysql://root@127.0.0.1:{self.port}"

    def new_database(self):
        """Return the URL of an empty database, for a user who may do anything in it."""
        name = f"test_{uuid4().hex[:16]}"
        run_sql(
            self._root,
            f"CREATE DATABASE {name}",
            f"CREATE USER {name} IDENTIFIED BY '{PASSWORD}'",
            f"GRANT ALL ON {name}.* TO {name}",
            f"GRANT FILE ON *.* TO {name}",
        )
        return f"mysql://{name}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{name}"


class MinIO(Service):
    KEY, SECRET = "mixatlas-tests", "hunter2/with+signs"

    def __init__(self):
        self.program = find_program("minio")
        super().__init__()
        self.endpoint = f"http://127.0.0.1:{self.port}"

    def start(self):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINIO_ROOT_USER": self.KEY,
            "MINIO_ROOT_PASSWORD": self.SECRET,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
        }
        command = [self.program, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", "data"]
        self.process = spawn(command, self.folder / "log", cwd=self.folder, env=environment)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.endpoint}/minio/health/cluster", trust_env=False).is_success

    def filesystem(self):
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        return fs.S3FileSystem(
            access_key=self.KEY,
            secret_key=self.SECRET,
            region="us-east-1",
            scheme="http",
            endpoint_override=f"127.0.0.1:{self.port}",
            allow_bucket_creation=True,
        )

    def new_bucket(self):
        """Return the URL of an empty bucket."""
        name = f"test-{uuid4().hex}"
        self.filesystem().create_dir(name)
        keys = f"{self.KEY}:{quote(self.SECRET, safe='')}"
        return f"s3://{keys}@{name}?endpoint={self.endpoint}&region=us-east-1"

    def put(self, url, path, content):
        """Write bytes to an object in the bucket that ``url`` names."""
        key = f"{make_url(url).host}/{path}"
        with self.filesystem().open_output_stream(key, compression=None) as file:
            file.write(content)


def run_sql(url, *statements):
    """Commit statements in Postgres or MariaDB, and return the rows of the last."""
    parts = make_url(url)
    if parts.drivername == "mysql":
        where = {"host": parts.host, "port": parts.port, "database": parts.database}
        password = (parts.password or "").encode()
        connection = pymysql.connect(user=parts.username, password=password, **where)
    else:
        connection = psycopg.connect(url)
    with closing(connection), connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        rows = list(cursor.fetchall()) if cursor.description else []
        connection.commit()
    return rows


@cache
def _unanswered():
    reserved = socket.socket()
    reserved.bind(("127.0.0.1", 0))
    return reserved


def closed_port():
    """Return a loopback port that refuses connections, and that no other program can take."""
    return _unanswered().getsockname()[1]

"""Databases on a small disk of their own, which really fills up."""

import random
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from tests.live import Server, wait_until

SMALL = b"a,b\n1,x\n2,y\n3,x\n"


@pytest.fixture
def disk():
    folder = Path(tempfile.mkdtemp(prefix="mixatlas-disk-"))
    mount = ["mount", "-t", "tmpfs", "-o", "size=96m,mode=700", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        folder.rmdir()
        pytest.skip("This user cannot mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)
    folder.rmdir()


@contextmanager
def filled(disk, but=0):
    """Play another program, which takes all the free space but so many bytes."""
    with (disk / "filler").open("wb", buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(2**20))
        filler.truncate(filler.tell() - but)
    yield
    (disk / "filler").unlink()


def noise(mebibytes):
    """A table that is no smaller as Parquet than half its size."""
    rng = random.Random(mebibytes)
    rows = (f"{row % 7},{rng.randbytes(512).hex()}\n" for row in range(1024 * mebibytes))
    return f"a,b\n{''.join(rows)}".encode()


def upload(client, table):
    return client.post("/datasets?filename=t.csv", content=table)


def assert_says_full(response):
    assert response.status_code == 503
    assert "disk is full" in response.json()["detail"]


def read_in_vain(client, table):
    """Upload a file that fits, though the typed table that its job stores does not."""
    job = client.wait(upload(client, table).raise_for_status().json()["job_id"])
    assert ("disk is full" in job["error"], job["attempt"]) == (True, 1)
    return job["id"]


def retry(client, job_id):
    client.ok("POST", f"/jobs/{job_id}/retry")
    assert client.wait(job_id)["state"] == "succeeded"


def test_sqlite_says_that_it_is_full_and_deleting_makes_room(disk, tmp_path):
    with Server(tmp_path, data_dir=disk) as server:
        client = server.client
        kept, doomed = client.upload(SMALL), client.upload(noise(10))
        with filled(disk):
            assert_says_full(client.get("/health"))
            assert_says_full(upload(client, SMALL))
            assert client.get("/health/api").is_success
            assert client.ok("GET", f"/datasets/{kept}/columns")["total"] == 2
            client.ok("DELETE", f"/datasets/{doomed}")
            assert client.get("/health").is_success
            assert client.upload(SMALL)

        wait_until(lambda: (disk / "mixatlas.db-reserve").exists())
        with filled(disk, but=31 * 2**20):
            job_id = read_in_vain(client, noise(20))
        retry(client, job_id)


def test_sqlite_starts_on_a_full_disk(disk, tmp_path):
    with Server(tmp_path, data_dir=disk) as server:
        dataset = server.client.upload(SMALL)
    with filled(disk), Server(tmp_path, data_dir=disk, workers=0) as server:
        server.client.ok("DELETE", f"/datasets/{dataset}")


def test_postgres_says_that_it_is_full(disk, postgres, redis, tmp_path):
    shutil.chown(disk, postgres.folder.owner())
    url, space = postgres.url(disk.name.replace("-", "_").lower()), disk.name.replace("-", "_")
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE {space} LOCATION '{disk}'")
        connection.execute(f"CREATE DATABASE {space} TABLESPACE {space}")
        try:
            with Server(tmp_path, database_url=url, broker_url=redis.new_database()) as server:
                dataset = server.client.upload(SMALL)
                with filled(disk):
                    assert_says_full(server.client.get("/health"))
                    assert_says_full(upload(server.client, noise(1)))
                    assert server.client.get(f"/datasets/{dataset}/columns").is_success
                assert server.client.get("/health").is_success
                with filled(disk, but=10 * 2**20):
                    job_id = read_in_vain(server.client, noise(8))
                retry(server.client, job_id)
        finally:
            connection.execute(f"DROP DATABASE {space} WITH (FORCE)")
            connection.execute(f"DROP TABLESPACE {space}")

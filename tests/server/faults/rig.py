import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from uuid import uuid4

import httpx
import psutil
from sqlalchemy import NullPool, create_engine, text

from tests.live import Server, wait_until

SMALL = b"a,b\n1,x\n2,y\n3,x\n"
_HALF = (b"1," + b"x" * 997 + b"\n") * 2500  # More than two chunks.


class HeldJob:
    """A running job that has stored a blob, and goes on when it is released."""

    def __init__(self, rig, client):
        self.client = client
        self._gate = rig.folder / f"hold-{uuid4().hex}.csv"
        accepted = client.ok("POST", f"/datasets?filename={self._gate.name}", content=SMALL)
        self.id, self.dataset_id = accepted["job_id"], accepted["id"]

    def read(self):
        return self.client.ok("GET", f"/jobs/{self.id}")

    def process(self, attempt=1):
        """Wait until that attempt is held, and return its process."""

        def held():
            job = self.read()
            return job["attempt"] == attempt and job["stage"].startswith("Held") and job

        return psutil.Process(int(wait_until(held)["stage"].split()[-1]))

    def release(self):
        self._gate.touch()


class Rig(Server):
    def __init__(self, folder, **urls):
        settings = {
            "lease_seconds": 2.5,
            "housekeeping_seconds": 0.2,
            "stalled_upload_seconds": 8,
            "max_job_bytes": "600MiB",
            "max_upload_bytes": "6MiB",
        }
        super().__init__(folder, **settings, **urls)
        path = filter(None, [str(Path(__file__).parent / "hooks"), self.env.get("PYTHONPATH")])
        self.env |= {"PYTHONPATH": os.pathsep.join(path), "GATES": str(folder)}
        url = urls.get("database_url", f"sqlite:///{self.folder}/data/mixatlas.db")
        self._engine = create_engine(url, poolclass=NullPool)

    def _scalar(self, query):
        with self._engine.connect() as connection:
            return connection.scalar(text(query))

    def count(self, rows):
        return self._scalar(f"SELECT count(*) FROM {rows}")

    def hold(self, client=None):
        return HeldJob(self, client or self.client)

    def submit(self, filename, client=None):
        """Upload a small table, and return its job once it has ended."""
        client = client or self.client
        accepted = client.ok("POST", "/datasets", params={"filename": filename}, content=SMALL)
        return client.wait(accepted["job_id"])

    @contextmanager
    def half_uploaded(self):
        """Pause an upload for the block. The future gives its response, or None if it broke."""
        resume = Event()

        def body():
            yield b"a,b\n" + _HALF
            resume.wait()
            yield _HALF

        def send():
            try:
                return self.client.post("/datasets?filename=long.csv", content=body())
            except httpx.TransportError:
                return None

        def arriving():  # By id, since a sweep may remove other blobs meanwhile.
            with self._engine.connect() as connection:
                return {
                    *connection.scalars(text("SELECT id FROM blobs WHERE held_until IS NOT NULL"))
                }

        before = arriving()
        with ThreadPoolExecutor() as pool:
            try:
                upload = pool.submit(send)
                wait_until(lambda: arriving() - before)
                yield upload
            finally:
                resume.set()

    def assert_ended_once(self, job_id, dataset_id, n_rows):
        assert self.client.wait(job_id)["state"] == "succeeded"
        version = self.client.ok("GET", f"/datasets/{dataset_id}")["latest"]
        assert version["n_rows"] == n_rows
        assert self.client.ok("GET", f"/datasets/{dataset_id}/columns")["total"] == 2
        assert self.times_published(version["id"]) == 1

    def times_published(self, version_id):
        events = self.client.ok("GET", "/activity?limit=1000")["items"]
        return sum((e["action"], e["subject_id"]) == ("published", version_id) for e in events)

    def wait_until_nothing_is_half_written(self):
        """Wait until the chunks add up to exactly the files that datasets refer to."""
        owned = "SELECT file_id FROM dataset_versions UNION SELECT table_id FROM dataset_parts"
        owned += " UNION SELECT basis_id FROM dataset_versions"
        excess = (
            "SELECT (SELECT coalesce(sum(length(data)), 0) FROM blob_chunks) "
            f"- (SELECT coalesce(sum(size), 0) FROM blobs WHERE id IN ({owned}))"
        )
        wait_until(lambda: self._scalar(excess) == 0, 30)

"""The real routes and job handlers in this process, so that a test decides when each job runs."""

import io

import xlsxwriter
from fastapi.testclient import TestClient

from mixatlas_server.accounts import credentials
from mixatlas_server.accounts.service import create_user
from mixatlas_worker import leases, runner, supervisor
from tests.live.server import Client


def month(tag, n=10, day="2024-01-15", amount=None):
    """A file whose rows are known by their first cell: a0, a1 and so on."""
    lines = (f"{tag}{at},{day},{(amount or {}).get(at, at + 0.5)}\n" for at in range(n))
    return "id,day,amount\n" + "".join(lines)


def ids(tag, n=10):
    return [f"{tag}{at}" for at in range(n)]


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for at, line in enumerate(text.splitlines()):
                sheet.write_row(at, 0, line.split(","))
    return file.getvalue()


def run(lease):
    supervisor._record(lease, runner._run(lease, lambda _message: None))


def work():
    """Run the queued jobs that read files."""
    while lease := leases.claim("quick"):
        run(lease)


class User(TestClient):
    ok = Client.ok

    def __init__(self, app, db, name):
        self.account = create_user(db, f"{name}@example.org", name, is_admin=False)
        _, secret = credentials.issue(db, self.account, "token", None, "Test")
        db.commit()
        headers = {"Authorization": f"Bearer {secret}"}
        super().__init__(app, "http://testserver/api/v1", headers=headers)

    def wait(self, job_id):
        work()
        return self.ok("GET", f"/jobs/{job_id}")


class Dataset:
    """A dataset of a ``User``'s, or of a live server's client.

    Methods that ask for a change return its job, which has ended unless ``wait`` is false.
    """

    def __init__(self, client, dataset_id):
        self.client, self.id, self.path = client, dataset_id, f"/datasets/{dataset_id}"

    @classmethod
    def upload(cls, client, content, wait=True, **params):
        params = {"filename": "jan.csv", **params}
        accepted = client.ok("POST", "/datasets", content=content, params=params)
        dataset = cls(client, accepted["id"])
        dataset.job = dataset.ended(accepted, wait)
        return dataset

    def ended(self, accepted, wait=True):
        job_id = accepted["job_id"]
        return self.client.wait(job_id) if wait else self.client.ok("GET", f"/jobs/{job_id}")

    def get(self, path="", **params):
        return self.client.ok("GET", self.path + path, params=params)

    def send(self, content, filename="feb.csv", mode="append", wait=True, **params):
        params = {"filename": filename, "mode": mode, **params}
        path = f"{self.path}/versions"
        return self.ended(self.client.ok("POST", path, content=content, params=params), wait)

    def reread(self, options, wait=True, **more):
        body = {"options": options, **more}
        return self.ended(self.client.ok("POST", f"{self.path}/readings", json=body), wait)

    def remove(self, position):
        part = self.get("/parts")["items"][position]["id"]
        return self.ended(self.client.ok("DELETE", f"{self.path}/parts/{part}"))

    def cancel(self, job):
        return self.client.ok("POST", f"/jobs/{job['id']}/cancel")

    def retry(self, job):
        return self.ended({"job_id": self.client.ok("POST", f"/jobs/{job['id']}/retry")["id"]})

    def column(self, position=0, **params):
        return [row[position] for row in self.get("/preview", limit=1000, **params)["rows"]]

    def kinds(self, **params):
        return {item["name"]: item["kind"] for item in self.get("/kinds", **params)["items"]}

    def waiting(self):
        return [version["filename"] for version in self.get()["waiting"]]

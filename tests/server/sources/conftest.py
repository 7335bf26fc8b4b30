from uuid import uuid4

import pytest

from tests.live import run_sql


class Shop:
    """A database or a bucket, and a client who has a connection to it."""

    def __init__(self, client, url):
        self.client, self.url = client, url
        made = client.ok("POST", "/connections", json={"name": "Shop", "url": url})
        self.id, self.path = made["id"], f"/connections/{made['id']}"

    def sql(self, *statements):
        return run_sql(self.url, *statements)

    def add(self, query=None, **fields):
        """Make a dataset, and return its id."""
        body = {"connection_id": self.id, "query": query, **fields}
        return self.client.finish("/datasets/from-source", json=body)

    def refusal(self, query=None, **fields):
        """Return why a dataset cannot be fetched."""
        body = {"connection_id": self.id, "query": query, **fields}
        return self._ended(self.client.ok("POST", "/datasets/from-source", json=body))["error"]

    def refresh(self, dataset, **body):
        """Return the job's error, or what its version changed."""
        return self._outcome(self.client.ok("POST", f"/datasets/{dataset}/refresh", json=body))

    def edit(self, dataset, query=None, **fields):
        body = {"connection_id": self.id, "query": query, **fields}
        body["revision"] = self.dataset(dataset)["revision"]
        return self._outcome(self.client.ok("PUT", f"/datasets/{dataset}/source", json=body))

    def dataset(self, dataset):
        return self.client.ok("GET", f"/datasets/{dataset}")

    def columns(self, dataset):
        """Return the cells of each column, as the dataset's screen shows them."""
        shown = self.client.ok("GET", f"/datasets/{dataset}/preview", params={"limit": 1000})
        names = [column["name"] for column in shown["columns"]]
        return dict(zip(names, map(list, zip(*shown["rows"], strict=True)), strict=True))

    def _ended(self, accepted):
        return self.client.wait(accepted["job_id"])

    def _outcome(self, accepted):
        path = f"/datasets/{accepted['id']}/versions/{accepted['version']}"
        return self._ended(accepted)["error"] or " ".join(self.client.ok("GET", path)["changes"])


@pytest.fixture(params=["postgres", "mariadb"])
def database_url(request):
    return request.getfixturevalue(request.param).new_database()


@pytest.fixture
def either_shop(embedded_server, database_url):
    return Shop(embedded_server.client, database_url)


@pytest.fixture
def shop(embedded_server, postgres):
    # The server trusts everyone, so any password will do.
    return Shop(embedded_server.client, postgres.new_database().replace("@", ":hunter2@"))


@pytest.fixture
def bucket(embedded_server, minio):
    return Shop(embedded_server.client, minio.new_bucket().replace("?", f"/{uuid4().hex}?"))

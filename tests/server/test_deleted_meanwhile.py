"""A colleague deletes a dataset just after a request for one of its maps has been admitted."""

import pytest
from fastapi.testclient import TestClient

from mixatlas_server.database.engine import engine
from mixatlas_server.projects import access
from mixatlas_server.settings import settings
from mixatlas_server.web.app import create_app
from tests.server.furnish import TABLE


@pytest.fixture
def second_api(server, monkeypatch):
    """An API in this process, on the server's database, so that a test can interrupt it."""
    for name in ("MIXATLAS_DATA_DIR", "MIXATLAS_DATABASE_URL"):
        monkeypatch.setenv(name, server.env.get(name, ""))
    settings.cache_clear()
    engine.cache_clear()
    yield TestClient(create_app(), headers={"Authorization": f"Bearer {server.token}"})
    engine().dispose()
    settings.cache_clear()
    engine.cache_clear()


@pytest.mark.parametrize("route", ["", "/model", "/rows.csv"])
def test_the_request_finds_nothing(server, second_api, monkeypatch, route):
    dataset = server.client.upload(TABLE)
    request = {"dataset_id": dataset, "columns": ["size", "colour"], "shape": [2, 2]}
    analysis = server.client.finish("/analyses", json=request)
    require = access.require

    def require_then_delete(*arguments):
        row = require(*arguments)
        server.client.delete(f"/datasets/{dataset}")
        return row

    monkeypatch.setattr(access, "require", require_then_delete)
    answer = second_api.get(f"/api/v1/analyses/{analysis}{route}")
    assert (answer.status_code, "deleted" in answer.json()["detail"]) == (404, True)

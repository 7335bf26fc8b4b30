import pytest

from mixatlas_server.web.app import create_app
from tests.server.versions.desk import Dataset, User, month


@pytest.fixture(scope="session")
def app():
    return create_app()


@pytest.fixture
def user(app, db):
    with User(app, db, "ann") as client:
        yield client


@pytest.fixture
def sales(user):
    return Dataset.upload(user, month("a"))

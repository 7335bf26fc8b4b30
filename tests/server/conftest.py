import pytest

from tests.server.furnish import furnish


@pytest.fixture(scope="session")
def furnished(server):
    """The ids of one of everything, in a project of the first owner's. Do not change them."""
    return furnish(server)


@pytest.fixture
def colleague(server):
    """A new user's signed-in browser."""
    with server.passing_user() as user:
        yield user

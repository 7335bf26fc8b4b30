"""Chromium, signed in to a real server. Any error in its console fails the test."""

import pytest

from tests.browser.driver import chromium, open_page
from tests.live import MissingProgram


@pytest.fixture(scope="package")
def browser():
    try:
        with chromium() as running:
            yield running
    except MissingProgram as missing:
        pytest.skip(str(missing))


@pytest.fixture
def user(embedded_server):
    """A client for a new user, whose project is empty."""
    with embedded_server.passing_user() as user:
        yield user


@pytest.fixture
def page(browser, embedded_server, user):
    """A page signed in as ``user``. Paths are relative to the server."""
    with open_page(browser, embedded_server.url, user) as opened:
        yield opened

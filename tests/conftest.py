"""Fixtures and rules for the whole suite."""

import os
import signal
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

from tests import long_tables

pytest_plugins = ["tests.live.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Jobs run at a low priority, and would starve beside another process's tests. Linux shares
    # the processors out by session first, so each process of tests starts one of its own.
    if hasattr(config, "workerinput"):
        os.setsid()


def pytest_collection_modifyitems(items):
    """Start with the slow files of this folder, so that no process is left alone with them."""
    items.sort(key=lambda item: item.path.parent != Path(__file__).parent)


def pytest_keyboard_interrupt():
    """Pass Ctrl-C on to those sessions, which the terminal does not reach."""
    for child in psutil.Process().children():
        if os.getsid(child.pid) == child.pid:
            os.killpg(child.pid, signal.SIGINT)


@pytest.fixture(scope="session")
def data():
    """The folder of public tables, which holds papers/ and as-found/."""
    folder = os.environ.get("MIXATLAS_TEST_DATA")
    if not folder:
        pytest.skip("MIXATLAS_TEST_DATA does not name the folder of public tables")
    return Path(folder)


@pytest.fixture
def tiny_batches(monkeypatch):
    """A table of over 100 rows is long, and loading a long stored table whole is an error."""
    long_tables.shrink_batches(monkeypatch.setattr)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under CI everything is installed, so a skip means that something is broken."""
    report = yield
    if os.environ.get("CI") and report.skipped:
        report.outcome = "failed"
        report.longrepr = f"Skipped under CI: {report.longrepr}"
    return report

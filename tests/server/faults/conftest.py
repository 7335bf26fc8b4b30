"""Servers of their own, with short leases and a worker whose jobs can be held or broken."""

from contextlib import ExitStack

import pytest

from tests.live import Postgres, Redis
from tests.server.faults.rig import Rig


@pytest.fixture(scope="package")
def embedded_rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("faults")) as rig:
        yield rig


@pytest.fixture(scope="package")
def team_rig(tmp_path_factory, postgres, redis):  # Those two skip if their programs are missing.
    with ExitStack() as stack:
        database, broker = stack.enter_context(Postgres()), stack.enter_context(Redis())
        urls = {"database_url": database.new_database(), "broker_url": broker.new_database()}
        rig = stack.enter_context(Rig(tmp_path_factory.mktemp("faults"), **urls))
        rig.postgres, rig.redis = database, broker
        yield rig


@pytest.fixture(params=["embedded", "team"])
def rig(request):
    return request.getfixturevalue(f"{request.param}_rig")

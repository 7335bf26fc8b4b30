"""Do what a lane's first job would otherwise wait for."""

import io
import logging
from collections.abc import Callable
from typing import Any

import mixatlas
from mixatlas_server.database.engine import engine
from mixatlas_server.jobs.models import Lane

COMPILING = "Compiling for this machine, which happens once after installing"

logger = logging.getLogger(__name__)


def warm_up(lane: Lane, report: Callable[[str], None]) -> None:
    """``report`` is given the stage that a waiting job should show."""
    try:
        engine().connect().close()
        if lane == "quick":
            table = mixatlas.read_table(io.BytesIO(b"a,b\n1,x\n2,y\n"), filename="warm.csv")
            table.save(io.BytesIO())
        elif lane == "main":
            _warm_up_analysis(report)
    except Exception:  # A real job that meets the same fault will report it, so only log it here.
        logger.exception("Warming up failed.")


def _warm_up_analysis(report: Callable[[str], None]) -> None:
    from numba.core import event

    from mixatlas.analysis import pipeline

    class Announcer(event.Listener):
        """numba raises this event only for a kernel that is not in its cache."""

        announced = False

        def on_start(self, _event: Any) -> None:
            if not self.announced:
                self.announced = True
                report(COMPILING)

        def on_end(self, _event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        pipeline.warm_up()

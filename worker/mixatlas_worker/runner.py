"""The inside of a child process: warm up, then run one job handler after another."""

import gc
import logging
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

from sqlalchemy.exc import InterfaceError, OperationalError

from mixatlas.errors import MixatlasError
from mixatlas_server.caching import CACHE, keep_within_budget
from mixatlas_server.database.engine import new_session
from mixatlas_server.database.room import DISK_FULL, means_disk_full
from mixatlas_server.jobs.models import Lane
from mixatlas_server.logs import configure_logs
from mixatlas_server.memory import give_back_memory
from mixatlas_worker.context import JobContext, LeaseLost, MustWait
from mixatlas_worker.handlers import find_handler
from mixatlas_worker.leases import Lease
from mixatlas_worker.messages import Ended, Progressed
from mixatlas_worker.warm_up import warm_up

logger = logging.getLogger(__name__)

# A job that follows at once, as a fan-out's pieces do, would have to ask for the memory again.
_PAUSE_SECONDS = 0.2
_FORGET_SECONDS = 10

Send = Callable[[Progressed | Ended], None]


def serve_jobs(pipe: Connection, lane: Lane) -> None:
    configure_logs()
    lock = threading.Lock()

    def send(message: Progressed | Ended) -> None:
        with lock:  # A handler may report progress from several threads.
            pipe.send(message)

    warm_up(lane, lambda stage: send(Progressed(stage, 0.0)))
    keep_within_budget()
    while True:
        try:
            if not pipe.poll(_FORGET_SECONDS):
                _forget()
            lease = pipe.recv()
        except EOFError:
            return
        send(Progressed("Starting", 0.0))
        send(_run(lease, send))
        if not pipe.poll(_PAUSE_SECONDS):
            give_back_memory()


def _forget() -> None:
    """Drop what earlier jobs have loaded, so that an idle process is small."""
    CACHE.clear()
    gc.collect()
    give_back_memory()


def _run(lease: Lease, send: Send) -> Ended:
    try:
        with new_session() as db:
            job = JobContext(db, lease, send)
            find_handler(lease.kind)(job)
            if not job.finished:
                with job.finish():
                    pass
    except LeaseLost:
        return Ended("stopped")
    except MustWait as wait:
        return Ended("waiting", wait.stage, wait.job_id)
    except MixatlasError as error:
        return Ended("failed", str(error))
    except MemoryError:
        return Ended("failed", "The job needed more memory than the worker has.")
    except Exception as error:
        if means_disk_full(error):
            return Ended("failed", DISK_FULL)
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database failed: %s", error.orig)
            return Ended("crashed", "The database failed")
        logger.exception("job raised", extra={"fields": {"job_id": lease.job_id}})
        name = type(error).__name__
        return Ended(
            "failed", f"Something went wrong in Mixatlas ({name}). The worker's log has it."
        )
    return Ended("succeeded")

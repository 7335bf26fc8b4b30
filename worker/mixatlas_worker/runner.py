"""The inside of a child process: warm up, then run one job body after another."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

from sqlalchemy.exc import InterfaceError, OperationalError

from mixatlas.errors import MixatlasError
from mixatlas_server.database.engine import new_session
from mixatlas_server.jobs.models import Lane
from mixatlas_server.logs import configure_logs
from mixatlas_worker.bodies import find_body
from mixatlas_worker.context import JobContext, LeaseLost
from mixatlas_worker.leases import Lease
from mixatlas_worker.messages import Ended, Progressed
from mixatlas_worker.warm_up import warm_up

logger = logging.getLogger(__name__)

Send = Callable[[Progressed | Ended], None]


def serve_jobs(pipe: Connection, lane: Lane) -> None:
    # A terminal or systemd signals the whole group. The worker must act first, to requeue the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if hasattr(os, "nice"):  # At 3 a job has half the weight of the API, for which people wait.
        os.nice(19 if lane == "background" else 3)
    configure_logs()
    lock = threading.Lock()

    def send(message: Progressed | Ended) -> None:
        with lock:  # A body may report progress from several threads.
            pipe.send(message)

    warm_up(lane, lambda stage: send(Progressed(stage, 0.0)))
    while True:
        try:
            lease = pipe.recv()
        except EOFError:
            return
        send(Progressed("Starting", 0.0))
        send(_run(lease, send))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(lease: Lease, send: Send) -> Ended:
    try:
        with new_session() as db:
            job = JobContext(db, lease, send)
            find_body(lease.kind)(job)
            if not job.finished:
                with job.finish():
                    pass
    except LeaseLost:
        return Ended("stopped")
    except MixatlasError as error:
        return Ended("failed", str(error))
    except MemoryError:
        return Ended("failed", "The job needed more memory than the worker has.")
    except (OperationalError, InterfaceError) as error:
        logger.error("The database failed: %s", error.orig)
        return Ended("crashed")
    except Exception as error:
        logger.exception("job raised", extra={"fields": {"job_id": lease.job_id}})
        name = type(error).__name__
        return Ended(
            "failed", f"Something went wrong in Mixatlas ({name}). The worker's log has it."
        )
    return Ended("succeeded")

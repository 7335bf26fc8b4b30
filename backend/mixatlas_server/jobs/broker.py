"""The Celery app, through which a new job wakes the workers.

A message names only a lane, and every worker gets it. Whichever has a free process in that lane
claims the next job from the database, so no job waits in a busy worker's hands.
"""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from celery import Celery
from kombu import Exchange, Queue

from mixatlas_server.jobs import embedded_broker
from mixatlas_server.jobs.models import Lane
from mixatlas_server.settings import settings

WORK_TASK = "mixatlas.work"

logger = logging.getLogger(__name__)
_publisher = ThreadPoolExecutor(1, thread_name_prefix="publisher")
_REDIS_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 1}


@cache
def celery() -> Celery:
    # CELERY_* variables would override our configuration, and can only be meant for another app.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    if settings().broker_url.startswith(embedded_broker.PREFIX):
        embedded_broker.poll_cheaply()
    redis = settings().uses_redis
    # The embedded broker cannot broadcast, and has one worker.
    exchange = Exchange("mixatlas", type="fanout" if redis else "direct")
    app = Celery("mixatlas", broker=settings().broker_url, fixups=[])
    app.conf.update(
        task_queues=[Queue("mixatlas", exchange, routing_key="mixatlas")],
        task_default_queue="mixatlas",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_transport_options={"max_retries": 0, **(_REDIS_TIMEOUTS if redis else {})},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # Messages only wake a worker, so none should be queued behind another.
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
    )
    return app


def wake(lane: Lane) -> None:
    """Tell the workers that a job waits, without waiting for a slow broker."""
    _publisher.submit(_publish, lane)


def _publish(lane: Lane) -> None:
    try:
        celery().send_task(WORK_TASK, [lane], ignore_result=True)
    except Exception as error:  # Workers also look for jobs unasked, so nothing is lost.
        logger.warning("Could not reach the broker: %s", error)


def broker_answers() -> bool:
    try:
        with celery().connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            connection.channel().close()
    except Exception as error:
        logger.warning("Could not reach the broker: %s", error)
        return False
    return True


def reset_embedded_broker() -> None:
    if settings().broker_url.startswith(embedded_broker.PREFIX):
        embedded_broker.make_anew(celery())

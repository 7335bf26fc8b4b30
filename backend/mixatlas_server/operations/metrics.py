"""Prometheus metrics. Those of jobs are read from the database, so any one API reports them all."""

import os
from collections.abc import Iterator
from typing import get_args

from prometheus_client import REGISTRY, CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from mixatlas_server.blobs.models import Blob
from mixatlas_server.database.columns import now
from mixatlas_server.database.engine import new_session
from mixatlas_server.jobs.models import PIECE, Job, Lane
from mixatlas_server.jobs.service import live_workers, processes_by_lane

REQUEST_SECONDS = Histogram(
    "mixatlas_request_seconds", "Time taken to answer a request", ["route", "status"]
)


class _DatabaseCollector(Collector):
    def describe(self) -> list[Metric]:
        return []  # Without this, registering would query the database.

    def collect(self) -> Iterator[Metric]:
        with new_session() as db:
            yield GaugeMetricFamily("mixatlas_workers", "Live workers", len(live_workers(db)))
            stored = int(db.scalar(select(func.sum(Blob.size))) or 0)
            yield GaugeMetricFamily("mixatlas_stored_bytes", "Size of all stored files", stored)
            yield _job_counts(db)
            yield _queue_ages(db)
            yield _processes(db)


def _job_counts(db: Session) -> Metric:
    gauge = GaugeMetricFamily("mixatlas_jobs", "Jobs on record", labels=["kind", "state"])
    counts = select(Job.kind, Job.state, func.count()).group_by(Job.kind, Job.state)
    for kind, state, count in db.execute(counts.where(Job.kind != PIECE)):
        gauge.add_metric([kind, state], count)
    return gauge


def _queue_ages(db: Session) -> Metric:
    gauge = GaugeMetricFamily(
        "mixatlas_queue_age_seconds", "Age of the oldest queued job", labels=["lane"]
    )
    queued = select(func.min(Job.created_at)).filter_by(state="queued", waits_for=None)
    for lane in get_args(Lane):
        oldest = db.scalar(queued.where(Job.lane == lane))
        gauge.add_metric([lane], (now() - oldest).total_seconds() if oldest else 0)
    return gauge


def _processes(db: Session) -> Metric:
    gauge = GaugeMetricFamily("mixatlas_processes", "Jobs that can run at once", labels=["lane"])
    served = processes_by_lane(db)
    for lane in get_args(Lane):
        gauge.add_metric([lane], served[lane])
    return gauge


def metrics_text() -> bytes:
    """Return the metrics, with request times summed over the processes of this `mixatlas api`."""
    registry = CollectorRegistry()
    registry.register(_DatabaseCollector())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REGISTRY)
    return generate_latest(registry)

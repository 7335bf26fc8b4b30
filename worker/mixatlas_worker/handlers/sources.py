"""Fetch a dataset's rows through its connection, into blobs that are kept only if all goes well."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas._core.wording import count
from mixatlas.errors import LimitError, MixatlasError
from mixatlas.tables.limits import check_bytes, check_shape
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.connections.service import require_granted
from mixatlas_server.database.columns import now
from mixatlas_server.datasets.origins import ObjectsOrigin, QueryOrigin
from mixatlas_server.remote import watermark
from mixatlas_server.remote.database import Database, Query
from mixatlas_server.remote.deadline import call_within, within
from mixatlas_server.remote.objects import ObjectStore
from mixatlas_server.remote.parquet import write_parquet
from mixatlas_server.remote.shapes import check_same_types
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.origins import Order, Produced
from mixatlas_worker.handlers.part_files import NewFile

_MOST_OBJECTS = 1000


def fetch_query(job: JobContext, order: Order) -> Produced:
    origin, limits = order.origin, settings().limits
    assert isinstance(origin, QueryOrigin)
    connection = require_granted(job.db, origin.connection_id, order.version.project_id)
    database = connection.open_as(Database)
    job.progress("Running the query", 0)
    held = None
    if origin.watermark and order.may_append:
        held = watermark.held_in((open_blob(p.file_id) for p in order.parts), origin.watermark)
    shape = None
    if order.parts and (held or not order.is_edit):
        shape = pq.read_schema(open_blob(order.parts[-1].file_id))
    since = (held.column, held.mark.as_py()) if held else None
    fetched = database.fetch(Query(origin.query, settings().max_source_seconds, limits, since))
    batches = _of_shape(fetched, shape) if shape else fetched
    batches = watermark.checked(batches, origin.watermark) if origin.watermark else batches
    batches = watermark.not_yet_held(batches, held) if held else batches
    n_held, n_rows = sum(part.n_rows for part in order.parts) if held else 0, 0

    def note(n_fetched: int) -> None:
        nonlocal n_rows
        n_rows = n_fetched
        check_shape(n_held + n_rows, len(shape or ()), limits)
        job.progress(f"Fetched {count(n_rows, 'row')}", 0)

    with closing(fetched):
        file_id = job.store(lambda file: write_parquet(batches, file, limits, note))
    if not n_rows and not held:
        raise MixatlasError("The query gave no rows.")
    file = NewFile(f"Fetched {now():%Y-%m-%d %H:%M:%S} UTC", file_id)
    return Produced([file] if n_rows else [], appends=bool(held))


def _of_shape(batches: Iterator[pa.RecordBatch], shape: pa.Schema) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        check_same_types(shape, batch.schema)
        yield batch


def fetch_objects(job: JobContext, order: Order) -> Produced:
    origin, limits, seconds = order.origin, settings().limits, settings().max_source_seconds
    assert isinstance(origin, ObjectsOrigin)
    connection = require_granted(job.db, origin.connection_id, order.version.project_id)
    store = connection.open_as(ObjectStore)
    job.progress("Listing the objects", 0)
    start = time.monotonic()
    found = call_within(seconds, lambda: store.matching(origin.path))
    appends = origin.only_new and order.may_append
    known = {part.filename for part in order.parts} if appends else set()
    wanted = [each for each in found if each.path not in known]
    if len(wanted) > _MOST_OBJECTS:
        raise LimitError(f"The path names more than the limit of {_MOST_OBJECTS:,} new objects.")
    for each in wanted:
        check_bytes(each.size or 0, limits.file_bytes, f"“{each.path}” is")
    check_bytes(sum(each.size or 0 for each in wanted), limits.unpacked_bytes, "The objects are")

    def copy(path: str, file: BinaryIO) -> None:
        for chunk in within(seconds, store.chunks(path), since=start):
            file.write(chunk)

    files = []
    for each in wanted:
        job.progress(f"Fetching {each.path}", 0)
        files.append(NewFile(each.path, job.store(partial(copy, each.path))))
    return Produced(files, appends, keeps_columns=not order.is_edit)

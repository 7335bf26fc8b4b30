"""Store the rows of a dataset's next part, so that they can follow those before it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from uuid import UUID

from mixatlas._core.progress import Progress
from mixatlas.tables import Reading, Table, storage, write_batches
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reader.batches import type_in_batches
from mixatlas.tables.reader.sheet import Request, Sheet
from mixatlas.tables.versions import check_follows
from mixatlas_server.datasets.contents import stored_reading
from mixatlas_server.datasets.models import DatasetPart
from mixatlas_server.settings import settings
from mixatlas_worker.context import JobContext

Found = tuple[Sheet, Request]


class PartTable(NamedTuple):
    """A part's typed rows."""

    table_id: UUID
    n_rows: int
    target: str | None


def store_sheet(
    job: JobContext, earlier: list[DatasetPart], found: Found, progress: Progress
) -> PartTable:
    """Type a sheet's cells, and store them as the part after the ``earlier`` ones."""
    sheet, request = found
    n_rows = sheet.shape[0] + sum(part.n_rows for part in earlier)
    # The summaries of a short table are quickly made from its rows.
    counts_values = bool(sheet.batches) or n_rows > storage.GROUP_ROWS
    store = partial(store_batches, job, earlier, counts_values=counts_values)
    return type_in_batches(sheet, request, store, progress, reviews_stored=True)


def store_batches(
    job: JobContext,
    earlier: list[DatasetPart],
    batches: Iterable[Table],
    counts_values: bool = True,
) -> PartTable:
    """Store typed rows, with their columns in the order of the ``earlier`` parts'."""
    before = stored_reading(earlier[-1].table_id) if earlier else Reading()
    empty = {name for name, rule in before.columns.items() if rule.kind is None}
    n_before, n_rows, target = sum(part.n_rows for part in earlier), 0, None

    def following() -> Iterator[Table]:
        nonlocal n_rows, target
        for batch in batches:
            assert batch.reading
            check_follows(before.kinds, batch.kinds, empty)
            names = list(before.kinds | batch.kinds)
            n_rows, target = n_rows + batch.n_rows, batch.target
            check_shape(n_before + n_rows, len(names), settings().limits)
            if names == list(batch.kinds):
                yield batch
            else:
                yield replace(batch.select(names), reading=batch.reading.only(names))

    write = partial(write_batches, batches=following(), counts_values=counts_values)
    return PartTable(job.store(write), n_rows, target)

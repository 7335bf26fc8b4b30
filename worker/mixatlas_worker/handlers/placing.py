"""Fan out the pass in which every row of a long table is placed on a map."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from uuid import UUID

from mixatlas._core.archive import State
from mixatlas.segments.census import Census, Spread
from mixatlas.tables import Table
from mixatlas_server.datasets.contents import require_read, table_by_id
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_worker.context import JobContext
from mixatlas_worker.fan_out import fan_out


@dataclass(frozen=True)
class PlaceRange:
    """Places and counts a range of a version's rows, which any worker can read for itself."""

    census: Census
    last_part_id: UUID

    def __call__(self, rows: list[int]) -> State:
        return self.census(table_by_id(self.last_part_id), *rows)

    def to_state(self) -> State:
        return {"census": self.census.to_state(), "last_part_id": self.last_part_id.hex}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Census.from_state(state["census"]), UUID(state["last_part_id"]))


def across_workers(job: JobContext, version: DatasetVersion) -> Spread:
    """Return the ``spread`` with which the library goes through that version's table."""

    def spread(census: Census, _table: Table, ranges: list[tuple[int, int]]) -> Iterable[State]:
        return fan_out(job, PlaceRange(census, require_read(version)), ranges)

    return spread

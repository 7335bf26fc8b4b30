"""What every writer is given: the rows, whose they are, and a last check before they count."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

import pyarrow as pa

from mixatlas.errors import MixatlasError

_MARK = re.compile(r"mixatlas=([0-9a-f]{32})\.([0-9a-f]{32})")


class DestinationError(MixatlasError):
    """The rows cannot go where they were meant to."""


@dataclass(frozen=True)
class Owner:
    """A schedule, as identified by the mark that Mixatlas puts on its table or object.

    The mark is part of the table or object itself, so it goes if someone puts another in its place.
    """

    project_id: UUID
    schedule_id: UUID
    rivals: frozenset[UUID] = field(default_factory=frozenset)
    """The project's other schedules with a destination of this name. What any other schedule of
    the project left behind may be taken over."""

    @property
    def mark(self) -> str:
        return f"mixatlas={self.project_id.hex}.{self.schedule_id.hex}"

    def check(self, label: str | None, what: str) -> None:
        """Refuse to replace ``what``, unless its comment or content type ``label`` allows it."""
        if not (found := _MARK.search(label or "")):
            raise DestinationError(
                f"{what} exists, and Mixatlas did not make it, so it was left alone. "
                "Choose a name that is free."
            )
        project_id, schedule_id = map(UUID, found.groups())
        if project_id != self.project_id or schedule_id in self.rivals:
            whose = "another project" if project_id != self.project_id else "another schedule"
            raise DestinationError(
                f"{what} holds the rows of {whose}, so it was left alone. "
                "Choose a name that is free."
            )


@dataclass(frozen=True)
class Consignment:
    """Rows on their way. They are read once, a batch at a time."""

    schema: pa.Schema
    """Of whole numbers, floats, booleans, dates, timestamps and text."""
    batches: Iterable[pa.RecordBatch]
    owner: Owner
    confirm: Callable[[], None]
    """Raises if these rows may no longer be published. A writer calls it last, at a point from
    which no later writer can overtake it."""

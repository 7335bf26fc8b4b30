"""A schedule's destination: choosing it, checking that it is ours, and writing to it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from uuid import UUID

import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from mixatlas_server.connections.service import require_granted
from mixatlas_server.destinations import objects, tables
from mixatlas_server.destinations.consignment import Consignment, DestinationError, Owner
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.remote import Remote, RemoteError
from mixatlas_server.remote.base import CONNECT_SECONDS
from mixatlas_server.remote.database import Database
from mixatlas_server.remote.deadline import TooSlow, call_within
from mixatlas_server.remote.objects import ObjectStore
from mixatlas_server.schedules.models import Schedule
from mixatlas_server.schedules.schemas import Destination


@dataclass(frozen=True)
class Outlet:
    """The table or object that a schedule writes to, with its open connection."""

    remote: Remote
    place: str
    owner: Owner

    @classmethod
    def of(cls, db: Session, schedule: Schedule) -> Self | None:
        """Return a schedule's destination, if its project may still use the connection."""
        if schedule.connection_id is None or schedule.place is None:
            return None
        try:
            connection = require_granted(db, schedule.connection_id, schedule.project_id)
        except NotFound:
            raise Conflict("This project may no longer use the destination’s connection.") from None
        return cls(connection.open(), schedule.place, _owner(db, schedule, schedule.place))

    def check(self, seconds: float) -> None:
        """Raise unless it answers, and is free or already the schedule's."""
        self._within(seconds, self._check)

    def write(
        self,
        schema: pa.Schema,
        batches: Iterable[pa.RecordBatch],
        confirm: Callable[[], None],
        seconds: float,
    ) -> None:
        """Replace its rows. ``confirm`` must also refuse a write that has outlasted ``seconds``."""
        rows = Consignment(schema, batches, self.owner, confirm)
        self._within(seconds, lambda: self._write(rows))

    def _check(self) -> None:
        if isinstance(self.remote, Database):
            with self.remote.connect() as connection:
                tables.check_table(connection, self.place, self.owner)
        elif isinstance(self.remote, ObjectStore):
            with self.remote.explaining():
                key = self.remote.key(self.place)
                objects.check_object(self.remote.filesystem, key, self.owner)

    def _write(self, rows: Consignment) -> None:
        if isinstance(self.remote, Database):
            with self.remote.connect() as connection:
                tables.replace_rows(connection, self.place, rows)
        elif isinstance(self.remote, ObjectStore):
            with self.remote.explaining():
                objects.replace_object(self.remote.filesystem, self.remote.key(self.place), rows)

    def _within(self, seconds: float, work: Callable[[], None]) -> None:
        try:
            call_within(seconds, work)
        except RemoteError as error:
            cause = f"It took longer than {seconds:g} s." if isinstance(error, TooSlow) else error
            raise RemoteError(f"Cannot write to “{self.place}”. {cause}") from None


def choose(
    db: Session, schedule: Schedule, wanted: Destination | None
) -> tuple[UUID | None, str | None]:
    """Return the connection and the place to store, or say why they cannot be used."""
    if wanted is None:
        return None, None
    connection = require_granted(db, wanted.connection_id, schedule.project_id)
    if connection.kind != ("database" if wanted.table else "objects"):
        raise DestinationError(
            f"“{connection.name}” cannot take a {'table' if wanted.table else 'path'}: "
            "a database takes a table, and an object store a path."
        )
    place = wanted.table or wanted.path or ""
    (tables.split_name if wanted.table else objects.format_of)(place)
    same = select(Schedule.id).filter_by(connection_id=connection.id, place=place)
    if db.scalar(same.where(Schedule.id != schedule.id).limit(1)):
        raise Conflict(f"Another schedule writes to “{place}”. Choose a name that is free.")
    # A destination that is down is accepted: it may be up by the first run, which checks again.
    with suppress(RemoteError):
        Outlet(connection.open(), place, _owner(db, schedule, place)).check(CONNECT_SECONDS)
    return connection.id, place


def _owner(db: Session, schedule: Schedule, place: str) -> Owner:
    """Return the schedule as the owner of ``place``, with the other schedules that write there.

    Only bare names are compared, since two connections or two spellings may lead to one table.
    """
    others = select(Schedule.id, Schedule.place).filter_by(project_id=schedule.project_id)
    found = db.execute(others.where(Schedule.id != schedule.id))
    rivals = frozenset(
        other for other, its in found if its and _bare_name(its) == _bare_name(place)
    )
    return Owner(schedule.project_id, schedule.id, rivals)


def _bare_name(place: str) -> str:
    return re.split(r"[./]", re.sub(r"\.(csv|parquet)$", "", place.casefold()))[-1]

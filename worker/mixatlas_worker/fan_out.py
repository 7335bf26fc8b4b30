"""Share one job's work with the idle processes of its lane, on any worker.

The job works through its items itself, and meanwhile offers some of them as *pieces*: hidden jobs
whose subject is the job, and which other processes claim under the usual leases. It takes back
any piece that nobody has started when its result is needed, so it never waits for a free process.
"""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol, Self
from uuid import UUID

from sqlalchemy import delete, func, select, update

from mixatlas._core.archive import State
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.blobs.models import Blob
from mixatlas_server.blobs.sweep import free_blobs
from mixatlas_server.database.engine import engine, new_session
from mixatlas_server.jobs.models import PIECE, Job
from mixatlas_server.jobs.service import JobKind, enqueue, processes_by_lane
from mixatlas_worker.context import JobContext
from mixatlas_worker.parcels import read_parcel, write_parcel

# The pieces to keep queued for each helper. The job queues more only between its own items, and a
# helper may finish two in that time.
_QUEUED_PER_HELPER = 2
# Results wait in memory until all earlier ones are in, so the job may get only so far ahead.
_AHEAD_PER_PROCESS = 4
_POLL_SECONDS = 0.02
_NO_ITEM = object()


class Work(Protocol):
    """A function that another process can rebuild. List its class in ``handlers.pieces.WORK``.

    Its state, items and results are what a parcel can hold. It may be called twice with one item.
    """

    def __call__(self, item: Any, /) -> Any: ...

    def to_state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...


def fan_out(job: JobContext, work: Work, items: Iterable[Any]) -> Iterator[Any]:
    """Yield what ``map(work, items)`` would, holding only a few items at a time.

    With a single item, or no idle process, nothing is written to the database.
    """
    pieces = _Pieces(job, work)
    pending: deque[_Offered | _Done] = deque()
    items = iter(items)
    following = next(items, _NO_ITEM)
    while following is not _NO_ITEM:
        item, following = following, next(items, _NO_ITEM)
        is_last = following is _NO_ITEM
        n_helpers = 0 if is_last else pieces.count_helpers()
        if n_helpers and pieces.count_queued() < _QUEUED_PER_HELPER * n_helpers:
            pending.append(pieces.offer(item))
        else:
            pending.append(_Done(work(item)))
        most_ahead = _AHEAD_PER_PROCESS * (n_helpers + 1)
        while pending and (pieces.has_ended(pending[0]) or len(pending) > most_ahead):
            yield pieces.result(pending.popleft())
    # Helpers claim the oldest piece first, so take the rest back from the other end.
    for place in reversed(range(len(pending))):
        pending[place] = pieces.take_back(pending[place])
    while pending:
        yield pieces.result(pending.popleft())


@dataclass(frozen=True)
class _Offered:
    piece_id: UUID
    item: Any


@dataclass(frozen=True)
class _Done:
    result: Any


class _Pieces:
    """The rows and blobs through which one fan-out hands items over and gets results back."""

    def __init__(self, job: JobContext, work: Work) -> None:
        self._job = job
        self._work = work

    def count_helpers(self) -> int:
        """Count the lane's processes that are idle, or busy with this job's pieces."""
        job = self._job
        taken = select(func.count()).where(
            Job.state == "running", Job.lane == job.lane, Job.subject_id != job.id
        )
        with new_session() as db:
            return max(0, processes_by_lane(db)[job.lane] - (db.scalar(taken) or 1))

    def count_queued(self) -> int:
        queued = select(func.count()).where(Job.subject_id == self._job.id, Job.state == "queued")
        return _scalar(queued)

    @cached_property
    def _work_id(self) -> UUID:
        described = {"name": type(self._work).__name__, "state": self._work.to_state()}
        return self._job.store(partial(write_parcel, described))

    def offer(self, item: Any) -> _Offered:
        files = {
            "work": self._work_id.hex,
            "item": self._job.store(partial(write_parcel, item)).hex,
        }
        with new_session() as db:
            parent = db.get_one(Job, self._job.id)
            kind = JobKind(PIECE, parent.lane)
            piece = enqueue(db, kind, parent, title=parent.title, user_id=parent.user_id, **files)
            db.commit()
            return _Offered(piece.id, item)

    def has_ended(self, entry: _Offered | _Done) -> bool:
        return isinstance(entry, _Done) or _state_of(entry) not in ("queued", "running")

    def take_back(self, entry: _Offered | _Done) -> _Offered | _Done:
        """Do a piece here, unless a helper is doing it or has done it.

        That includes one that failed: if its item is at fault, the same error is now raised here.
        """
        if isinstance(entry, _Done):
            return entry
        _remove(entry, Job.state.not_in(("running", "succeeded")))
        return entry if _state_of(entry) else _Done(self._work(entry.item))

    def result(self, entry: _Offered | _Done) -> Any:
        """Return an item's result, waiting for it only while a helper holds its lease."""
        while isinstance(entry := self.take_back(entry), _Offered):
            done = select(Job.params).filter_by(id=entry.piece_id, state="succeeded")
            if files := _scalar(done):
                result = read_parcel(open_blob(UUID(files["result"])))
                _remove(entry)
                return result
            while _state_of(entry) == "running":
                time.sleep(_POLL_SECONDS)
        return entry.result


def _scalar(query: Any) -> Any:
    with engine().connect() as connection:
        return connection.scalar(query)


def _state_of(entry: _Offered) -> str | None:
    return _scalar(select(Job.state).filter_by(id=entry.piece_id))


def _remove(entry: _Offered, *conditions: Any) -> None:
    """Delete a piece and its files, which over a long table would add up to a copy of it."""
    with engine().begin() as connection:
        removal = delete(Job).where(Job.id == entry.piece_id, *conditions)
        files = connection.scalar(removal.returning(Job.params)) or {}
        blobs = [UUID(files[name]) for name in ("item", "result") if name in files]
        connection.execute(update(Blob).where(Blob.id.in_(blobs)).values(held_by_job=None))
    free_blobs(blobs)

"""Tell a schedule's recipients of each run that ends in trouble, once.

Workers look for such runs, since one whose process was killed could say nothing itself.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from sqlalchemy import exists, or_, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from mixatlas._core.records import Record
from mixatlas._core.wording import count
from mixatlas.errors import MixatlasError
from mixatlas_server.connections.service import require_granted
from mixatlas_server.database.engine import new_session
from mixatlas_server.errors import Conflict, NotFound
from mixatlas_server.jobs.models import Job
from mixatlas_server.jobs.service import JobKind, enqueue
from mixatlas_server.remote.notices import Channel
from mixatlas_server.schedules.models import Notice, Recipient, Run, Schedule
from mixatlas_server.settings import settings

NOTIFY = JobKind("notify", lane="quick")

_TITLES = {
    "failed": "A run of “{}” failed",
    "refused": "A new map for “{}” was refused",
    "held": "A run of “{}” was held",
}
_untold = (
    select(Run.id, Recipient.id)
    .join(Recipient, Recipient.schedule_id == Run.schedule_id)
    .join(Job, Job.id == Run.job_id)
    .where(
        or_(Job.state == "failed", Run.outcome.in_(("refused", "held")), Run.drift.is_not(None)),
        Job.finished_at >= Recipient.created_at,
        ~exists().where(Notice.run_id == Run.id, Notice.recipient_id == Recipient.id),
    )
)


class NoticeTest(Record):
    recipient_name: str
    error: str | None
    """None if the notice was sent."""


def set_recipients(db: Session, schedule: Schedule, connection_ids: Sequence[UUID]) -> None:
    """Replace the recipients. Those who stay keep their row, so they hear of each run once."""
    kept = {recipient.connection_id: recipient for recipient in schedule.recipients}
    schedule.recipients = [
        kept.get(each)
        or Recipient(
            connection_id=each, connection=require_granted(db, each, schedule.project_id, "notice")
        )
        for each in dict.fromkeys(connection_ids)
    ]


def queue_notices() -> None:
    """Queue a job for each notice that is owed. Of two workers that try, the first one wins."""
    with new_session() as db:
        for run_id, recipient_id in db.execute(_untold).all():
            run, recipient = db.get(Run, run_id), db.get(Recipient, recipient_id)
            # Skip a run that has been retried since the query.
            if run and recipient and run.state not in ("queued", "running"):
                try:
                    _queue(db, run, recipient)
                    db.commit()
                except IntegrityError:
                    db.rollback()


def _queue(db: Session, run: Run, recipient: Recipient) -> None:
    name = recipient.connection.name
    notice = Notice(
        project_id=run.project_id,
        run_id=run.id,
        recipient=recipient,
        recipient_name=name,
        title=_TITLES.get(run.state, "The data of “{}” has drifted").format(run.schedule.name),
        body=_body(run),
    )
    title = f"Tell “{name}” of a run of “{run.schedule.name}”"
    notice.job = enqueue(db, NOTIFY, notice, title=title, user_id=None, page=run.page)
    db.add(notice)


def _body(run: Run) -> str:
    lines = [run.reason or (run.job.error if run.job else None), run.drift]
    if run.scored and run.scored.written_to:
        rows = count(run.scored.rows, "row")
        lines.append(f"{rows} went to “{run.scored.written_to}”.")
    elif run.schedule.place:
        lines.append(f"“{run.schedule.place}” was not replaced.")
    if origin := settings().public_url:
        lines.append(origin.rstrip("/") + run.page)
    return "\n".join(filter(None, lines))


def channel_of(db: Session, project_id: UUID, recipient: Recipient | None) -> Channel:
    if recipient is None:
        raise Conflict("The schedule no longer has this recipient.")
    try:
        return require_granted(db, recipient.connection_id, project_id).open_as(Channel)
    except NotFound:
        raise Conflict(f"This project may no longer use “{recipient.connection.name}”.") from None


def send_tests(schedule_id: UUID) -> list[NoticeTest]:
    """Send each recipient a test, all at once, and say how each went."""
    with new_session(transactions=False) as db:
        schedule = db.get_one(Schedule, schedule_id)
        recipients = schedule.recipients
    title = f"A test from the schedule “{schedule.name}”"

    def send(recipient: Recipient) -> NoticeTest:
        cause = None
        try:
            with new_session(transactions=False) as db:
                channel = channel_of(db, schedule.project_id, recipient)
            channel.send(title, "A run that fails, is held or finds drift will be reported here.")
        except MixatlasError as error:
            cause = str(error)
        return NoticeTest(recipient_name=recipient.connection.name, error=cause)

    with ThreadPoolExecutor(len(recipients) or 1) as pool:
        return list(pool.map(send, recipients))

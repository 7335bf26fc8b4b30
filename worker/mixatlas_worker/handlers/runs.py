"""A schedule's run: refresh the dataset, retrain the map, and hand on the scored rows.

All that a run found is published in its last commit, once the rows are written. So one that fails
leaves both the current map and the destination as they were.
"""

from sqlalchemy.orm import Session

from mixatlas.errors import ColumnError
from mixatlas.retraining import UnusableTable
from mixatlas.retraining.checkup import look_for_drift, require_columns, same_rows
from mixatlas.retraining.report import Drift
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.datasets.contents import kinds_of, load_table
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.datasets.refreshing import refresh
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.schedules.destination import Outlet
from mixatlas_server.schedules.models import Run
from mixatlas_server.schedules.service import real_runs
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.candidates import train_candidate
from mixatlas_worker.handlers.delivery import Delivered, Withheld, deliver, deliver_by_current_map

_CHECK_SECONDS = 60
_TRAINING_SHARE = 0.8  # The share of the progress bar that retraining takes.


def run_schedule(job: JobContext) -> None:
    run = job.subject(Run)
    schedule = run.schedule
    # Only a retry can get here out of turn, and it might overlap the later run or undo it.
    if job.db.scalar(real_runs(schedule).where(Run.created_at > run.created_at).limit(1)):
        raise Conflict("A later run has taken this one’s place.")
    if schedule.dataset.origin and run.trigger in ("cron", "manual"):
        _refresh(job, run)
    if schedule.key is not None and schedule.key not in kinds_of(run.version):
        raise ColumnError(f"The new version lacks {schedule.key!r}, which is the schedule’s key.")
    if outlet := Outlet.of(job.db, schedule):  # Before any training, which would be in vain.
        job.progress("Checking the destination", 0)
        outlet.check(_CHECK_SECONDS)
    job.progress("Loading the table", 0)
    base = schedule.analysis
    if run.trigger == "rescore":
        _rescore(job, run, "The current map scored the rows again.", repeats=run.repeats)
    elif _was_judged(job.db, run):
        _rescore(job, run, "The rows have not changed since an earlier run.", repeats=True)
    elif _are_alike(run.version, base.version):
        _rescore(job, run, "The current map was made from these very rows.")
    elif schedule.retrain:
        _retrain(job, run, base)
    else:
        job.progress("Looking for drift", 0)
        drift = look_for_drift(explorer_at(job.db, base), load_table(run.version))
        _rescore(job, run, "The current map scored the new rows.", drift=drift)


def _refresh(job: JobContext, run: Run) -> None:
    """Wait for the dataset's refresh, and move the run on to the version that it made."""
    assert run.job
    user, dataset = run.job.user, run.schedule.dataset
    (read,) = job.wait_for("refresh", lambda db: [refresh(db, user, dataset).job])
    with job.committing() as db:
        run.version = db.get_one(DatasetVersion, read.subject_id)
        # Otherwise the new version would start another run.
        run.schedule.seen_version = run.version.number


def _was_judged(db: Session, run: Run) -> bool:
    """Tell whether the last verdict was on these same rows, so that this run need not train.

    Judging them again could undo a rollback. A manual run is a request to try again anyway.
    """
    verdicts = ["promoted", "refused", "held", *([] if run.schedule.retrain else ["scored"])]
    judged = real_runs(run.schedule).where(Run.trigger != "rescore", Run.outcome.in_(verdicts))
    last = db.scalar(judged.limit(1))
    return run.trigger != "manual" and last is not None and _are_alike(run.version, last.version)


def _are_alike(new: DatasetVersion, old: DatasetVersion) -> bool:
    return new.last_part_id == old.last_part_id or same_rows(load_table(new), load_table(old))


def _wants_scores(run: Run, *, trains: bool) -> bool:
    """Tell whether a run scores its rows.

    It does if it has a destination to fill, or if scoring is all that it is for. A key alone asks
    only who moved, and nobody has where a retraining schedule finds nothing new to train on.
    """
    schedule = run.schedule
    only_scores = run.trigger == "rescore" or not schedule.retrain
    return bool(schedule.place or only_scores or (schedule.key and trains))


def _rescore(
    job: JobContext, run: Run, reason: str, *, repeats: bool = False, drift: Drift | None = None
) -> None:
    """End a run that trains no map."""
    schedule, delivery = run.schedule, None
    if _wants_scores(run, trains=False):
        require_columns(explorer_at(job.db, schedule.analysis).som, load_table(run.version))
        delivery = deliver_by_current_map(job, run, 0.1)
    with job.finish():
        run.base, run.repeats = schedule.analysis, repeats
        run.outcome, run.reason = "scored" if delivery else "skipped", reason
        if drift:
            run.rescored_drift, run.drift = drift, drift.sentence if drift.drifting else None
        if delivery:
            delivery.record(run)
        if run.withheld:
            run.outcome, run.reason, run.repeats = "held", run.withheld, False


def _retrain(job: JobContext, run: Run, base: Analysis) -> None:
    schedule = run.schedule
    wants_scores = _wants_scores(run, trains=True)
    share = _TRAINING_SHARE if wants_scores else 1
    try:
        candidate = train_candidate(job, run, base, share)
    except UnusableTable as hold:
        with job.finish():
            run.base, run.outcome, run.reason, run.suspect = base, "held", str(hold), True
            run.withheld = str(hold) if wants_scores else None
        return
    job.db.refresh(schedule)  # Someone may have chosen another map meanwhile.
    delivery: Delivered | Withheld | None = None
    if wants_scores and candidate.passed and schedule.analysis_id == base.id:
        delivery = deliver(job, run, candidate.row, candidate.model(), candidate.edits, share)
    elif wants_scores:
        delivery = deliver_by_current_map(job, run, share)
    with job.finish() as db:
        candidate.publish(db, run, job.user_id)
        if delivery:
            delivery.record(run)

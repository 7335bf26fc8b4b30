"""A schedule's run: train a candidate, and make it current if it passes the gate."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from mixatlas._core.wording import count
from mixatlas.mining import Tree
from mixatlas.retraining import Retrained, UnusableTable, retrain
from mixatlas.som import GMixSOM
from mixatlas.tables import Table
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import queue_evaluation
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import load_table
from mixatlas_server.deletion import lock_schedules
from mixatlas_server.errors import Conflict
from mixatlas_server.explorer.models import SegmentationRevision, TreeRevision
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.mining import service as trees
from mixatlas_server.schedules.models import Outcome, Run, Schedule
from mixatlas_server.schedules.retention import delete_superseded
from mixatlas_server.schedules.service import real_runs
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.analyses import store_result
from mixatlas_worker.handlers.placing import across_workers

_OUTCOMES: dict[str, Outcome] = {"passed": "promoted", "refused": "refused"}


def run_schedule(job: JobContext) -> None:
    run = job.subject(Run)
    base = run.schedule.analysis
    # Only a retry can get here out of turn, and it might overlap the later run or undo it.
    if job.db.scalar(real_runs(run.schedule).where(Run.created_at > run.created_at).limit(1)):
        raise Conflict("A later run has taken this one’s place.")
    job.progress("Loading the table", 0)
    table = load_table(run.version)
    if _same_rows(table, load_table(base.version)):
        with job.finish():
            run.outcome, run.reason = "skipped", "The current map was made from these very rows."
        return
    try:
        _retrain(job, run, base, table)
    except UnusableTable as hold:
        with job.finish():
            run.base, run.outcome, run.reason, run.suspect = base, "held", str(hold), True


def _retrain(job: JobContext, run: Run, base: Analysis, table: Table) -> None:
    carried = None
    # If someone edits the segments or the tree meanwhile, start again, to carry the edit over.
    while (edits := _edits(job.db, base)) != carried:
        carried = edits
        explorer, tree = explorer_at(job.db, base), trees.saved(job.db, base).tree
        result = retrain(
            explorer,
            table,
            tree=tree,
            reselect=run.schedule.reselect,
            tolerance=run.schedule.tolerance,
            yardstick=GMixSOM.load(open_blob(run.schedule.yardstick_id)),
            progress=job.progress,
            spread=across_workers(job, run.version),
        )
        stored = store_result(job, result.candidate.analysis, result.candidate.digest)
    candidate = Analysis(
        project_id=run.project_id,
        dataset=base.dataset,
        version=run.version,
        name=f"{run.schedule.name[:180]}, version {run.version.number}",
        options=result.candidate.analysis.options,
        start_from=base,
        job=run.job,
        **stored,
    )
    with job.finish() as db:
        lock_schedules(db, run.project_id)
        db.add(candidate)
        db.flush()
        _carry_over(db, base, tree, candidate, result)
        _publish(db, run, base, candidate, result)
        queue_evaluation(db, candidate, job.user_id)
        delete_superseded(db, run.schedule)


def _same_rows(new: Table, old: Table) -> bool:
    pairs = zip(new.batches(), old.batches(), strict=True)
    is_alike = (new.kinds, new.n_rows) == (old.kinds, old.n_rows)
    return is_alike and all(one.frame.equals(other.frame) for one, other in pairs)


def _edits(db: Session, analysis: Analysis) -> list[int]:
    return [part.latest_number(db, analysis.id) for part in (SegmentationRevision, TreeRevision)]


def _carry_over(
    db: Session, base: Analysis, tree: Tree | None, candidate: Analysis, result: Retrained
) -> None:
    """Save the segments and the tree, as they fit the candidate, as its first revisions."""
    first = {"project_id": candidate.project_id, "analysis_id": candidate.id, "revision": 1}
    segments = result.candidate.segmentation.model_dump()
    change = f"carried the segments over from “{base.name}”"
    db.add(SegmentationRevision(**first, segmentation=segments, change=change))
    if tree and result.tree:
        splits = f"{len(result.tree.splits)} of {count(len(tree.splits), 'split')}"
        change = f"carried {splits} over from “{base.name}”"
        state = result.tree.model_dump(mode="json")
        db.add(TreeRevision(**first, tree=state, undo_to=0, change=change))


def _publish(db: Session, run: Run, base: Analysis, candidate: Analysis, result: Retrained) -> None:
    gate, drift = result.report.gate, result.report.drift
    run.base, run.analysis, run.report = base, candidate, result.report
    run.outcome, run.reason = _OUTCOMES.get(gate.verdict, "held"), gate.sentence
    run.suspect = bool(gate.holds)
    run.drift = drift.sentence if drift.drifting else None
    if run.outcome != "promoted":
        return
    promote = (
        update(Schedule)
        .filter_by(id=run.schedule_id, analysis_id=base.id)
        .values(analysis_id=candidate.id, revision=Schedule.revision + 1)
    )
    if db.scalar(promote.returning(Schedule.id)):
        record(db, None, f"made “{candidate.name}” current", run.schedule)
    else:
        run.outcome, run.reason = "held", "It passed, but someone chose another map while it ran."

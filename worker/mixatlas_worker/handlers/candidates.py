"""The map that a run trains, and making it current if it passes the gate."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import update
from sqlalchemy.orm import Session

from mixatlas._core.progress import stages_from
from mixatlas._core.wording import count
from mixatlas.mining import Tree
from mixatlas.retraining import Retrained, retrain
from mixatlas.scoring.model import Model
from mixatlas.som import GMixSOM
from mixatlas_server.activity.service import record
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import queue_evaluation
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.datasets.contents import load_table
from mixatlas_server.deletion import lock_schedules
from mixatlas_server.explorer import trees
from mixatlas_server.explorer.models import SegmentationRevision, TreeRevision
from mixatlas_server.explorer.service import Edits, explorer_at
from mixatlas_server.schedules.models import Outcome, Run, Schedule
from mixatlas_server.schedules.retention import delete_superseded
from mixatlas_worker.context import JobContext
from mixatlas_worker.handlers.analyses import store_result
from mixatlas_worker.handlers.placing import across_workers

_OUTCOMES: dict[str, Outcome] = {"passed": "promoted", "refused": "refused"}


@dataclass(frozen=True)
class Candidate:
    """A trained map whose files are stored, but which has no database row yet."""

    row: Analysis
    result: Retrained
    base: Analysis
    base_tree: Tree | None

    @property
    def passed(self) -> bool:
        return self.result.report.gate.verdict == "passed"

    @property
    def edits(self) -> Edits:
        """The revisions that it will be saved with."""
        return Edits(segments=1, tree=1 if self.result.tree else 0)

    def model(self) -> Model:
        return Model.of(self.result.candidate, self.result.tree)

    def publish(self, db: Session, run: Run, user_id: UUID | None) -> None:
        lock_schedules(db, run.project_id)
        db.add(self.row)
        db.flush()
        self._carry_over(db)
        self._judge(db, run)
        queue_evaluation(db, self.row, user_id)
        delete_superseded(db, run.schedule)

    def _carry_over(self, db: Session) -> None:
        """Save the segments and the tree, as they fit the candidate, as its first revisions."""
        first = {"project_id": self.row.project_id, "analysis_id": self.row.id, "revision": 1}
        segments = self.result.candidate.segmentation.model_dump()
        change = f"carried the segments over from “{self.base.name}”"
        db.add(SegmentationRevision(**first, segmentation=segments, change=change))
        if self.base_tree and (tree := self.result.tree):
            splits = f"{len(tree.splits)} of {count(len(self.base_tree.splits), 'split')}"
            change = f"carried {splits} over from “{self.base.name}”"
            state = tree.model_dump(mode="json")
            db.add(TreeRevision(**first, tree=state, undo_to=0, change=change))

    def _judge(self, db: Session, run: Run) -> None:
        report = self.result.report
        run.base, run.analysis, run.report = self.base, self.row, report
        run.outcome, run.reason = _OUTCOMES.get(report.gate.verdict, "held"), report.gate.sentence
        run.suspect = bool(report.gate.holds)
        run.drift = report.drift.sentence if report.drift.drifting else None
        if not self.passed:
            return
        promote = (
            update(Schedule)
            .filter_by(id=run.schedule_id, analysis_id=self.base.id)
            .values(analysis_id=self.row.id, revision=Schedule.revision + 1)
        )
        if db.scalar(promote.returning(Schedule.id)):
            record(db, None, f"made “{self.row.name}” current", run.schedule)
        else:
            run.outcome = "held"
            run.reason = "It passed, but someone chose another map while it ran."


def train_candidate(job: JobContext, run: Run, base: Analysis, share: float) -> Candidate:
    """Retrain ``base`` on the run's version, in the first ``share`` of the job's progress."""
    carried = None
    # If someone edits the segments or the tree meanwhile, start again, to carry the edit over.
    while (edits := Edits.latest(job.db, base)) != carried:
        carried = edits
        explorer, tree = explorer_at(job.db, base), trees.saved(job.db, base).tree
        result = retrain(
            explorer,
            load_table(run.version),
            tree=tree,
            reselect=run.schedule.reselect,
            tolerance=run.schedule.tolerance,
            yardstick=GMixSOM.load(open_blob(run.schedule.yardstick_id)),
            fetched=run.version.origin is not None,
            progress=stages_from(job.progress, 0, share),
            spread=across_workers(job, run.version),
        )
        stored = store_result(job, result.candidate.analysis, result.candidate.digest)
    row = Analysis(
        project_id=run.project_id,
        dataset=base.dataset,
        version=run.version,
        name=f"{run.schedule.name[:180]}, version {run.version.number}",
        options=result.candidate.analysis.options,
        start_from=base,
        job=run.job,
        **stored,
    )
    return Candidate(row, result, base, tree)

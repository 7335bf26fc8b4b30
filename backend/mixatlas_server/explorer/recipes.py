"""How each of an analysis's files is written."""

import io
from typing import BinaryIO, ClassVar, Literal

from sqlalchemy.orm import Session

from mixatlas._core.archive import opened, write_archive
from mixatlas._core.progress import Progress
from mixatlas._core.records import Record
from mixatlas.analysis.evaluation import Evaluation
from mixatlas.insights.rows import Order, in_order, row_page
from mixatlas.reports import write_report, write_slides, write_workbook
from mixatlas.reports.export import write_rows_csv, write_rows_xlsx
from mixatlas.segments import Explorer
from mixatlas.segments.pockets import Pockets
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.analyses.service import evaluation_of
from mixatlas_server.explorer import trees
from mixatlas_server.explorer.models import SegmentationRevision
from mixatlas_server.explorer.parameters import Choice, Cut
from mixatlas_server.explorer.service import explorer_at
from mixatlas_server.exports.recipes import Recipe
from mixatlas_server.exports.service import Export, cells_of


class View(Record):
    """The segments and the class of interest that a request sees."""

    revision: int
    count: int | None
    positive: str | None

    @classmethod
    def of(cls, db: Session, analysis: Analysis, cut: Cut) -> "View":
        revision = cut.revision
        if revision is None:
            revision = SegmentationRevision.latest_number(db, analysis.id)
        return cls(revision=revision, count=cut.count, positive=analysis.options.positive)

    def explorer(self, db: Session, analysis: Analysis) -> Explorer:
        return explorer_at(db, analysis, self.revision, self.count).about(self.positive)


class RowsFile(Recipe):
    stage: ClassVar = "Writing the rows"

    view: View
    choice: Choice
    order: Order
    format: Literal["csv", "xlsx"]

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        explorer, rows = self.view.explorer(db, analysis), None
        if self.choice != Choice(None, None) or self.order != "table":
            rows = in_order(explorer, self.choice.rows(explorer), self.order)
        write = write_rows_csv if self.format == "csv" else write_rows_xlsx
        write(explorer, file, rows, progress=progress)


class PageOfRows(Recipe):
    """A page that takes a search of all of a long table."""

    stage: ClassVar = "Finding the rows"

    view: View
    choice: Choice
    order: Order
    offset: int
    limit: int

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        explorer = self.view.explorer(db, analysis)
        rows = self.choice.rows(explorer)
        progress(0.7)
        page = row_page(explorer, rows, self.order, self.offset, self.limit)
        file.write(page.model_dump_json().encode())


class FoundPockets(Recipe):
    """The pockets of a class, other than those that were stored with the map."""

    stage: ClassVar = "Finding the pockets"

    positive: str | None

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        found = explorer_at(db, analysis).about(self.positive).found_pockets
        write_archive(file, "pockets", {"found": found.to_state()})


def with_pockets(export: Export, analysis: Analysis, explorer: Explorer) -> Explorer:
    """Return the explorer once it knows its pockets. Those of a long table take a job to find."""
    target = explorer.analysis.target
    if target and not explorer.knows_pockets and explorer.table.is_long:
        recipe = FoundPockets(positive=target.positive)
        title = f"Find pockets in {analysis.dataset.name}"
        file = export(analysis, recipe, title=title, cells=cells_of(analysis.version))
        with opened(io.BytesIO(file.read()), "pockets") as state:
            explorer.keep_pockets(Pockets.from_state(state["found"]))
    return explorer


class _Briefing(Recipe):
    view: View
    title: str
    evaluated: bool
    """Whether the tests on unseen rows are done. They come after the map, and never change."""

    def evaluation(self, analysis: Analysis) -> Evaluation | None:
        return evaluation_of(analysis) if self.evaluated else None


class Report(_Briefing):
    stage: ClassVar = "Writing the report"

    tree_revision: int
    identifiers: bool

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        explorer, evaluation = self.view.explorer(db, analysis), self.evaluation(analysis)
        tree = trees.saved(db, analysis, self.tree_revision).tree
        progress(0.5)
        write_report(explorer, file, evaluation, self.title, tree, identifiers=self.identifiers)


class Slides(_Briefing):
    stage: ClassVar = "Drawing the slides"

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        explorer = self.view.explorer(db, analysis)
        progress(0.5)
        write_slides(explorer, file, self.evaluation(analysis), self.title)


class Workbook(_Briefing):
    stage: ClassVar = "Writing the workbook"

    rows: bool

    def write(self, db: Session, analysis: Analysis, file: BinaryIO, progress: Progress) -> None:
        explorer, evaluation = self.view.explorer(db, analysis), self.evaluation(analysis)
        write_workbook(explorer, file, evaluation, self.title, rows=self.rows, progress=progress)

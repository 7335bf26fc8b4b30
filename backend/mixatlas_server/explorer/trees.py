"""The saved decision tree of an analysis, which its model and its report include."""

from typing import NamedTuple

from sqlalchemy.orm import Session

from mixatlas.mining import Tree
from mixatlas_server.analyses.models import Analysis
from mixatlas_server.explorer.models import TreeRevision


class Saved(NamedTuple):
    tree: Tree | None
    """None while it has no split, so that it neither scores rows nor appears in the report."""
    revision: int
    undo_to: int | None


def saved(db: Session, analysis: Analysis, revision: int | None = None) -> Saved:
    """Return a revision of the tree; by default the latest."""
    if revision is None:
        revision = TreeRevision.latest_number(db, analysis.id)
    if revision == 0:
        return Saved(None, 0, None)
    row = TreeRevision.numbered(db, analysis.id, revision)
    return Saved(Tree(**row.tree) if row.tree["splits"] else None, revision, row.undo_to)
